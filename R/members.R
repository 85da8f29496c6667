#' Which elements are in which box
#'
#' @param fit A [box_summary], or any list of boxes.
#' @return `box_members()` gives a data frame with a row for each element of each box: `box`,
#'   `mode`, `element` and, for a summary, `mean` and `strength`.
#'
#'   `mean` is the element's own mean inside the box:
#'   well above the box's density for its core, and about half way from the baseline for its fringe.
#'   Against margins, it also reflects how busy the element is. `strength` does not: it is the box's
#'   [`effect`][box_summary] within the element's slice of it, as a ratio to the baseline or a
#'   difference from it. Printing a summary shows the strongest members first, which in a box that
#'   is down are the lowest.
#'
#'   `box_factors()` gives a list with a logical matrix for each mode, with a row for each element
#'   and a column for each box. These are the factors of a Boolean CP decomposition.
#' @examples
#' set.seed(1)
#' fit <- nclusterbox(nyc_routes, max_boxes = 3)
#' members <- box_members(fit)
#' subset(members, box == 2 & mode == "dest" & mean < 0.7)
#' box_factors(fit)$origin
#' @export
box_members <- function(fit) {
  boxes <- as_boxes(fit)
  modes <- modes_of(boxes)
  flat <- flatten_boxes(boxes, modes, "fit")
  sizes <- unlist(lapply(flat, `[[`, "sizes"), use.names = FALSE)
  box <- rep(rep(seq_along(boxes), length(modes)), sizes)
  order <- order(box, method = "radix")
  members <- list(
    box = box[order],
    mode = rep(rep(modes, each = length(boxes)), sizes)[order],
    element = unlist(lapply(flat, `[[`, "labels"), use.names = FALSE)[order]
  )
  if (inherits(fit, "box_summary")) {
    parts <- summary_parts(fit)
    tensor <- parts$tensor
    members$mean <- engine(cpp_member_means, tensor, index_boxes(boxes, tensor$dimnames, "fit"))
    members$strength <- member_strengths(parts)
  }
  new_data_frame(members)
}

# For the first `count` boxes: by box, then by mode, then by element.
member_strengths <- function(parts, count = length(parts$boxes)) {
  parts$boxes <- parts$boxes[seq_len(count)]
  levels <- engine(cpp_member_levels, model_of(parts = parts))
  difference <- (levels$observed - levels$expected) * (parts$model$unit %||% 1)
  if (effect_name(parts) == "difference") {
    difference
  } else if (parts$family == "gaussian") {
    exp(difference)
  } else {
    levels$observed / replace(levels$expected, which(levels$expected <= 0), NA)
  }
}

# The boxes, with the strongest members first in the first `count`. Ordered modes keep their order.
strongest_first <- function(parts, count) {
  boxes <- parts$boxes
  count <- min(count, length(boxes))
  strengths <- member_strengths(parts, count)
  ordered <- names(ordered_labels(parts$tensor))
  done <- 0
  for (box in seq_len(count)) {
    is_down <- isTRUE(parts$model$effects[box] < 0)
    for (mode in names(boxes[[box]])) {
      labels <- boxes[[box]][[mode]]
      # Rounding must not part members that are equally strong.
      own <- signif(strengths[done + seq_along(labels)], 10)
      done <- done + length(labels)
      if (!mode %in% ordered) {
        boxes[[box]][[mode]] <- labels[order(own, decreasing = !is_down, method = "radix")]
      }
    }
  }
  boxes
}

#' @rdname box_members
#' @export
box_factors <- function(fit) {
  boxes <- as_boxes(fit)
  if (inherits(fit, "box_summary")) {
    dimnames <- summary_parts(fit)$tensor$dimnames
  } else {
    dimnames <- lapply(flatten_boxes(boxes, modes_of(boxes), "fit"), function(side) {
      unique(side$labels)
    })
  }
  indexed <- index_boxes(boxes, dimnames, "fit")
  Map(
    function(labels, elements, sizes) {
      check_array_size(
        c(length(labels), length(boxes)),
        "Use `box_members()`, or take fewer boxes with `head()`."
      )
      factor <- matrix(FALSE, length(labels), length(boxes), dimnames = list(labels, NULL))
      replace(factor, cbind(elements, rep(seq_along(boxes), sizes)), TRUE)
    },
    dimnames,
    indexed$elements,
    indexed$sizes
  )
}
