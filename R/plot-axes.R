# Where a mode's elements lie on an axis, and how they are labelled.

# The elements that some box holds, those of the first box first. Within a box, those that a later
# box shares go last, so that the later box is in one piece as often as can be. Elements that are
# in the same boxes go by their `classes`.
order_members <- function(boxes, mode, labels, classes = NULL) {
  sides <- lapply(boxes, function(box) match(box[[mode]], labels))
  members <- sort(as.integer(unique(unlist(sides))))
  seen <- FALSE
  keys <- lapply(sides, function(side) {
    held <- members %in% side
    key <- held == seen
    seen <<- xor(seen, held)
    key
  })
  members[do.call(order, c(keys, if (!is.null(classes)) list(classes[members]), list(members)))]
}

# The stretch (`from`, `to`) of each element of an ordered mode, and the ticks. Neighbours touch,
# though months differ in length, but a gap in the data stays a gap.
ordered_axis <- function(tensor, mode, ticks = 6) {
  positions <- mode_positions(tensor, mode)
  at <- as.double(positions)
  gaps <- diff(at)
  step <- if (any(gaps > 0)) stats::quantile(gaps[gaps > 0], 0.25, names = FALSE, type = 1) else 1
  touching <- gaps < 1.5 * step
  middles <- at[-1] - gaps / 2
  axis <- list(
    from = ifelse(c(FALSE, touching), c(NA, middles), at - step / 2),
    to = ifelse(c(touching, FALSE), c(middles, NA), at + step / 2)
  )
  if (!is.object(positions) && all(at == seq_along(at))) {
    named <- seq(1, length(at), by = ceiling(length(at) / (4 * ticks)))
    return(c(axis, list(breaks = named, labels = plot_text(tensor$dimnames[[mode]][named]))))
  }
  breaks <- pretty(range(positions), ticks)
  if (!is.object(positions) && all(at == round(at))) {
    breaks <- breaks[breaks == round(breaks)]
  }
  # A time of day alone would not tell which day it is.
  labels <- if (inherits(positions, "POSIXct") && diff(range(at)) < 7 * 86400) {
    format(breaks, if (diff(range(at)) < 600) "%H:%M:%S\n%b %d" else "%H:%M\n%b %d")
  } else {
    attr(breaks, "labels") %||% format(breaks, trim = TRUE, digits = 15)
  }
  inside <- as.double(breaks) >= min(axis$from) & as.double(breaks) <= max(axis$to)
  c(axis, list(breaks = as.double(breaks)[inside], labels = labels[inside]))
}

# The unbroken stretches that the places `held` of an axis make.
axis_runs <- function(axis, held) {
  held <- sort(unique(held))
  ends <- which(axis$from[held[-1]] > axis$to[held[-length(held)]])
  list(from = axis$from[held[c(1, ends + 1)]], to = axis$to[held[c(ends, length(held))]])
}

# How many labels fit depends on the device, so those that would collide are dropped when drawn.
legible_guide <- function(...) {
  ggplot2::guide_axis(check.overlap = TRUE, ...)
}

# A row for each run of each box, on an axis with a place for each of `labels`.
box_runs <- function(boxes, mode, labels, axis) {
  sides <- lapply(boxes, `[[`, mode)
  places <- split(match(unlist(sides), labels), rep(seq_along(sides), lengths(sides)))
  runs <- lapply(unname(places), axis_runs, axis = axis)
  from <- lapply(runs, `[[`, "from")
  data.frame(
    box = rep(seq_along(boxes), lengths(from)),
    from = unlist(from),
    to = unlist(lapply(runs, `[[`, "to"))
  )
}
