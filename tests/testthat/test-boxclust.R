test_that("one block is found exactly, with the p-value worked by hand", {
  fit <- boxclust(block_matrix())
  expect_identical(positions(fit), list(list(2:5, 4:6)))
  expect_equal(
    log(as.data.frame(fit)$p_value),
    12 * log(0.12) + log(100 * choose(10, 4) * choose(10, 3)),
    tolerance = 1e-3
  )
})

test_that("p-values are the bound, computed plainly", {
  withr::local_seed(1)
  for (tie in list(NULL, 1:2)) {
    x <- random_array(c(30, 30, 4), boolean = TRUE, filled = 0.3, missing = 0.1, tie = tie)
    x[1:14, 1:14, 1:3] <- pmax(
      x[1:14, 1:14, 1:3],
      random_array(c(14, 14, 3), boolean = TRUE, tie = tie)
    )
    x[10:18, 10:18, 3:4] <- 1 + 0 * x[10:18, 10:18, 3:4]
    fit <- boxclust(x, undirected = tie, alpha = 1, max_boxes = 3)
    boxes <- positions(fit)
    expected <- vapply(
      seq_along(boxes),
      function(k) {
        levels <- reference_levels(x - mean(x, na.rm = TRUE), boxes[seq_len(k - 1)])
        chances <- box_cells(
          array(stats::ave(x, levels, FUN = function(v) mean(v, na.rm = TRUE)), dim(x)),
          boxes[[k]]
        )
        values <- box_cells(x, boxes[[k]])
        bound <- function(tilt) {
          sum(log1p(chances * expm1(tilt)) - tilt * values, na.rm = TRUE) / (1 + !is.null(tie))
        }
        modes <- setdiff(1:3, tie[2])
        choices <- sum(log(dim(x)[modes]) + lchoose(dim(x)[modes], lengths(boxes[[k]])[modes]))
        min(0, stats::optimize(bound, c(0, 40))$objective + choices)
      },
      0
    )
    expect_lt(expected[2], -5)
    expect_equal(log(as.data.frame(fit)$p_value), expected, tolerance = 1e-3)
  }
})

test_that("with any options, the figures are true and no single move fits much better", {
  withr::local_seed(2)
  for (draw in 1:32) {
    case <- random_case(draw, c(7, 4, 7), c(1, 3), 0.2, c(1, 0.2), c(0, 0.1, 0.7))
    x <- case$x
    tie <- case$tie
    baseline <- case$baseline
    fit <- quietly(boxclust(x, undirected = tie, baseline = baseline, alpha = 1, max_boxes = 4))
    expect_figures(fit, x, baseline, tie)
    expect_true(all(as.data.frame(fit)$gain > 0))
    published <- quietly(nclusterbox(
      x,
      undirected = tie,
      baseline = baseline,
      starts = 100,
      max_boxes = 4
    ))
    expect_lte(min(as.data.frame(fit)$rss), min(as.data.frame(published)$rss) * 1.001)
    boxes <- positions(fit)
    shifted <- x - reference_baseline(x, baseline)
    neighbours <- unlist(lapply(seq_along(boxes), function(k) {
      lapply(1:4, function(element) {
        side <- boxes[[k]][[2]]
        boxes[[k]][[2]] <- if (element %in% side) setdiff(side, element) else c(side, element)
        reference_rss(x, boxes, tie = tie, shifted = shifted)
      })
    }))
    expect_gte(min(neighbours), min(as.data.frame(fit)$rss) * 0.995)
  }
})

test_that("a member must pay its price, and past half of a mode there is none to earn", {
  withr::local_seed(6)
  for (draw in 1:12) {
    # Rows fade out of the box, so that some are close to their price.
    strong <- c(5, 48)[1 + draw %% 2]
    x <- matrix(stats::runif(2400, 0, 0.6), 60)
    strength <- c(rep(1, strong), seq(0.65, 0.3, length.out = 12), rep(0, 48 - strong))
    x[, 1:6] <- x[, 1:6] + 0.4 * strength
    fit <- boxclust(x, baseline = 0.3, max_boxes = 1)
    box <- positions(fit)[[1]]
    cost <- function(rows) {
      price <- 2 * deviance(fit) / length(x) * lchoose(60, min(length(rows), 30))
      price - reference_power(x - 0.3, list(rows, box[[2]]))
    }
    rows <- box[[1]]
    others <- lapply(1:60, function(row) if (row %in% rows) setdiff(rows, row) else c(rows, row))
    expect_gt(min(vapply(others, cost, 0)), cost(rows) - 0.01)
  }
})

test_that("planted boxes are found in a sparse tensor, with any options", {
  withr::local_seed(3)
  noise <- as.data.frame(lapply(c(a = 400, b = 400, c = 200), sample, 3000, TRUE))
  truth <- list(list(a = 1:12, b = 1:12, c = 1:4), list(a = 9:18, b = 9:18, c = 4:8))
  rows <- unique(do.call(rbind, c(list(noise), lapply(truth, expand.grid))))
  rows$value <- replace(rep(1, nrow(rows)), 1:50, NA)
  for (baseline in c("mean", "slices", "independence")) {
    for (undirected in list(NULL, 1:2)) {
      fit <- boxclust(rows, baseline = baseline, undirected = undirected, aggregate = "max")
      expect_gt(box_quality(fit, truth), 0.95)
    }
  }
})

