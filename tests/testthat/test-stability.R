test_that("the school's classes are stable, and its tenth box is not", {
  fit <- quietly(nclusterbox(real_tensor("school"), starts = Inf))
  stability <- seeded(box_stability(head(fit, 13)))
  expect_gt(min(stability[c(1:9, 11)]), 0.97)
  expect_lt(stability[10], 0.5)
})

test_that("a local cluster gives the serial results", {
  skip_if_not_installed("future")
  skip_on_cran()
  old <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(old))
  x <- as_fuzzy_tensor(nyc_routes)
  both <- function(call) {
    results <- lapply(c(FALSE, TRUE), function(future) seeded(list(call(future), stats::runif(1))))
    expect_identical(results[[2]], results[[1]])
  }
  both(function(future) nclusterbox(x, starts = 200, future = future))
  both(function(future) {
    nclusterbox(x, starts = box_starts(x, 50, "fiber", "dest"), grow = TRUE, future = future)
  })
  both(function(future) box_climb(x, Inf, baseline = "slices", future = future))
  both(function(future) nclusterbox(matrix(0, 2, 2), future = future))
  both(function(future) box_stability(nclusterbox(x, starts = 20), 5, future = future))
  both(function(future) box_stability(boxclust(x, max_boxes = 5), 3, future = future))
})
