# Values of three decimals, which the engine's fixed point holds exactly.
random_array <- function(dim, boolean = FALSE, filled = 1, missing = 0, tie = NULL) {
  n <- prod(dim)
  x <- array(if (boolean) stats::runif(n) < 0.4 else round(stats::runif(n), 3), dim) *
    (stats::runif(n) < filled)
  x[stats::runif(n) < missing] <- NA
  if (!is.null(tie)) {
    lower <- slice.index(x, tie[1]) > slice.index(x, tie[2])
    x[lower] <- aperm(x, replace(seq_along(dim), tie, rev(tie)))[lower]
    x[slice.index(x, tie[1]) == slice.index(x, tie[2])] <- NA
  }
  x
}

# The options take turns with `draw`. The shares of filled and missing cells are drawn.
random_case <- function(draw, dim, pair, level, filled, missing) {
  tie <- if (draw %% 3 == 0) pair
  list(
    tie = tie,
    baseline = list("mean", level, "slices", "independence")[[1 + draw %% 4]],
    x = random_array(dim, draw %% 5 == 0, sample(filled, 1), sample(missing, 1), tie)
  )
}

random_box <- function(dim, tie = NULL) {
  box <- lapply(dim, function(size) sort(sample.int(size, sample.int(size, 1))))
  if (!is.null(tie)) {
    box[tie] <- list(sort(sample.int(dim[tie[1]], 1 + sample.int(dim[tie[1]] - 1, 1))))
  }
  box
}

block_matrix <- function(value = 1) {
  x <- matrix(0, 10, 10)
  x[2:5, 4:6] <- value
  x
}

# Boxes of a tensor with default labels, as the reference has them.
positions <- function(boxes) {
  lapply(boxes, function(box) unname(lapply(box, as.integer)))
}

box_keys <- function(boxes) {
  vapply(
    boxes,
    function(box) {
      paste(
        vapply(box, function(side) paste(sort(as.character(side)), collapse = ","), ""),
        collapse = " "
      )
    },
    ""
  )
}

expect_same_boxes <- function(found, expected) {
  expect_identical(sort(box_keys(found)), sort(box_keys(expected)))
}

# Tensors that differ at most in what they remember of their making.
expect_same_cells <- function(found, expected) {
  cells <- function(tensor) unclass(tensor)[setdiff(names(tensor), c("recipe", "counted"))]
  expect_identical(cells(found), cells(expected))
}

expect_refusal <- function(code, pattern) {
  expect_error(code, pattern, class = "boxclust_error")
}

quietly <- function(code) {
  suppressMessages(code, classes = "boxclust_message")
}

seeded <- function(code, seed = 1) {
  withr::with_seed(seed, quietly(code))
}

# Climbs and selects with the engine and with the reference, and compares each step.
expect_reference <- function(
  x,
  baseline = "mean",
  tie = NULL,
  grow = FALSE,
  criterion = "bic",
  max_boxes = Inf,
  starts = reference_starts(x, baseline, tie)
) {
  tensor <- as_fuzzy_tensor(x, undirected = tie)
  maxima <- box_climb(tensor, starts, baseline = baseline, grow = grow)
  expect_same_boxes(maxima, reference_climb(x, starts, baseline, tie, grow))
  fit <- quietly(nclusterbox(
    tensor,
    starts = starts,
    baseline = baseline,
    grow = grow,
    criterion = criterion,
    max_boxes = max_boxes
  ))
  chosen <- positions(maxima)[reference_select(
    x,
    positions(maxima),
    baseline,
    tie,
    criterion,
    max_boxes
  )]
  expect_identical(positions(fit), chosen)
  expect_figures(fit, x, baseline, tie)
}

expect_figures <- function(
  fit,
  x,
  baseline = "mean",
  tie = NULL,
  shifted = x - reference_baseline(x, baseline)
) {
  boxes <- positions(fit)
  table <- as.data.frame(fit)
  mean_in <- function(values) {
    vapply(boxes, function(box) mean(box_cells(values, box), na.rm = TRUE), 0)
  }
  expect_equal(table$density, mean_in(x))
  expect_equal(table$excess, mean_in(shifted))
  expect_equal(
    table$area * (1 + !is.null(tie)),
    vapply(boxes, function(box) sum(!is.na(box_cells(x, box))), 0)
  )
  expect_equal(
    c(summary(fit)$null_rss, table$rss),
    vapply(
      c(0, seq_along(boxes)),
      function(k) reference_rss(x, boxes[seq_len(k)], tie = tie, shifted = shifted),
      0
    )
  )
}
