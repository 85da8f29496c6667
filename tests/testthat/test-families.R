test_that("the family and the baseline are settled by the data", {
  settled <- function(x, ...) {
    unlist(glance(seeded(boxclust(x, ...)))[c("family", "baseline")], use.names = FALSE)
  }
  for (family in c("poisson", "negbin", "gaussian")) {
    expect_identical(settled(clear_case(family)$tensor), c(family, "independence"))
  }
  busy <- seeded(box_simulate(c(150, 100), 0, family = "binomial"))$tensor
  expect_identical(settled(busy), c("binomial", "independence"))
  expect_identical(settled(busy, alpha = 1, max_boxes = 1), c("fuzzy", "mean"))
  expect_identical(settled(busy, baseline = "mean"), c("fuzzy", "mean"))
  expect_identical(settled(block_matrix()), c("fuzzy", "mean"))
  expect_identical(settled(Titanic, baseline = ~ Age * Sex + Class)[2], "~ Class + Sex * Age")
})

test_that("planted boxes are found and noise gives none, in each family", {
  for (family in likelihood_families) {
    quality <- function(seed) {
      planted <- clear_case(family, seed)
      box_quality(seeded(boxclust(planted$tensor, family = family)), planted$truth)
    }
    expect_gt(stats::median(vapply(1:5, quality, 0)), 0.8, label = family)
    has_box <- function(seed) {
      noise <- seeded(box_simulate(c(60, 40), 0, family = family), seed)
      length(seeded(boxclust(noise$tensor))) > 0
    }
    expect_lte(sum(vapply(1:8, has_box, NA)), 1, label = family)
  }
})

test_that("blond hair goes with blue eyes", {
  fit <- seeded(boxclust(HairEyeColor))
  is_blond <- vapply(fit, function(box) identical(box$Hair, "Blond") && "Blue" %in% box$Eye, NA)
  expect_true(any(is_blond))
})

test_that("with no box, Poisson margins are those of loglin()", {
  models <- list(
    list("independence", list(1, 2, 3)),
    list(~., list(1, 2, 3)),
    list(~ Hair * Eye + Sex, list(1:2, 3)),
    list(~ Hair:Sex, list(c(1, 3))),
    list(~ .^2, list(1:2, c(1, 3), 2:3))
  )
  for (model in models) {
    fit <- boxclust(HairEyeColor, baseline = model[[1]], max_boxes = 0)
    plain <- stats::loglin(HairEyeColor, model[[2]], fit = TRUE, print = FALSE, eps = 1e-6)
    expect_equal(c(fitted(fit)), c(plain$fit), tolerance = 0.02)
    expect_equal(deviance(fit), plain$lrt, tolerance = 0.02)
  }
  flat <- boxclust(HairEyeColor, baseline = ~1, max_boxes = 0)
  expect_equal(range(fitted(flat)), rep(mean(HairEyeColor), 2), tolerance = 1e-4)
})

test_that("a given Poisson box has the effect that glm() gives it", {
  fit <- box_fit(HairEyeColor, list(list("Blond", "Blue", c("Male", "Female"))))
  plain <- stats::glm(
    Freq ~ Hair + Eye + Sex + I(Hair == "Blond" & Eye == "Blue"),
    stats::poisson(),
    as.data.frame(HairEyeColor)
  )
  expect_equal(as.data.frame(fit)$effect, exp(rev(unname(plain$coefficients))[1]), tolerance = 0.05)
  expect_equal(deviance(fit), deviance(plain), tolerance = 0.01)
})

