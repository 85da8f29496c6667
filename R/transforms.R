#' Map values into \[0, 1\]
#'
#' Each of these makes a function to give as `transform` to [as_fuzzy_tensor()] or to a fitting
#' function.
#'
#' * `fuzzy_logistic()` is a smooth step, as the NclusterBox paper uses for counts.
#' * `fuzzy_linear()` rises evenly from 0 at `low` to 1 at `high`, and is flat beyond them.
#' * `fuzzy_threshold()` gives 1 from `at` up and 0 below, which makes a Boolean tensor.
#' * `fuzzy_rank()` gives the share of the values that are at most each one. It needs no scale.
#'   Where no value is negative, zeros stay 0 and only the others are ranked, so that a matrix, a
#'   table and a sparse object of the same counts give the same tensor.
#'
#' A tensor remembers the bounds or ranks that its data gave, and maps new values by those.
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
  learning_transform(function(values) {
    from <- low %||% min(values, 0, na.rm = TRUE)
    to <- high %||% max(values, from, na.rm = TRUE)
    function(x) pmin(pmax((x - from) / if (to == from) 1 else to - from, 0), 1)
  })
}

# A transform that depends on all the values. `settle` makes from them a function that does not.
learning_transform <- function(settle) {
  structure(function(x) settle(x)(x), settle = settle)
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
  learning_transform(function(values) {
    sorted <- sort(as.double(values), method = "radix")
    if (length(sorted) > 0 && sorted[1] == 0) {
      sorted <- sorted[sorted > 0]
    }
    lasts <- which(!duplicated(sorted, fromLast = TRUE))
    steps <- sorted[lasts]
    shares <- c(0, lasts / length(sorted))
    function(x) {
      x[] <- shares[findInterval(x, steps) + 1]
      x
    }
  })
}
