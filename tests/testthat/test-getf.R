reconstruction <- function(boxes, dim) {
  Reduce(function(x, box) do.call(`[<-`, c(list(x), box, 1)), positions(boxes), array(0, dim))
}

reference_errors <- function(x, boxes) {
  vapply(
    seq_along(boxes),
    function(k) mean(reconstruction(as.list(boxes)[1:k], dim(x)) != x, na.rm = TRUE),
    0
  )
}

boolean_gain <- function(x, box) {
  sum(2 * box_cells(x, box) - 1)
}

# Plain folding, for modes so short that the segmenting point is always the greatest sum.
reference_fold <- function(x, modes, both_ways = length(modes) == 2) {
  at <- lapply(dim(x), seq_len)
  if (length(modes) == 1) {
    return(replace(at, modes, list(which(x > 0))))
  }
  if (both_ways) {
    boxes <- list(reference_fold(x, modes, FALSE), reference_fold(x, rev(modes), FALSE))
    return(boxes[[which.max(vapply(boxes, boolean_gain, 0, x = x))]])
  }
  point <- at
  for (mode in rev(modes[-1])) {
    point[[mode]] <- which.max(apply(box_cells(x, point), mode, sum))
  }
  fiber <- list(which(box_cells(x, point) > 0))
  shared <- apply(box_cells(x, replace(at, modes[1], fiber)), -modes[1], sum)
  folded <- array(shared > 0.6 * lengths(fiber), replace(dim(x), modes[1], 1))
  replace(reference_fold(folded, modes[-1]), modes[1], fiber)
}

test_that("the first box is the best that plain folding finds", {
  withr::local_seed(1)
  for (draw in 1:30) {
    x <- array(stats::runif(27) < 0.7, c(3, 3, 3)) + 0
    gains <- vapply(
      list(1:3, c(2, 3, 1), c(3, 1, 2)),
      function(modes) boolean_gain(x, reference_fold(x, modes)),
      0
    )
    expect_identical(boolean_gain(x, positions(quietly(getf(x, refine = FALSE)))[[1]]), max(gains))
  }
})

test_that("one block is found exactly", {
  for (refine in c(TRUE, FALSE)) {
    fit <- getf(block_matrix(), refine = refine)
    expect_identical(positions(fit), list(list(2:5, 4:6)))
    expect_identical(as.data.frame(fit)$error, 0)
  }
})

test_that("errors are those of the reconstruction, and refined boxes are stable", {
  withr::local_seed(2)
  for (draw in 1:40) {
    dim <- list(c(9, 70), c(6, 5, 6), c(3, 4, 3, 5), c(60, 50, 60))[[1 + draw %% 4]]
    tie <- if (draw %% 3 == 0 && length(dim) > 2) c(1, 3)
    large <- prod(dim) > 1000
    x <- random_array(
      dim,
      TRUE,
      if (large) 0.002 else 1,
      sample(c(0, if (!large) 0.2, 0.998^(if (large) 1 else 200)), 1),
      tie
    )
    refine <- draw %% 5 != 0
    fit <- quietly(getf(x, undirected = tie, refine = refine, max_boxes = 4, cover = 1))
    errors <- reference_errors(x, fit)
    expect_equal(as.data.frame(fit)$error, errors)
    expect_equal(as.data.frame(rev(fit))$error, reference_errors(x, rev(fit)))
    if (!refine) {
      expect_true(all(diff(c(mean(x, na.rm = TRUE), errors)) < 0))
    }
    if (!refine || !is.null(tie) || length(fit) == 0) {
      next
    }
    open <- replace(2 * x - 1, reconstruction(fit[-1], dim) == 1, NA)
    box <- positions(fit)[[1]]
    votes <- apply(box_cells(open, replace(box, 1, list(seq_len(dim[1])))), 1, sum, na.rm = TRUE)
    expect_true(all(votes[box[[1]]] >= 0) && all(votes[-box[[1]]] <= 0))
  }
})

test_that("planted boxes are recovered through noise and gaps", {
  withr::local_seed(3)
  for (dim in list(c(300, 300), c(60, 70, 60), c(25, 25, 25, 25))) {
    planted <- box_simulate(dim, 5, density = 0.3, flip = 0.01)
    x <- as.array(planted$tensor)
    expect_same_boxes(getf(x, max_boxes = 5, cover = 1), planted$truth)
    expect_same_boxes(
      getf(replace(x, stats::runif(length(x)) < 0.3, NA), max_boxes = 5, cover = 1),
      planted$truth
    )
  }
  planted <- box_simulate(c(100, 100, 100), observations = 8)
  expect_gt(
    box_quality(getf(planted$tensor, transform = fuzzy_threshold(0.5)), planted$truth),
    0.95
  )
})

