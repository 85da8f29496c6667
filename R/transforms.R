#' Map values into \[0, 1\]
#'
#' Each of these makes a function to give as `transform` to [as_fuzzy_tensor()] or to a fitting
#' function.
#'
#' * `fuzzy_logistic()` is a smooth step, as the NclusterBox paper uses for counts.
#' * `fuzzy_linear()` rises evenly from 0 at `low` to 1 at `high`, and is flat beyond them.
#' * `fuzzy_threshold()` gives 1 from `at` up and 0 below, which makes a Boolean tensor.
#' * `fuzzy_rank()` gives the share of the values that are at most each one. It needs no scale.
#'
#' @param midpoint A number: the value that becomes 0.5.
#' @param steepness A number: the slope on the logit scale. If negative, small values become high.
#' @param low,high Numbers: the values that become 0 and 1. With `low` above `high`, small values
#'   become high. If `NULL`, `low` is the least value or 0, whichever is less, and `high` is the
#'   greatest value.
#' @param at A number: the least value that becomes 1.
#' @return A function of a numeric vector, which keeps `NA`.
#' @examples
#' counts <- c(1, 2, 5, 10, 40)
#' fuzzy_logistic(midpoint = 7, steepness = 0.5)(counts)
#' fuzzy_linear(0, 10)(counts)
#' fuzzy_threshold(5)(counts)
#' fuzzy_rank()(counts)
#' @name transforms
NULL

#' @rdname transforms
#' @export
fuzzy_logistic <- function(midpoint, steepness = 1) {
  check_given(midpoint)
  midpoint <- check_number(midpoint)
  steepness <- check_number(steepness)
  function(x) stats::plogis(steepness * (x - midpoint))
}

#' @rdname transforms
#' @export
fuzzy_linear <- function(low = NULL, high = NULL) {
  if (!is.null(low)) {
    low <- check_number(low)
  }
  if (!is.null(high)) {
    high <- check_number(high)
  }
  if (!is.null(low) && identical(low, high)) {
    fail(paste0("`low` and `high` are both ", low, "."), "For a step, use `fuzzy_threshold()`.")
  }
  function(x) {
    from <- low %||% min(x, 0, na.rm = TRUE)
    to <- high %||% max(x, from, na.rm = TRUE)
    pmin(pmax((x - from) / if (to == from) 1 else to - from, 0), 1)
  }
}

#' @rdname transforms
#' @export
fuzzy_threshold <- function(at = 0.5) {
  at <- check_number(at)
  function(x) (x >= at) + 0
}

#' @rdname transforms
#' @export
fuzzy_rank <- function() {
  function(x) {
    sorted <- sort(x, method = "radix")
    x[] <- findInterval(x, sorted) / length(sorted)
    x
  }
}
