test_that("the school's classes are stable, and its tenth box is not", {
  fit <- quietly(nclusterbox(real_tensor("school"), starts = Inf))
  stability <- seeded(box_stability(head(fit, 13), resample = "none"))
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
  both(function(future) boxclust(x, max_boxes = 3, effort = 9, future = future))
  both(function(future) box_stability(nclusterbox(x, starts = 20), 5, future = future))
  both(function(future) box_stability(boxclust(x, max_boxes = 5), 3, future = future))
})

test_that("planted boxes survive resampling, and boxes of noise do not", {
  withr::local_seed(1)
  for (family in c("gaussian", "poisson", "negbin")) {
    planted <- box_simulate(c(80, 60), 1, 20, family = family, effect = 4, spread = 0.5)
    stability <- box_stability(boxclust(planted$tensor, alpha = 1, max_boxes = 3, effort = 0.3), 3)
    expect_gt(stability[1], 0.8)
    expect_lt(max(stability[-1]), 0.5)
  }
})

test_that("four fifths of the data are kept, and sparse data stays sparse", {
  withr::local_seed(1)
  rows <- data.frame(a = sample(300, 2000, TRUE), b = sample(300, 2000, TRUE), time = 1:2)
  rows$n <- stats::rpois(2000, 3)
  resample <- function(x, ...) {
    fit <- quietly(boxclust(x, ..., alpha = 1, max_boxes = 1, effort = 0.1))
    expect_length(box_stability(fit, 1), length(fit))
    part <- resample_parts(summary_parts(fit), 1)$tensor
    list(whole = as.array(summary_parts(fit)$tensor), part = as.array(part), index = part$index)
  }
  for (family in names(family_titles)) {
    aggregate <- if (family %in% c("fuzzy", "binomial")) "max" else "sum"
    x <- resample(~ a + b, data = rows, aggregate = aggregate, family = family)
    expect_lt(length(x$index[[1]]), 2000)
    expect_true(all(x$part <= x$whole))
    expect_equal(sum(x$part) / sum(x$whole), 0.8, tolerance = 0.05)
  }
  x <- resample(n ~ a + b + offset(log(time)), data = rows)
  expect_equal(sum(x$part, na.rm = TRUE) / sum(rows$n), 0.8, tolerance = 0.05)
  x <- resample(matrix(stats::rnorm(400), 20))
  expect_identical(sum(x$part == x$whole, na.rm = TRUE), 320L)
  expect_identical(sum(is.na(x$part)), 80L)
  expect_error(box_stability(getf(matrix(1, 2, 3)), resample = "rows"), class = "boxclust_error")
})

test_that("capped counts are resampled even if a sample does not show their cap", {
  x <- matrix(0, 12, 8)
  x[1:8, 1:5] <- rep(c(5, 1), c(5, 35))
  fit <- seeded(boxclust(x, alpha = 1, max_boxes = 1))
  expect_identical(glance(fit)$family, "binomial")
  expect_gt(seeded(box_stability(fit, 10)), 0)
})