test_that("figures agree with the fitted values, with unobserved cells and undirected modes", {
  withr::local_seed(2)
  for (family in likelihood_families) {
    for (tie in list(NULL, 1:2)) {
      x <- unname(as.array(clear_case(family, dim = c(50, 50))$tensor))
      x[sample(2500, 250)] <- NA
      x[1:12, 1:12] <- if (family == "binomial") stats::runif(144) < 0.9 else x[1:12, 1:12] + 40
      if (!is.null(tie)) {
        x[lower.tri(x)] <- t(x)[lower.tri(x)]
        diag(x) <- NA
      }
      fit <- box_fit(x, list(list(1:12, 1:12)), family = family, undirected = tie)
      table <- as.data.frame(fit)
      mu <- unname(fitted(fit))
      expect_equal(unname(residuals(fit)), x - mu)
      expect_equal(table$density, mean(x[1:12, 1:12], na.rm = TRUE))
      expect_equal(nobs(fit) * (1 + !is.null(tie)), sum(!is.na(x)))
      cells <- data.frame(mode1 = c(1, 3, 40), mode2 = c(2, 30, 7))
      expect_equal(predict(fit, cells), mu[as.matrix(cells)])
      expect_identical(augment(fit, cells)$.box, c(1L, NA, NA))
      if (family == "gaussian") {
        expect_equal(table$effect, table$density - table$expected, tolerance = 1e-4)
        next
      }
      expect_equal(table$effect, table$density / table$expected, tolerance = 1e-4)
      plain <- reference_deviance(x, mu, family, summary_parts(fit)$model$size)
      expect_equal(deviance(fit) * (1 + !is.null(tie)), plain, tolerance = 0.01, label = family)
    }
  }
})

test_that("a Gaussian box may be down, and skewed values are fitted on a log scale", {
  planted <- clear_case("gaussian")
  x <- as.array(planted$tensor)
  table <- as.data.frame(box_fit(x, planted$truth))
  expect_identical(sign(c(table$effect, table$excess)), c(1, -1, 1, -1))
  logged <- box_fit(exp(x), planted$truth)
  expect_output(print(logged), "on a log scale")
  expect_output(print(logged[2]), "on a log scale")
  expect_equal(as.data.frame(logged)$effect, exp(table$effect), tolerance = 0.01)
  expect_equal(log(fitted(logged)), fitted(box_fit(x, planted$truth)), tolerance = 0.01)
})

test_that("a subset is fitted again in the same family, and keeps its p-values", {
  for (family in likelihood_families) {
    tensor <- clear_case(family, 2)$tensor
    fit <- seeded(boxclust(tensor, family = family))
    expect_identical(glance(fit[2])[c("family", "baseline")], glance(fit)[c("family", "baseline")])
    expect_identical(as.data.frame(fit[2])$p_value, as.data.frame(fit)$p_value[2])
    expect_equal(fitted(fit[2]), fitted(box_fit(tensor, fit[2], family = family)), tolerance = 0.02)
    expect_length(fit[0], 0)
    expect_gt(min(seeded(box_stability(head(fit, 2), 2))), 0.7)
  }
  planted <- clear_case("negbin")
  expect_gt(min(seeded(box_stability(box_fit(planted$tensor, planted$truth), 2))), 0.7)
})

test_that("the form of the data, the threads and the kernels change nothing", {
  for (family in likelihood_families) {
    x <- as.array(clear_case(family)$tensor)
    fit <- function(x, ...) {
      found <- seeded(boxclust(x, family = family, ...))
      list(as.list(found), as.data.frame(found), fitted(found))
    }
    serial <- fit(x, threads = 1)
    expect_identical(fit(x, threads = 2), serial)
    expect_identical(withr::with_options(list(boxclust.simd = FALSE), fit(x)), serial)
    rows <- as.data.frame.table(x)
    expect_identical(fit(rows[rows$Freq != 0, ], formula = Freq ~ row + column), serial)
  }
})

test_that("the zeros that a sparse tensor leaves out count in its deviance", {
  for (family in c("binomial", "poisson", "negbin")) {
    planted <- seeded(box_simulate(c(300, 200), 1, 12, family = family, mean = 0.01, effect = 60))
    expect_false(is.null(planted$tensor$index))
    fit <- box_fit(planted$tensor, planted$truth, family = family)
    size <- summary_parts(fit)$model$size
    plain <- reference_deviance(as.array(planted$tensor), fitted(fit), family, size)
    expect_equal(deviance(fit), plain, tolerance = 0.02, label = family)
  }
})

