test_that("the last column decides what a long data frame means", {
  rows <- data.frame(id = c(1, 1, 2), item = c("x", "y", "x"), weekday = c(1, 7, 3))
  expect_refusal(as_fuzzy_tensor(rows), "`~ id \\+ item \\+ weekday`(.|\n)*`weekday ~ id \\+ item`")
  expect_identical(dim(as_fuzzy_tensor(rows, ~ id + item + weekday)), c(2L, 2L, 3L))
  expect_identical(dim(as_fuzzy_tensor(rows, transform = fuzzy_linear())), c(2L, 2L))
  rows$weekday <- as.Date("2024-01-01") + rows$weekday
  expect_identical(
    dimnames(as_fuzzy_tensor(rows))$weekday,
    c("2024-01-02", "2024-01-04", "2024-01-08")
  )
  rows$weekday <- c(TRUE, FALSE, NA)
  expect_identical(as.vector(as.array(as_fuzzy_tensor(rows))), c(1, NA, 0, 0))
})

test_that("a wide data frame is a matrix", {
  wide <- data.frame(gene = c("b", "a"), s1 = c(TRUE, FALSE), s2 = c(0.5, NA))
  expected <- matrix(
    c(0, 1, NA, 0.5),
    2,
    dimnames = list(gene = c("a", "b"), mode2 = c("s1", "s2"))
  )
  expect_identical(as.array(as_fuzzy_tensor(wide)), expected)
  expect_identical(
    dimnames(as_fuzzy_tensor(wide[-1])),
    list(mode1 = c("1", "2"), mode2 = c("s1", "s2"))
  )
  wide$s2 <- c(-3, 8)
  expect_identical(
    as.vector(as.array(as_fuzzy_tensor(wide, transform = fuzzy_threshold(1)))),
    c(0, 1, 1, 0)
  )
})

test_that("formulas compute their terms", {
  step <- 10
  log <- data.frame(time = c(3, 12, 15), who = c("a", "b", "b"), n = c(1, 2, 3))
  tensor <- as_fuzzy_tensor(log, I(n / 5) ~ I(time %/% step) + toupper(who), aggregate = "sum")
  expected <- matrix(
    c(0.2, 0, 0, 1),
    2,
    dimnames = list("I(time%/%step)" = 0:1, "toupper(who)" = c("A", "B"))
  )
  expect_identical(as.array(tensor), expected)
  expect_named(dimnames(as_fuzzy_tensor(log, ~ . - n)), c("time", "who"))
  expect_refusal(as_fuzzy_tensor(log, ~ time * who), "Join modes with `\\+`")
  expect_refusal(as_fuzzy_tensor(log, ~ time + whom), "`whom`(.|\n)*The columns are")
  expect_refusal(as_fuzzy_tensor(log, ~ who + step), "one value for each of the 3 rows")
  expect_refusal(as_fuzzy_tensor(log, who ~ time + n), "`who`, must hold numbers")
})

test_that("an event log becomes a tensor of counts in one call", {
  contacts <- read_shared("data", "school_contacts.tsv.gz")
  formula <- ~ I(time %/% 3600) + from + to
  tensor <- as_fuzzy_tensor(
    contacts,
    formula,
    aggregate = "count",
    transform = fuzzy_linear(0, 180)
  )
  expect_identical(dim(tensor)[1], 20L)
  expect_equal(sum(as.data.frame(tensor)$value) * 180, nrow(contacts))
  file <- shared_file("data", "school_contacts.tsv.gz")
  expect_identical(
    read_tensor(file, formula, aggregate = "count", transform = fuzzy_linear(0, 180)),
    tensor
  )
})
