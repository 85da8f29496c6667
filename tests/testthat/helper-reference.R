# A slow, plain transcription of NclusterBox. A tensor is an array with NA in unobserved cells, and
# a box is a list of positions. Two tied modes are a symmetric array with NA on the diagonal.

box_cells <- function(x, box) {
  do.call(`[`, c(list(x), unname(box), drop = FALSE))
}

reference_baseline <- function(x, baseline = "mean") {
  overall <- mean(x, na.rm = TRUE)
  if (is.numeric(baseline) || baseline == "mean") {
    return(array(if (is.numeric(baseline)) baseline else overall, dim(x)))
  }
  means <- lapply(seq_along(dim(x)), function(mode) {
    means <- apply(x, mode, mean, na.rm = TRUE)
    stride <- prod(dim(x)[seq_len(mode - 1)])
    array(rep(unname(replace(means, is.nan(means), 0)), each = stride), dim(x))
  })
  if (baseline == "slices") {
    return(Reduce(pmax, means))
  }
  if (overall == 0) 0 * means[[1]] else pmin(Reduce(`*`, means) / overall^(length(means) - 1), 1)
}

reference_power <- function(shifted, box) {
  cells <- box_cells(shifted, box)
  sum <- sum(cells, na.rm = TRUE)
  if (all(is.na(cells))) -Inf else sum * abs(sum) / sum(!is.na(cells))
}

reference_starts <- function(x, baseline = "mean", tie = NULL) {
  cells <- which(x - reference_baseline(x, baseline) > 1e-10, arr.ind = TRUE)
  if (!is.null(tie)) {
    cells <- cells[cells[, tie[1]] < cells[, tie[2]], , drop = FALSE]
  }
  lapply(seq_len(nrow(cells)), function(row) {
    box <- as.list(unname(cells[row, ]))
    replace(box, tie, list(sort(unlist(box[tie]))))
  })
}

# Every possible move, in the order in which additions win ties. Removals win in the reverse order.
reference_moves <- function(x, tie) {
  modes <- setdiff(order(dim(x)), tie[2])
  do.call(
    rbind,
    lapply(modes, function(mode) {
      totals <- round(apply(x, mode, sum, na.rm = TRUE), 9)
      cbind(mode = mode, element = rev(order(totals)))
    })
  )
}

reference_step <- function(shifted, box, moves, tie, pinned = NULL) {
  inside <- mapply(function(mode, element) element %in% box[[mode]], moves[, 1], moves[, 2])
  best <- NULL
  power <- max(reference_power(shifted, box), if (all(is.na(box_cells(shifted, box)))) 0)
  for (move in c(which(!inside), rev(which(inside)))) {
    mode <- moves[move, 1]
    element <- moves[move, 2]
    side <- if (inside[move]) setdiff(box[[mode]], element) else sort(c(box[[mode]], element))
    if (length(side) < 1 + (mode %in% tie) || element %in% pinned[[mode]]) {
      next
    }
    other <- replace(box, if (mode %in% tie) tie else mode, list(side))
    if (reference_power(shifted, other) > power + 1e-10) {
      best <- other
      power <- reference_power(shifted, other)
    }
  }
  best
}

reference_climb <- function(x, starts, baseline = "mean", tie = NULL, grow = FALSE) {
  shifted <- x - reference_baseline(x, baseline)
  moves <- reference_moves(x, tie)
  maxima <- lapply(starts, function(start) {
    box <- start
    repeat {
      better <- reference_step(shifted, box, moves, tie, if (grow) start)
      if (is.null(better)) {
        break
      }
      box <- better
    }
    if (is.null(reference_step(shifted, box, moves, tie))) lapply(box, as.integer)
  })
  unique(Filter(Negate(is.null), maxima))
}

# The excess that the boxes fit to each cell.
reference_levels <- function(shifted, boxes) {
  levels <- array(0, dim(shifted))
  for (box in boxes) {
    excess <- max(mean(box_cells(shifted, box), na.rm = TRUE), 0, na.rm = TRUE)
    levels <- do.call(
      `[<-`,
      c(list(levels), unname(box), list(pmax(box_cells(levels, box), excess)))
    )
  }
  levels
}

reference_rss <- function(
  x,
  boxes,
  baseline = "mean",
  tie = NULL,
  shifted = x - reference_baseline(x, baseline)
) {
  sum((shifted - reference_levels(shifted, boxes))^2, na.rm = TRUE) / (1 + !is.null(tie))
}

# Algorithm 5, which gives the positions of the selected boxes.
reference_select <- function(
  x,
  boxes,
  baseline = "mean",
  tie = NULL,
  criterion = "bic",
  max_boxes = Inf
) {
  shifted <- x - reference_baseline(x, baseline)
  rss <- function(chosen) reference_rss(x, boxes[chosen], tie = tie, shifted = shifted)
  least <- function(values) which(values <= min(values) + 1e-12)[1]
  n <- sum(!is.na(x)) / (1 + !is.null(tie))
  factor <- switch(criterion, bic = n^(-1 / n), aic = exp(-2 / n), rss = 1)
  chosen <- integer()
  left <- seq_along(boxes)
  while (length(left) > 0 && length(chosen) < max_boxes) {
    best <- left[least(vapply(left, function(box) rss(c(chosen, box)), 0))]
    if (rss(c(chosen, best)) >= factor * rss(chosen) - 1e-10) {
      break
    }
    chosen <- c(chosen, best)
    left <- setdiff(left, best)
    worst <- sort(chosen)[least(vapply(sort(chosen), function(box) rss(setdiff(chosen, box)), 0))]
    if (rss(chosen) >= factor * rss(setdiff(chosen, worst)) - 1e-10) {
      left <- sort(c(left, chosen[-seq_len(match(worst, chosen))]))
      chosen <- chosen[seq_len(match(worst, chosen) - 1)]
    }
  }
  chosen
}
