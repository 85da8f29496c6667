# From the baseline of every cell, which is what the summary fits once its effects are 0.
plain_strengths <- function(fit) {
  parts <- summary_parts(fit)
  model <- model_of(fit)
  model$excess[] <- 0
  if (!is.null(model$model)) model$model$effects[] <- 0
  observed <- as.array(parts$tensor)
  expected <- predict_array(model, FALSE)
  observed[is.na(expected)] <- NA
  expected[is.na(observed)] <- NA
  unname(unlist(lapply(fit, function(box) {
    lapply(seq_along(box), function(mode) {
      level <- function(x) {
        if (isTRUE(parts$model$logged)) x <- log(x + parts$model$shift)
        apply(do.call(`[`, c(list(x), unname(box), drop = FALSE)), mode, mean, na.rm = TRUE)
      }
      if (isTRUE(parts$model$logged)) {
        exp(level(observed) - level(expected))
      } else if (effect_name(parts) == "ratio") {
        level(observed) / level(expected)
      } else {
        level(observed) - level(expected)
      }
    })
  })))
}

test_that("a member's strength is the effect in its slice, in every family and storage", {
  withr::local_seed(1)
  check <- function(x, ...) {
    fit <- quietly(boxclust(x, ..., max_boxes = 2, alpha = 1, effort = 0.1))
    expect_gt(length(fit), 0)
    expect_equal(box_members(fit)$strength, plain_strengths(fit), tolerance = 2e-3)
  }
  for (family in names(family_titles)) {
    x <- as.array(box_simulate(c(30, 20, 4), 2, c(8, 6, 2), family = family)$tensor)
    x[sample(length(x), 30)] <- NA
    check(x, family = family)
    check(x * (stats::runif(length(x)) < 0.05), family = family)
    check(replace(x, stats::runif(length(x)) < 0.9, NA), family = family)
  }
  check(exp(as.array(box_simulate(c(40, 30), 2, 8, family = "gaussian")$tensor)))
  check(nyc_routes, family = "fuzzy", baseline = "slices")
  check(nyc_routes, family = "binomial", baseline = ~ carrier * origin + dest)
  rows <- data.frame(a = sample(30, 300, TRUE), b = sample(30, 300, TRUE), time = 1:3)
  check(~ a + b, data = rows, undirected = 1:2)
  check(time^2 ~ a + b + offset(log(time)), data = rows, family = "poisson")
})

test_that("printing shows the strongest members first, also in a box that is down", {
  x <- seeded(matrix(stats::rnorm(600, 0, 0.1), 30, dimnames = list(NULL, letters[1:20])))
  x[1:9, 1:3] <- x[1:9, 1:3] + rep(c(2, 4, 3), each = 9)
  x[11:19, 4:6] <- x[11:19, 4:6] - rep(c(2, 4, 3), each = 9)
  boxes <- list(list(1:9, letters[1:3]), list(11:19, letters[4:6]))
  fit <- box_fit(x, boxes, family = "gaussian", baseline = 0)
  withr::local_options(width = 120)
  expect_match(paste(utils::capture.output(fit), collapse = ""), "b, c, a.*e, f, d")
})
