# A small `effort` lowers the size from which a tensor is first searched in a thinned copy.
test_that("boxes from a thinned copy are extended, measured and tested on the whole tensor", {
  set.seed(1)
  for (family in c("fuzzy", "binomial", "poisson", "negbin", "gaussian")) {
    planted <- box_simulate(c(1500, 1200), 3, c(200, 150), family = family)
    fit <- seeded(boxclust(planted$tensor, effort = 0.25))
    expect_gt(box_quality(fit, planted$truth), 0.9)
    x <- as.array(planted$tensor)
    means <- vapply(fit, function(box) mean(x[box[[1]], box[[2]]]), 0)
    expect_equal(as.data.frame(fit)$density, means)
    expect_identical(seeded(boxclust(planted$tensor, effort = 0.25, threads = 1)), fit)
  }
})

test_that("a large sparse tensor has the deviance of its fitted values, and noise has no box", {
  set.seed(1)
  dim <- c(3000, 3000)
  means <- 0.1 * outer(stats::rlnorm(dim[1], 0, 0.5), stats::rlnorm(dim[2], 0, 0.5))
  draw <- function(means) array(stats::rpois(prod(dim), means), dim)
  expect_length(boxclust(draw(means), family = "poisson"), 0)
  means[1:300, 1:300] <- 4 * means[1:300, 1:300]
  means[301:500, 201:600] <- 3 * means[301:500, 201:600]
  x <- draw(means)
  fit <- boxclust(x, family = "poisson")
  expect_gt(box_quality(fit, list(list(1:300, 1:300), list(301:500, 201:600))), 0.9)
  deviance_of <- function(fit) sum(stats::poisson()$dev.resids(c(x), c(fitted(fit)), 1))
  table <- as.data.frame(fit)
  expect_equal(deviance(fit), deviance_of(fit), tolerance = 1e-4)
  # The margins are refitted only roughly between the boxes.
  expect_equal(table$gain[1], as.data.frame(fit[1])$gain, tolerance = 0.1)
})

test_that("a small box is found beside the large ones of a thinned copy", {
  set.seed(1)
  x <- matrix(stats::runif(2.5e7) < 0.04, 5000)
  x[1:600, 1:600] <- stats::runif(600^2) < 0.3
  x[1001:1020, 1501:1520] <- TRUE
  truth <- list(list(1:600, 1:600), list(1001:1020, 1501:1520))
  fit <- boxclust(x)
  expect_gt(min(apply(box_jaccard(fit, truth), 2, max)), 0.9)
})

test_that("a box of nothing but ones has a finite effect and deviance", {
  set.seed(1)
  x <- matrix(stats::runif(3e5) < 0.2, ncol = 20)
  x[1:1500, 1:6] <- TRUE
  fit <- box_fit(x, list(list(1:1500, 1:6)), family = "binomial", baseline = "independence")
  for (again in 1:3) fit <- fit[c(1, 1)][1]
  expect_lt(glance(fit)$explained, 0.2)
  expect_lte(attr(fit, "parts")$model$effects, 40)
})

test_that("climbs over long modes with unobserved cells end where no move gains", {
  set.seed(1)
  rows <- unique(data.frame(a = sample(2500, 9000, TRUE), b = sample(2000, 9000, TRUE)))
  rows$value <- sample(0:4 / 4, nrow(rows), TRUE)
  x <- as_fuzzy_tensor(rows, value ~ a + b, absent = NA)
  maxima <- seeded(box_climb(x, 12))
  expect_gt(max(lengths(maxima[[1]])), 200)
  excess <- rows$value - mean(rows$value)
  for (box in maxima) {
    inside <- Map(`%in%`, rows[1:2], box)
    total <- c(sum(excess[inside$a & inside$b]), sum(inside$a & inside$b))
    for (mode in 1:2) {
      slices <- rowsum(cbind(excess, 1)[inside[[3 - mode]], ], rows[inside[[3 - mode]], mode])
      sign <- ifelse(rownames(slices) %in% box[[mode]], -1, 1)
      after <- (total[1] + sign * slices[, 1])^2 / (total[2] + sign * slices[, 2])
      expect_lte(max(after, na.rm = TRUE), total[1]^2 / total[2] * (1 + 1e-9))
    }
  }
})