test_that("an offset is an exposure, in the fit and in predictions", {
  rows <- exposed_claims()[-600, ]
  per <- 10
  formula <- claims ~ place + year + offset(log(people / per))
  fit <- seeded(boxclust(formula, data = rows, family = "poisson"))
  expect_same_boxes(fit, list(list(paste0("p", 1:8), 1:6)))
  plain <- stats::glm(
    claims ~ offset(log(people)) + I(place %in% paste0("p", 1:8) & year <= 6),
    stats::poisson(),
    rows
  )
  per <- 1
  predicted <- predict(fit, rows)
  expect_equal(predicted, unname(fitted(plain)), tolerance = 0.05)
  expect_equal(predict(fit, transform(rows, people = 2 * people)), 2 * predicted)
  loss <- reference_deviance(rows$claims, predicted, "poisson")
  expect_equal(deviance(fit), loss, tolerance = 0.01)
  at <- cbind(rows$place, rows$year)
  expect_equal(fitted(fit)[at], predicted)
  expect_equal(residuals(fit)[at], rows$claims - predicted)
  expect_identical(fitted(fit)["p30", "20"], NA_real_)
  expect_equal(augment(fit, rbind(rows, rows))$.resid, rep(rows$claims - predicted, 2))
  listed <- augment(fit)
  expect_equal(listed$.fitted, fitted(fit)[as.matrix(listed[1:2])])
  expect_refusal(predict(fit, rows[1:2]), "no column `people`")
})

test_that("a baseline's formula keeps no environment, and may name a computed mode", {
  tensor <- as_box_tensor(exposed_claims(), claims ~ place + I(year %/% 2), aggregate = "sum")
  fit <- box_fit(tensor, list(), baseline = ~ I(year %/% 2))
  expect_identical(glance(fit)$baseline, "~ I(year%/%2)")
  expect_identical(environment(summary(fit)$settings$baseline), baseenv())
})

test_that("a family or a baseline that cannot be is refused", {
  refusals <- list(
    "`family` must be" = list(family = "normal"),
    "within \\[0, 1\\]" = list(family = "fuzzy"),
    "binomial family needs" = list(family = "binomial"),
    "for the fuzzy family" = list(baseline = "slices"),
    "one-sided formula" = list(baseline = Hair ~ Eye),
    "`Colour`, which is not a mode" = list(baseline = ~ Hair + Colour),
    "all modes" = list(baseline = ~ Hair * Eye * Sex),
    "formula of the data" = list(baseline = ~ Hair + offset(n)),
    "not a formula of modes" = list(baseline = ~ Hair + 2),
    "above 0" = list(baseline = -1)
  )
  for (cause in names(refusals)) {
    expect_refusal(do.call(boxclust, c(list(HairEyeColor), refusals[[cause]])), cause)
  }
  expect_refusal(boxclust(block_matrix(), baseline = 2), "from 0 to 1")
  expect_refusal(boxclust(block_matrix(-1), family = "poisson"), "from 0")
  expect_refusal(boxclust(block_matrix(1e200)), "the limit is")
  expect_refusal(boxclust(matrix(1e90, 2, 3), baseline = 0.5), "too far from the values")
})

test_that("every family prints, tidies and plots, with or without boxes", {
  withr::local_pdf(NULL)
  for (family in likelihood_families) {
    planted <- clear_case(family)
    whole <- box_fit(planted$tensor, planted$truth, family = family)
    expect_output(print(whole), "of the deviance.*Model: .*observed +expected +(ratio|diff)")
    for (fit in list(whole, whole[0])) {
      expect_output(print(summary(fit)), "Deviance [0-9.]+ with no box")
      expect_identical(intersect(c("rss", "deviance"), names(tidy(fit))), "deviance")
      expect_named(glance(fit), names(glance(box_fit(block_matrix(), list()))))
      for (type in c("elbow", "heatmap", "members", "map")) {
        expect_no_warning(plot(fit, type))
      }
    }
    expect_identical(plot(whole)$labels$y, "Deviance")
  }
})

