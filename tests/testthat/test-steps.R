test_that("any combination of options gives the reference's result", {
  withr::local_seed(1)
  for (draw in 1:60) {
    dim <- sample(3:5, sample(2:3, 1), replace = TRUE)
    tie <- if (draw %% 3 == 0) sort(sample(length(dim), 2))
    dim[tie] <- 5
    x <- random_array(
      dim,
      draw %% 4 == 0,
      sample(c(1, 0.5, 0.2), 1),
      sample(c(0, 0, 0.1, 0.7), 1),
      tie
    )
    baseline <- sample(list("mean", 0.3, "slices", "independence"), 1)[[1]]
    starts <- reference_starts(x, baseline, tie)
    expect_same_boxes(box_starts(x, Inf, baseline = baseline, undirected = tie), starts)
    expect_reference(
      x,
      baseline,
      tie,
      grow = draw %% 5 == 0,
      criterion = sample(c("bic", "aic", "rss"), 1),
      max_boxes = sample(c(2, Inf), 1),
      starts = c(utils::head(starts, 8), replicate(3, random_box(dim, tie), simplify = FALSE))
    )
  }
})

test_that("tied moves are settled as the reference settles them", {
  withr::local_seed(7)
  for (draw in 1:60) {
    # Every cell is half a unit from the baseline, so ties abound.
    x <- matrix(sample(0:1, 12, TRUE), 3)
    start <- list(random_box(dim(x)))
    expect_same_boxes(box_climb(x, start, baseline = 0.5), reference_climb(x, start, 0.5))
  }
})

test_that("a tensor too large to fill climbs to the reference's maxima, at any baseline", {
  withr::local_seed(2)
  dim <- c(170, 170, 150)
  for (draw in 1:6) {
    tie <- if (draw %% 3 == 0) 1:2
    baseline <- c("slices", "independence")[1 + draw %% 2]
    x <- array(0, dim)
    x[1:6, 1:6, 1:3] <- random_array(
      c(6, 6, 3),
      filled = 0.7,
      missing = 0.1 * (draw > 3),
      tie = tie
    )
    x[7:12, 7:12, 2:5] <- random_array(c(6, 6, 4), filled = 0.3, tie = tie)
    if (!is.null(tie)) {
      x[slice.index(x, 1) == slice.index(x, 2)] <- NA
    }
    shifted <- x - reference_baseline(x, baseline)
    corner <- shifted[1:13, 1:13, 1:6]
    moves <- reference_moves(x[1:13, 1:13, 1:6], tie)
    tensor <- as_fuzzy_tensor(x, undirected = tie)
    maxima <- box_climb(tensor, Inf, baseline = baseline)
    for (box in positions(maxima)) {
      expect_null(reference_step(corner, box, moves, tie))
    }
    expect_figures(box_select(tensor, maxima, 2, baseline = baseline), x, baseline, tie, shifted)
  }
})

test_that("skipping light elements and sparse slices lose no move", {
  withr::local_seed(3)
  x <- array(0, c(2500, 45, 40))
  weights <- lapply(dim(x), function(size) 1 / seq_len(size))
  cells <- vapply(weights, function(w) sample(length(w), 6000, TRUE, w), numeric(6000))
  x[cells] <- round(stats::runif(6000), 2)
  for (missing in c(0, 200)) {
    x[cells[seq_len(missing), , drop = FALSE]] <- NA
    shifted <- x - mean(x, na.rm = TRUE)
    maxima <- positions(box_climb(x, Inf))
    for (box in maxima[c(1, 2, length(maxima))]) {
      expect_null(reference_step(shifted, box, reference_moves(x, NULL), NULL))
    }
  }
})

test_that("a long mode with unobserved cells climbs to a maximum", {
  withr::local_seed(6)
  x <- random_array(c(2600, 6), missing = 0.7)
  shifted <- x - mean(x, na.rm = TRUE)
  for (box in positions(box_climb(x, 3))) {
    expect_null(reference_step(shifted, box, reference_moves(x, NULL), NULL))
  }
})

