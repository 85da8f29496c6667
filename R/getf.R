#' Boolean tensor decomposition with GETF
#'
#' Covers the ones of a Boolean tensor with a few boxes, so that as few cells as possible are wrong:
#' a Boolean CP decomposition. It suits data whose boxes are nearly all ones. For fainter boxes, or
#' values between 0 and 1, use [boxclust()]. For the fewest wrong cells with a given number of
#' boxes, use [box_factorize()].
#'
#' GETF (Wan and others, 2020) finds each box geometrically. It picks a fiber that is likely to run
#' through a large box, ignoring slices whose sums look like noise, and folds the tensor along it,
#' one mode after another. Of several orders of the modes, the best box is kept and its cells are
#' cleared. Unobserved cells count neither for nor against a box. Nothing is random.
#'
#' It stops at `max_boxes`, when no box lowers the number of wrong cells, or when it finds only
#' noise. A box is left out as noise if one as large and as full could be expected were the
#' remaining ones scattered at random, unless it has a tenth of all the ones, or all that remain in
#' its slices.
#'
#' @param max_boxes A whole number or `Inf`: the most boxes to return.
#' @param tolerance A number from 0 to 1: a fiber joins a box if it has more than this share of the
#'   pattern fiber's ones.
#' @param cover `NULL` to stop at noise, or a number from 0 to 1 to stop instead once this share of
#'   the ones is in a box. The published method has 0.9.
#' @param exhaustive A logical: whether to try every order of the modes, of which there may then be
#'   at most 8, instead of one led by each.
#' @param refine A logical. If `TRUE`, each box is re-estimated by majority, mode by mode: when it
#'   is found, and at the end given all the others. The heaviest fiber is tried as well. `FALSE` is
#'   the published method.
#' @inheritParams nclusterbox
#' @return A [box_summary]. Its table also has `error`, the share of the observed cells that the
#'   Boolean reconstruction gets wrong with the boxes up to each. [box_factors()] gives the CP
#'   factors. The RSS and [predict()] use the boxes' densities over the mean, as for any summary.
#' @references Wan, C., Chang, W., Zhao, T., Cao, S. and Zhang, C. (2020). Geometric all-way Boolean
#'   tensor decomposition. *NeurIPS 2020*. \doi{10.48550/arXiv.2007.15821}
#' @examples
#' set.seed(1)
#' planted <- box_simulate(c(60, 50, 40), boxes = 4, density = 0.1, flip = 0.01)
#' fit <- getf(planted$tensor)
#' fit
#' box_quality(fit, planted$truth)
#'
#' getf(nyc_routes, transform = fuzzy_threshold(0.5), max_boxes = 5)
#' @export
getf <- function(
  x,
  ...,
  max_boxes = 20,
  tolerance = 0.6,
  cover = NULL,
  exhaustive = FALSE,
  refine = TRUE,
  threads = getOption("boxclust.threads", 2)
) {
  settings <- list(
    max_boxes = check_count(max_boxes, 0),
    tolerance = check_number(tolerance, 0, 1),
    cover = if (!is.null(cover)) check_number(cover, 0, 1),
    exhaustive = check_flag(exhaustive),
    refine = check_flag(refine),
    baseline = "mean"
  )
  settings <- Filter(Negate(is.null), settings)
  tensor <- tensor_argument(x, ..., .threads = threads)
  fit <- fit_getf(tensor, settings, threads)
  suggest_undirected(tensor)
  fit
}

check_boolean <- function(tensor, method) {
  if (!is.raw(tensor$values)) {
    describe_tensor(tensor)
    first <- match(TRUE, tensor$values > 0 & tensor$values < 1)
    fail(
      paste0(
        method,
        " needs 0 or 1 in every cell, and ",
        describe_cell(tensor, first),
        " is ",
        format(tensor$values[first]),
        "."
      ),
      "Round the values with `transform = fuzzy_threshold(0.5)`, or use `boxclust()`."
    )
  }
}

fit_getf <- function(tensor, settings, threads) {
  check_boolean(tensor, "GETF")
  if (settings$exhaustive) {
    check_limit(
      length(tensor$dim),
      "exhaustive_modes",
      "`exhaustive = TRUE` was asked for %s modes",
      "Use `exhaustive = FALSE`."
    )
  }
  result <- engine(cpp_getf, tensor, settings, threads = threads)
  new_summary(result, tensor, "getf", settings, result["error"])
}