test_that("a heatmap of counts shows Pearson residuals", {
  x <- margin.table(HairEyeColor, 1:2)
  tiles <- ggplot2::autoplot(boxclust(x, max_boxes = 0), "heatmap")$data
  expect_equal(tiles$mean, c(stats::chisq.test(x)$residuals), tolerance = 0.02)
})

test_that("large blocks on even margins are found whole, though margins could mimic them", {
  withr::local_seed(7)
  for (sizes in list(c(40, 40), c(50, 30, 20))) {
    groups <- rep(seq_along(sizes), sizes)
    inside <- outer(groups, groups, "==")
    truth <- lapply(seq_along(sizes), function(k) rep(list(which(groups == k)), 2))
    expect_same_boxes(boxclust(inside * 0 + stats::rpois(length(inside), 1 + 4 * inside)), truth)
  }
  # With two groups, the blocks off the diagonal would do as well, as boxes that are down.
  expect_same_boxes(boxclust(3 * inside + stats::rnorm(length(inside))), truth)
  expect_same_boxes(boxclust(block_matrix(7)), list(list(2:5, 4:6)))
})

test_that("capped counts are taken as shares of the cap, and give no box", {
  withr::local_seed(8)
  capped <- pmin(as.array(box_simulate(c(40, 30, 20), 0, family = "poisson", mean = 2)$tensor), 3)
  fit <- boxclust(capped)
  expect_length(fit, 0)
  expect_identical(glance(fit)$family, "binomial")
  expect_equal(mean(fitted(fit)), mean(capped), tolerance = 0.02)
})

test_that("strong boxes with uneven levels do not drive the scales away", {
  set.seed(2)
  boxes <- list(list(1:9, 1:3), list(11:19, 4:6))
  for (draw in 1:10) {
    x <- matrix(rnorm(600, 0, 0.3), 30)
    x[1:9, 1:3] <- x[1:9, 1:3] + rep(runif(3, 1, 5), each = 9)
    x[11:19, 4:6] <- x[11:19, 4:6] - rep(runif(3, 1, 5), each = 9)
    expect_lt(max(abs(as.data.frame(box_fit(x, boxes, family = "gaussian"))$expected)), 0.2)
  }
})

test_that("symmetric values count once as evidence, with or without `undirected`", {
  x <- seeded(matrix(stats::rnorm(3600), 60))
  x[1:7, 1:7] <- x[1:7, 1:7] + 3
  x[lower.tri(x)] <- t(x)[lower.tri(x)]
  log_p <- function(x) log(as.data.frame(quietly(seeded(boxclust(x, max_boxes = 1))))$p_value)
  nearly <- replace(x, 3599, x[3599] + 1e-6)
  expect_equal(log_p(x), log_p(nearly) / 2, tolerance = 0.01)
})

test_that("a faint box is found where a third mode has no part in it", {
  withr::local_seed(1)
  box <- list(week = 1:100, user = 1:8, item = 1:8)
  means <- function(outside, inside) {
    x <- array(outside, c(100, 60, 40), list(week = 1:100, user = 1:60, item = 1:40))
    x[, box$user, box$item] <- inside
    x
  }
  draws <- list(
    function() means(0, 0.2) + rnorm(240000),
    function() replace(means(0, 0), TRUE, rpois(240000, means(1, 1.2))),
    function() means(0.1, 0.16) > runif(240000)
  )
  for (draw in draws) {
    matches <- replicate(10, max(0, box_jaccard(boxclust(draw()), list(box))))
    expect_gt(mean(matches), 0.8)
  }
  fit <- boxclust(means(0, 0.3) + rnorm(240000))
  expect_gt(mean(box_assign(fit, means(0, 0.3) + rnorm(240000), "week")), 0.97)
  expect_false(any(box_assign(fit, means(0, -1) + rnorm(240000), "week")))
})
