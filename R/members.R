#' Which elements are in which box
#'
#' @param fit A [box_summary], or any list of boxes.
#' @return `box_members()` gives a data frame with a row for each element of each box: `box`,
#'   `mode`, `element` and, for a summary, `mean`. That is the element's own mean inside the box:
#'   well above the box's density for its core, and about half way from the baseline for its fringe.
#'   Against margins, it also reflects how busy the element is.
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
    tensor <- summary_parts(fit)$tensor
    members$mean <- engine(cpp_member_means, tensor, index_boxes(boxes, tensor$dimnames, "fit"))
  }
  new_data_frame(members)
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
