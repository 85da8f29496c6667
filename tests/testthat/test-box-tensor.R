test_that("a box tensor holds any finite values, and says what kind they are", {
  kinds <- c(Boolean = 1, fuzzy = 0.5, count = 7, real = -2, real = 1.5)
  for (i in seq_along(kinds)) {
    tensor <- as_box_tensor(block_matrix(kinds[i]))
    expect_s3_class(tensor, c(if (i <= 2) "fuzzy_tensor", "box_tensor"), exact = TRUE)
    expect_identical(unname(as.array(tensor)), block_matrix(kinds[i]))
    expect_output(print(tensor), paste("A", names(kinds)[i], "tensor"))
  }
  integers <- matrix(c(-1L, NA, 0L, 1L), 2)
  expect_identical(unname(as.array(as_box_tensor(integers))), integers + 0)
  expect_refusal(as_box_tensor(block_matrix(-Inf)), "is -Inf")
  for (method in list(as_fuzzy_tensor, nclusterbox, getf, box_starts)) {
    expect_refusal(method(as_box_tensor(block_matrix(7))), "`transform`(.|\n)*`boxclust\\(\\)`")
  }
})

test_that("rounding error takes no value out of [0, 1]", {
  expect_identical(as_fuzzy_tensor(block_matrix(1 + 1e-15)), as_fuzzy_tensor(block_matrix()))
  expect_identical(summary(as_box_tensor(block_matrix() - 1e-17))$kind, "Boolean")
  expect_identical(summary(as_box_tensor(block_matrix(-1e-17)))$range, c(-1e-17, 0))
})

test_that("rows are counted, and the published methods take presence and say so once", {
  rows <- data.frame(a = c("x", "x", "x", "y"), b = c("u", "u", "v", "v"))
  counts <- as_box_tensor(rows, ~ a + b)
  expect_equal(as.array(counts), unclass(stats::xtabs(~ a + b, rows)), ignore_attr = TRUE)
  presence <- as.array(as_box_tensor(rows, ~ a + b, aggregate = "max"))
  expect_identical(presence, sign(as.array(counts)))
  for (method in list(nclusterbox, getf)) {
    for (data in list(rows, counts)) {
      expect_length(capture_messages(fit <- method(data)), 1)
      expect_identical(as.array(attr(fit, "parts")$tensor), presence)
    }
  }
  expect_silent(as_fuzzy_tensor(rows[-1, ]))
  expect_silent(as_fuzzy_tensor(rows, aggregate = "max"))
  expect_identical(max(as.array(as_fuzzy_tensor(counts, transform = fuzzy_linear(0, 4)))), 0.5)
  expect_refusal(nclusterbox(as_box_tensor(rows, aggregate = "count")), "from 0 to 2|from 1 to 2")
})

test_that("a tensor knows whether its values were counted", {
  rows <- data.frame(a = c("x", "x", "y"), b = "u", n = c(2, 3, 4))
  counted <- function(...) as_box_tensor(...)$counted
  expect_true(counted(rows, ~ a + b))
  expect_true(counted(rows, n ~ a + b, aggregate = "count"))
  expect_true(counted(HairEyeColor))
  expect_false(counted(rows, n ~ a + b, aggregate = "sum"))
  expect_false(counted(rows, ~ a + b, aggregate = "max"))
  expect_false(counted(HairEyeColor, transform = sqrt))
  expect_false(counted(block_matrix(7)))
})

test_that("a tensor of any values knows their mean and range", {
  withr::local_seed(1)
  for (draw in 1:24) {
    case <- random_case(draw, c(6, 6, 4), 1:2, 0, c(1, 0.1), c(0, 0.1, 0.8))
    x <- if (draw %% 2 == 0) -9 * case$x else 9 * case$x - 20
    facts <- summary(as_box_tensor(x, undirected = case$tie))
    expect_equal(c(facts$mean, facts$range), c(mean(x, na.rm = TRUE), range(x, na.rm = TRUE)))
  }
  expect_refusal(box_fit(block_matrix(1e200), list(list(2:5, 4:6))), "the limit is")
})

test_that("a file of repeated rows is counted, and still serves the published methods", {
  file <- withr::local_tempfile(lines = c("a,b", "x,u", "x,u", "x,v", "y,v"))
  counts <- read_tensor(file, ~ a + b)
  expect_identical(as.vector(as.array(counts)), c(2, 0, 1, 1))
  expect_message(fit <- nclusterbox(counts), "repeated")
  expect_equal(nobs(fit) * summary(fit)$data$mean, 3)
  write_boxes(fit, file)
  expect_same_boxes(read_boxes(file, counts), fit)
})