test_that("noise gives no box, and says so", {
  withr::local_seed(4)
  for (draw in 1:10) {
    expect_length(boxclust(random_array(c(40, 30))), 0)
    expect_length(boxclust(random_array(c(20, 20, 10), boolean = TRUE, filled = 0.05)), 0)
    expect_length(boxclust(random_array(c(30, 30), boolean = TRUE, tie = 1:2), undirected = 1:2), 0)
    busy <- outer(stats::runif(80), stats::runif(60)) > stats::runif(4800)
    expect_length(boxclust(busy, baseline = "independence"), 0)
  }
  expect_gt(length(boxclust(busy, baseline = "mean")), 0)
  expect_output(
    print(boxclust(busy, baseline = "independence")),
    "No box stands out from noise.*alpha = 1"
  )
})

test_that("the planted boxes are the whole summary", {
  for (dim in list(c(1000, 1000), c(100, 100, 100))) {
    planted <- seeded(box_simulate(dim, observations = 2))
    fit <- seeded(boxclust(planted$tensor))
    expect_same_boxes(fit, planted$truth)
    expect_output(print(fit), "Stopped at noise")
    planted <- seeded(box_simulate(dim, observations = 1))
    expect_gt(box_quality(seeded(boxclust(planted$tensor)), planted$truth), 0.95)
  }
})

test_that("a seed fixes the result, whatever the threads and kernels", {
  fit <- function(...) seeded(boxclust(nyc_routes, max_boxes = 70, alpha = 1, effort = 0.3, ...))
  serial <- fit(threads = 1)
  expect_length(serial, 70)
  expect_identical(fit(threads = 2), serial)
  expect_identical(withr::with_options(list(boxclust.simd = FALSE), fit()), serial)
})

test_that("real tensors are fitted better than by the published method", {
  published <- c(
    school = 0.2919,
    hospital = 0.1847,
    umls = 0.5311,
    flights = 0.3021,
    nci60 = 0.1714
  )
  for (name in names(published)) {
    fit <- seeded(boxclust(real_tensor(name), alpha = 1))
    expect_gt(max(as.data.frame(fit)$explained), 1.05 * published[[name]])
  }
  people <- dimnames(real_tensor("school"))$from
  classes <- split(people, sub(".*:", "", people))
  fit <- seeded(boxclust(real_tensor("school")))
  for (class in classes[names(classes) != "Teachers"]) {
    expect_gt(
      max(vapply(
        fit,
        function(box) length(intersect(box$from, class)) / length(union(box$from, class)),
        0
      )),
      0.75
    )
  }
})

test_that("wrong settings are named", {
  expect_refusal(boxclust(diag(2), alpha = 0), "`alpha`")
  expect_refusal(boxclust(diag(2), effort = -1), "`effort`")
  expect_refusal(boxclust(diag(2), max_boxes = 5000), "limit is 1,000")
})

test_that("a few huge values hide no box", {
  withr::local_seed(5)
  truth <- list(list(mode1 = 1:30, mode2 = 1:30))
  for (scale in c(1e-3, 1e-6, 1e-12)) {
    x <- matrix(stats::runif(250000, 0, scale), 500)
    x[1:30, 1:30] <- 5 * scale
    x[400, 400] <- if (scale < 1e-6) 1e-6 else if (scale < 1e-3) 0.2 else 1
    fit <- boxclust(x, baseline = "mean")
    expect_same_boxes(fit, truth)
    expect_equal(as.data.frame(fit)$density / scale, 5)
    expect_equal(deviance(fit), sum(residuals(fit)^2))
    expect_equal(max(box_jaccard(box_climb(x, 100), truth)), 1)
  }
})

test_that("a small table of measurements is not called noise while alpha = 1 shows a clear box", {
  cars <- scale(mtcars)
  expect_lt(tidy(seeded(boxclust(cars, alpha = 1, max_boxes = 2)))$p_value[1], 0.001)
  fit <- seeded(boxclust(cars))
  expect_gt(length(fit), 0)
  expect_lte(max(tidy(fit)$p_value), 0.05)
})

test_that("if a box passes at alpha = 1, a box is reported", {
  passing <- 0
  for (draw in 1:40) {
    x <- withr::with_seed(draw, {
      x <- array(stats::rbinom(27000, 1, 0.2), c(30, 30, 30))
      x[1:5, 1:5, 1:5] <- stats::rbinom(125, 1, 0.58)
      x
    })
    if (min(as.data.frame(seeded(boxclust(x, alpha = 1)))$p_value) > 0.05) next
    passing <- passing + 1
    fit <- seeded(boxclust(x, baseline = "mean"))
    expect_gt(length(fit), 0)
    expect_lte(max(as.data.frame(fit)$p_value), 0.05)
  }
  expect_gt(passing, 5)
})
