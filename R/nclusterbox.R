#' Summarize a tensor with NclusterBox
#'
#' The published method of Ribeiro and Cerf (2025), exactly. It climbs from single cells to boxes
#' that are both large and dense, then selects and ranks those that together fit the tensor best.
#' It is [box_starts()], [box_climb()] and [box_select()] in a row. For a closer fit that leaves out
#' noise, use [boxclust()].
#'
#' @section The model:
#' A cell is fitted by its baseline plus the greatest *excess* among the boxes that hold it. A box's
#' excess is its mean above the baseline; a box that is not above the baseline fits nothing. The
#' residual sum of squares (RSS) is taken over the observed cells.
#'
#' The baseline is what a cell is expected to hold outside every box:
#'
#' * `"mean"`: the mean of the tensor.
#' * A number. A higher one gives smaller, denser boxes.
#' * `"slices"`: the greatest mean among the slices through the cell.
#' * `"independence"`: the product of those means over the overall mean to the power of one less
#'   than the number of modes, at most 1.
#'
#' The last two keep elements that are merely busy from making a box by themselves.
#'
#' @section Repeatability:
#' Where cells tie for the last starts, they are drawn with R's generator. After [set.seed()], the
#' result is the same for any number of threads or workers. Climbing rounds values to about 1 part
#' in 60,000 of their range; densities and the RSS use the values as given.
#'
#' @param x Anything that [as_fuzzy_tensor()] takes, or a formula, with its data frame as `data`.
#' @param ... Arguments for [as_fuzzy_tensor()], such as `transform` or `undirected`.
#' @param starts A number of cells to climb from, those furthest above the baseline; `Inf` for all
#'   that are above it; or a list of boxes, as from [box_starts()].
#' @param max_boxes A whole number or `Inf`: the selection stops when so many boxes stand. This is
#'   not a truncation, since a shorter summary keeps large boxes that later ones would displace.
#' @param criterion A string: a box must improve the `"bic"`, the `"aic"` or just the `"rss"`.
#' @param baseline `"mean"`, `"slices"`, `"independence"` or a number from 0 to 1.
#' @param grow A logical. If `TRUE`, no element of a start is removed, and a maximum that such a
#'   removal would improve is dropped.
#' @param future A logical. If `TRUE`, the work is spread over the workers of the current
#'   [future::plan()], each with `threads` threads, and the result stays the same.
#' @param threads A whole number: the most threads to use. A forked process uses one.
#' @return A [box_summary].
#' @references Ribeiro, V. H. S. and Cerf, L. (2025). Summarizing Boolean and fuzzy tensors with
#'   sub-tensors. *Information Sciences*. \doi{10.1016/j.ins.2025.122489}
#' @examples
#' set.seed(1)
#' fit <- nclusterbox(nyc_routes)
#' fit
#' fit[[1]]
#'
#' # Which destinations does a carrier serve more than its size would suggest?
#' nclusterbox(
#'   service ~ carrier + dest,
#'   data = nyc_routes, aggregate = "max", baseline = "independence", max_boxes = 5
#' )
#' @export
nclusterbox <- function(
  x,
  ...,
  starts = 1000,
  max_boxes = Inf,
  criterion = "bic",
  baseline = "mean",
  grow = FALSE,
  future = FALSE,
  threads = getOption("boxclust.threads", 2)
) {
  settings <- list(
    max_boxes = check_count(max_boxes, 0),
    criterion = check_choice(criterion, criteria),
    baseline = check_baseline(baseline),
    grow = check_flag(grow),
    starts = check_starts(starts)
  )
  check_flag(future)
  tensor <- tensor_argument(x, ..., .threads = threads)
  fit <- fit_nclusterbox(tensor, settings, threads, future)
  suggest_undirected(tensor)
  fit
}

criteria <- c("bic", "aic", "rss")

check_starts <- function(starts) {
  if (is.list(starts)) as_boxes(starts) else check_count(starts)
}

index_starts <- function(starts, tensor) {
  if (is.list(starts)) index_boxes(starts, tensor$dimnames, "starts") else starts
}

fit_nclusterbox <- function(tensor, settings, threads, future = FALSE) {
  starts <- if (future) climb_on_workers(tensor, settings, threads) else settings$starts
  result <- engine(
    cpp_nclusterbox,
    tensor,
    settings$baseline,
    index_starts(starts, tensor),
    settings$grow,
    settings$max_boxes,
    settings$criterion,
    threads = threads
  )
  new_summary(result, tensor, "nclusterbox", settings)
}