test_that("a selection among large overlapping boxes is the reference's", {
  x <- as.array(seeded(box_simulate(c(120, 110), size = 8, observations = 0.3))$tensor)
  boxes <- positions(seeded(box_climb(x, 60)))
  fit <- box_select(x, boxes, criterion = "aic")
  expect_identical(positions(fit), boxes[reference_select(x, boxes, "mean", NULL, "aic")])
})

test_that("any boxes are selected and measured as the reference does", {
  withr::local_seed(4)
  for (draw in 1:24) {
    tie <- if (draw %% 3 == 0) c(1, 3)
    dim <- c(7, 5, 7)
    x <- random_array(
      dim,
      filled = sample(c(1, 0.2), 1),
      missing = sample(c(0, 0.2, 0.8), 1),
      tie = tie
    )
    baseline <- list("mean", 0.05, "slices", "independence")[[1 + draw %% 4]]
    boxes <- replicate(10, random_box(dim, tie), simplify = FALSE)
    fit <- box_select(x, boxes, criterion = "rss", baseline = baseline, undirected = tie)
    expect_identical(positions(fit), boxes[reference_select(x, boxes, baseline, tie, "rss")])
    expect_figures(box_fit(x, boxes, baseline = baseline, undirected = tie), x, baseline, tie)
  }
})

test_that("boxes with more tiles than fit at once are measured exactly", {
  withr::local_seed(5)
  for (tie in list(NULL, 1:2)) {
    x <- random_array(c(1200, 1200), filled = 0.05, tie = tie)
    halves <- replicate(13, rep(list(sort(sample(1200, 600))), 2), simplify = FALSE)
    expect_figures(
      box_fit(x, c(list(list(1:1200, 1:1200)), halves), baseline = 0.01, undirected = tie),
      x,
      0.01,
      tie
    )
  }
})

test_that("nclusterbox() is the three steps", {
  x <- as_fuzzy_tensor(nyc_routes)
  stepwise <- box_select(x, box_climb(x, seeded(box_starts(x))))
  fit <- seeded(nclusterbox(x))
  expect_identical(as.list(stepwise), as.list(fit))
  expect_identical(as.data.frame(stepwise), as.data.frame(fit))
})

test_that("slices and fibers follow their definitions", {
  x <- array(0, c(3, 3, 2))
  x[1, 1:2, 1] <- 1
  x[1, 3, 2] <- 0.6
  x[3, 3, 2] <- 0.9
  x[2, 2, 2] <- 0.01
  expect_identical(
    positions(box_starts(x, type = "slice")),
    list(list(1L, 1:3, 1:2), list(3L, 3L, 2L))
  )
  expect_identical(
    positions(box_starts(x, 2, "fiber", "mode2")),
    list(list(1L, 1:2, 1L), list(3L, 3L, 2L))
  )
  path <- data.frame(from = 1:2, to = 2:3, other = "t")
  stars <- box_starts(path, 1, "fiber", "to", undirected = 1:2)
  expect_identical(stars[[1]]$from, c("1", "2", "3"))
})

test_that("a bad box is named", {
  x <- block_matrix()
  good <- list(mode2 = 4:6, mode1 = c("2", "3", "3"))
  expect_identical(positions(box_fit(x, good)), list(list(2:3, 4:6)))
  expect_refusal(box_fit(x, list(good, list(1, 11))), "Box 2 .*\"11\".*mode2")
  expect_refusal(
    box_climb(x, list(good, list(1, character()))),
    "Box 2 .*no labels in mode `mode2`"
  )
  expect_refusal(box_select(x, list(good, good, list(a = 1, b = 1))), "Box 3 .*`a` and `b`")
  expect_refusal(nclusterbox(x, starts = list(list(1, 1, 1))), "Box 1 .*3 modes")
  expect_refusal(box_fit(diag(3), list(list(1, 1)), undirected = 1:2), "Box 1 has one vertex")
  expect_refusal(box_fit(x, 3), "list of boxes")
  expect_refusal(box_starts(x, type = "slice", mode = "row"), "\"mode1\" and \"mode2\"")
})
