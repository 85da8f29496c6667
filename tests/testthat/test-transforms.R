test_that("the transforms map as documented", {
  x <- c(-2, 0, 5, 5, 20, NA)
  expect_equal(fuzzy_logistic(5, 0.5)(x), 1 / (1 + exp(-0.5 * (x - 5))))
  expect_identical(fuzzy_linear(0, 10)(x), c(0, 0, 0.5, 0.5, 1, NA))
  expect_identical(fuzzy_linear(10, 0)(x), c(1, 1, 0.5, 0.5, 0, NA))
  expect_identical(fuzzy_linear()(c(1, 4)), c(0.25, 1))
  expect_identical(fuzzy_linear()(c(0, 0)), c(0, 0))
  expect_identical(fuzzy_threshold(5)(x), c(0, 0, 1, 1, 1, NA))
  expect_identical(fuzzy_rank()(x), c(0.2, 0.4, 0.8, 0.8, 1, NA))
  expect_refusal(fuzzy_linear(1, 1), "fuzzy_threshold")
  expect_refusal(fuzzy_logistic("a"), "`midpoint`")
})

test_that("counts are ranked alike in a matrix and in a table", {
  counts <- matrix(c(0, 3, 0, 1, 3, 9), 2)
  for (form in list(counts, as.table(counts))) {
    ranked <- as_fuzzy_tensor(form, transform = fuzzy_rank())
    expect_identical(as.vector(as.array(ranked)), c(0, 0.75, 0, 0.25, 0.75, 1))
  }
})
