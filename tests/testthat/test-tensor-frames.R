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

# What a data frame gives, which a file of it must give too.
dim_of_both <- function(x, ...) {
  file <- withr::local_tempfile()
  utils::write.csv(x, file, row.names = is.character(attr(x, "row.names")))
  dim_or_error <- function(read, data) {
    tryCatch(dim(read(data, transform = fuzzy_rank(), ...)), boxclust_error = conditionMessage)
  }
  found <- dim_or_error(as_fuzzy_tensor, x)
  testthat::expect_identical(dim_or_error(read_tensor, file), found)
  found
}

test_that("a wide table is a matrix or an error that shows both readings", {
  both <- "`layout = \"wide\"`(.|\n)*`layout = \"long\"`"
  expect_identical(dim_of_both(datasets::USJudgeRatings), c(43L, 12L))
  expect_identical(dim_of_both(datasets::mtcars), c(32L, 11L))
  counts <- data.frame(gene = c("a", "b", "c"), s1 = c(4, 0, 9), s2 = c(2, 2, 7), s3 = c(0, 5, 3))
  for (wide in list(counts, cbind(counts[1], counts[-1] / 10))) {
    expect_identical(dim_of_both(wide), c(3L, 3L))
    twice <- wide[c(1:3, 1), ]
    expect_match(dim_of_both(twice), both)
    expect_identical(quietly(dim_of_both(twice, layout = "wide")), c(4L, 3L))
    expect_identical(dim_of_both(twice, layout = "wide", aggregate = "mean"), c(3L, 3L))
    described <- cbind(id = c("x", "y", "z"), wide)
    expect_match(dim_of_both(described), both)
    expect_identical(dim_of_both(described, layout = "wide"), c(3L, 3L))
  }
  expect_match(dim_of_both(counts[-1]), both)
  expect_identical(dim_of_both(counts[-1], layout = "wide"), c(3L, 3L))
  flags <- data.frame(user = c("a", "b", "c"), flag = c(0, 1, 1), value = c(0.5, 1, 0.2))
  expect_match(dim_of_both(flags), both)
  expect_identical(dim_of_both(flags, layout = "long"), c(3L, 2L))
  expect_refusal(read_text(c("1 1 1 0.5", "2 1 1 1", "3 1 1 0.2")), both)
  expect_refusal(read_text(c("4 0 9 2", "2 2 7 0", "0 5 3 8")), both)
})

test_that("the values are the one column that can hold them", {
  rows <- data.frame(score = c(0.5, 1, 0.2), user = c("a", "a", "b"), item = c("x", "y", "x"))
  expect_identical(dim_of_both(rows), c(2L, 2L))
  expect_identical(as.array(as_fuzzy_tensor(rows)), as.array(as_fuzzy_tensor(rows, score ~ .)))
  long <- rows[c(2, 3, 1)]
  expect_message(noted <- as_box_tensor(cbind(long, Notes = c("ok", "", "late"))), "`Notes`")
  expect_identical(as.array(noted), as.array(as_box_tensor(long)))
  expect_match(dim_of_both(cbind(long, day = c("a", "b", "c"))), "`score ~ user \\+ item`")
  expect_identical(dim_of_both(cbind(rbind(long, long), day = rep(c("a", "b"), 3))), c(2L, 2L, 2L))
  expect_match(dim_of_both(cbind(rows, dose = 1.5, note = "ok")), "`score ~ user \\+ item")
})

test_that("a survey is row by answer, and an open question is unobserved", {
  survey <- data.frame(a = c("y", "n", NA), b = c("u", "u", "v"), c = "k", stringsAsFactors = TRUE)
  expected <- rbind(c(0, 1, 1, 0, 1), c(1, 0, 1, 0, 1), c(NA, NA, 0, 1, 1))
  dimnames(expected) <- list(row = 1:3, answer = c("a=n", "a=y", "b=u", "b=v", "c=k"))
  expect_identical(as.array(as_fuzzy_tensor(survey, layout = "wide")), expected)
  lines <- c("a,b,c", "y,u,k", "n,u,k", ",v,k")
  expect_identical(as.array(read_text(lines, header = TRUE, layout = "wide")), expected)
})

test_that("a wide file keeps the rows and the columns whose names are repeated", {
  lines <- c("gene,sick,sick,well", "b,1.5,2.5,3.5", "a,4.5,5.5,6.5", "b,7.5,8.5,9.5")
  read <- evaluate_promise(read_tensor(withr::local_tempfile(lines = lines), layout = "wide"))
  expect_length(read$messages, 1)
  x <- as.array(read$result)
  x <- x[c("b", "a", "b.1"), c("sick", "sick.1", "well")]
  expect_identical(unname(x), t(matrix(1:9 + 0.5, 3)))
})

test_that("many columns of measurements after ids are wide, even if a few ids are repeated", {
  values <- as.data.frame(matrix(1:72 + 0.5, 6))
  for (genes in list(c(11, 12, 13, 14, 15, 16), c(11, 12, 13, 14, 15, 11), letters[c(1:5, 1)])) {
    expect_identical(quietly(dim_of_both(cbind(genes, values))), c(6L, 12L))
  }
  names(values) <- rep(c("T", "N"), 6)
  expect_identical(quietly(dim_of_both(cbind(genes, values))), c(6L, 12L))
})

test_that("a row or a column of totals is no element", {
  wide <- data.frame(shop = c("a", "b", "c"), tea = c(1, 2, 4), jam = c(3, 0, 5))
  total_row <- data.frame(shop = "TOTAL", tea = 7, jam = 8)
  expect_error(as_box_tensor(rbind(wide, total_row)), "\"TOTAL\" in mode `shop` is the sum")
  expect_error(as_box_tensor(cbind(wide, Sum = c(4, 2, 9))), "\"Sum\" in mode .* is the sum")
  lines <- c("shop,item,n", "a,tea,2", "b,jam,3", "b,tea,4", "Total,Total,9")
  expect_error(read_text(lines), "is the sum of the others", class = "boxclust_error")
  total_row$tea <- 1
  expect_identical(dim(as_box_tensor(rbind(wide, total_row))), c(4L, 2L))
})