test_that("a huge sparse tensor stays sparse", {
  truth <- list(list(a = 1:6, b = 1:6, c = 1:3), list(a = 5:9, b = 5:9, c = 3:6))
  rows <- do.call(rbind, lapply(truth, expand.grid))
  rows[] <- lapply(rows, factor, 1:15000)
  expect_same_boxes(quietly(getf(rows, cover = 1)), truth)
  expect_same_boxes(getf(rows, cover = 1, undirected = 1:2), truth)
})

test_that("the stops are honoured, and threads change nothing", {
  x <- seeded(box_simulate(c(50, 40, 30), 6, density = 0.2, flip = 0))$tensor
  expect_output(print(getf(x, max_boxes = 2)), "max_boxes = 2")
  expect_lt(length(getf(x, cover = 0.3)), length(getf(x)))
  expect_identical(getf(x, threads = 1), getf(x, threads = 2))
  expect_length(getf(matrix(0, 3, 3)), 0)
})

test_that("the factors multiply out to the reconstruction", {
  fit <- getf(seeded(random_array(c(8, 9), boolean = TRUE)))
  factors <- box_factors(fit)
  expect_identical(
    unname(tcrossprod(factors$mode1, factors$mode2) > 0),
    reconstruction(fit, c(8, 9)) > 0
  )
})

test_that("fuzzy values are refused, with the remedy", {
  expect_refusal(getf(block_matrix(0.7)), "is 0.7(.|\n)*fuzzy_threshold")
  expect_refusal(getf(array(1, rep(1, 9)), exhaustive = TRUE), "limit is 8")
  expect_refusal(getf(diag(2), tolerance = 2), "`tolerance`")
})

test_that("every clean block is found, however small its share", {
  for (sizes in list(c(40, 30, 8), c(50, 3, 2, 1, 1), rep(1, 12))) {
    group <- rep(seq_along(sizes), sizes)
    fit <- quietly(getf(outer(group, group, `==`)))
    blocks <- lapply(unname(split(seq_along(group), group)), function(side) list(side, side))
    expect_setequal(positions(fit), blocks)
    expect_output(print(fit), "cover all of the\\s+ones")
  }
  group <- rep(1:3, c(40, 30, 8))
  expect_length(quietly(getf(outer(group, group, `==`), cover = 0.9)), 2)
})

test_that("a box of noise does not end the search", {
  planted <- seeded(box_simulate(rep(100, 3), observations = 8), 1)
  expect_gt(box_quality(getf(planted$tensor, transform = round), planted$truth), 0.95)
})

test_that("a tall block keeps every column, and noise makes no box", {
  withr::local_seed(1)
  clean <- matrix(FALSE, 12481, 24)
  clean[1:2000, 1:6] <- TRUE
  x <- xor(clean, stats::runif(length(clean)) < 0.05)
  fit <- getf(x)
  expect_length(fit, 1)
  expect_output(print(fit), "Stopped at noise")
  expect_identical(box_stability(fit, resample = "none"), 1)
  for (found in list(fit, getf(x, cover = 0.9))) {
    expect_identical(positions(found)[[1]][[2]], 1:6)
    expect_gt(box_jaccard(found[1], list(1:2000, 1:6)), 0.99)
  }
})

test_that("boxes of noise do not count towards `max_boxes`", {
  planted <- seeded(box_simulate(rep(60, 3), 6, size = 6, observations = 8))
  fit <- getf(planted$tensor, transform = round, max_boxes = 7)
  expect_length(fit, 6)
  expect_output(print(fit), "Stopped at noise")
})

test_that("a slice with as many ones as zeros stays on its side of the box", {
  x <- matrix(0, 10, 10)
  x[2:5, 4:7] <- x[8, 4:5] <- 1
  expect_identical(positions(getf(x)), list(list(c(2:5, 8L), 4:7)))
  # Another block leads the folding to a box without that row.
  x[9:10, 9:10] <- 1
  expect_identical(positions(getf(x)), list(list(2:5, 4:7), list(9:10, 9:10), list(8L, 4:5)))
})
