#' The steps of NclusterBox
#'
#' [nclusterbox()] is `box_starts()`, `box_climb()` and `box_select()` in a row. Call them yourself
#' to use other starts, to pool the boxes of several runs, or to carry boxes from one tensor to
#' another, which goes by label. `box_fit()` selects nothing: it measures the boxes that you give.
#' It alone takes anything that [as_box_tensor()] does, and the families and baselines of
#' [boxclust()]. It tests nothing, so it fits values in \[0, 1\] in the fuzzy family, against their
#' mean, unless it is told otherwise.
#'
#' @param n A whole number or `Inf`: how many starts to keep, the most promising ones.
#' @param type A string. `"cell"` gives the cells furthest above the baseline. `"slice"` gives, for
#'   each element of `mode`, itself with every element that shares a cell above the baseline with
#'   it. `"fiber"` gives, for each fiber along `mode`, its cells above the baseline.
#' @param mode The name (a string) or position (a number) of a mode, for slices and fibers. `NULL`
#'   is the first mode.
#' @param starts,boxes A summary or a list of boxes. A box is a list with a vector of labels for
#'   each mode. `starts` may also be a number of cells. For undirected modes, a box's vertices are
#'   those that it has in either.
#' @param family A string: a family of [boxclust()], or `"auto"`.
#' @param baseline `"mean"`, `"slices"`, `"independence"` or a number from 0 to 1. `box_fit()` takes
#'   any that [boxclust()] does.
#' @inheritParams nclusterbox
#' @return `box_starts()` and `box_climb()` give a list of boxes; the latter has the distinct local
#'   maxima, best first. `box_select()` and `box_fit()` give a [box_summary]. Of two equally good
#'   candidates, `box_select()` takes the earlier.
#' @examples
#' routes <- as_fuzzy_tensor(nyc_routes, service ~ carrier + dest + month, aggregate = "max")
#' set.seed(1)
#' maxima <- box_climb(routes, box_starts(routes, 200))
#' box_select(routes, maxima, max_boxes = 5)
#'
#' # TriclusterBox starts from slices, and so does BiclusterBox on a matrix
#' tri <- nclusterbox(routes, starts = box_starts(routes, Inf, "slice", mode = "carrier"))
#' served <- as_fuzzy_tensor(nyc_routes, service ~ carrier + dest, aggregate = "max")
#' bi <- nclusterbox(served, starts = box_starts(served, Inf, "slice", mode = "carrier"))
#'
#' # NclusterBox01 starts and selects on the fuzzy tensor, but climbs on the rounded one
#' rounded <- as_fuzzy_tensor(routes, transform = fuzzy_threshold(0.5))
#' crisp <- box_select(routes, box_climb(rounded, box_starts(routes)))
#'
#' # The best of several runs, and a box of your own
#' box_select(routes, c(maxima, tri, crisp), max_boxes = 5)
#' box_fit(routes, list(list(carrier = "HA", dest = "HNL", month = month.abb)))
#' @name steps
NULL

#' @rdname steps
#' @export
box_starts <- function(
  x,
  n = 1000,
  type = "cell",
  mode = NULL,
  ...,
  baseline = "mean",
  threads = getOption("boxclust.threads", 2)
) {
  n <- check_count(n)
  type <- check_choice(type, c("cell", "slice", "fiber"))
  baseline <- check_baseline(baseline)
  if (type == "cell" && !is.null(mode)) {
    fail(
      "`mode` has no meaning for starts of type \"cell\".",
      "Set `type` to \"slice\" or \"fiber\"."
    )
  }
  tensor <- tensor_argument(x, ..., .threads = threads)
  mode <- check_modes(mode %||% 1, names(tensor$dimnames), 1, "mode")
  tensor_boxes(engine(cpp_starts, tensor, baseline, n, type, mode, threads = threads), tensor)
}

tensor_boxes <- function(boxes, tensor) {
  new_box_list(boxes, if (!is.null(tensor$undirected)) names(tensor$dimnames)[tensor$undirected])
}

#' @rdname steps
#' @export
box_climb <- function(
  x,
  starts = 1000,
  ...,
  baseline = "mean",
  grow = FALSE,
  future = FALSE,
  threads = getOption("boxclust.threads", 2)
) {
  settings <- list(
    baseline = check_baseline(baseline),
    grow = check_flag(grow),
    starts = check_starts(starts)
  )
  check_flag(future)
  tensor <- tensor_argument(x, ..., .threads = threads)
  if (future) {
    settings$starts <- climb_on_workers(tensor, settings, threads)
  }
  tensor_boxes(climb(tensor, settings, threads), tensor)
}

climb <- function(tensor, settings, threads) {
  starts <- index_starts(settings$starts, tensor)
  engine(cpp_climb, tensor, settings$baseline, starts, settings$grow, threads = threads)
}

#' @rdname steps
#' @export
box_select <- function(
  x,
  boxes,
  max_boxes = Inf,
  criterion = "bic",
  ...,
  baseline = "mean",
  threads = getOption("boxclust.threads", 2)
) {
  settings <- list(
    max_boxes = check_count(max_boxes, 0),
    criterion = check_choice(criterion, criteria),
    baseline = check_baseline(baseline)
  )
  tensor <- tensor_argument(x, ..., .threads = threads)
  candidates <- index_boxes(as_boxes(boxes), tensor$dimnames, "boxes")
  result <- engine(
    cpp_select,
    tensor,
    settings$baseline,
    candidates,
    settings$max_boxes,
    settings$criterion,
    threads = threads
  )
  new_summary(result, tensor, "box_select", settings)
}

#' @rdname steps
#' @export
box_fit <- function(
  x,
  boxes,
  ...,
  family = "auto",
  baseline = "auto",
  threads = getOption("boxclust.threads", 2)
) {
  settings <- list(family = check_family(family), baseline = check_family_baseline(baseline))
  tensor <- tensor_argument(x, ..., .fuzzy = FALSE, .threads = threads)
  request <- model_request(settings, tensor)
  given <- index_boxes(as_boxes(boxes), tensor$dimnames, "boxes")
  result <- engine(cpp_fit_family, tensor, request, given, NULL, threads = threads)
  new_summary(result, tensor, "box_fit", settings)
}
