#' How surely each box would be found again
#'
#' Fits random samples of the summary's data with its own method and settings, and gives each box's
#' [recovery][box_recovery()] over those refits. A box near 1 comes back whole every time. One below
#' 0.5 owes much to chance, or is so faint that it only just passed the test.
#'
#' @section Resampling:
#' `"cells"` keeps four fifths of the data. That is little enough for other boxes of noise to take
#' the place of the fit's, unless the tensor is so small that there are few to choose from. The
#' family stays as it was settled, and sparse data stays sparse.
#'
#' * Poisson counts are thinned: each event is kept with chance 0.8.
#' * So are negative binomial counts that are sparse or have an exposure. Each cell draws its chance
#'   from a beta distribution, which keeps the counts negative binomial.
#' * Of other values that are sparse or have an exposure, a fifth of the listed cells become 0, or
#'   unobserved for [getf()] and [box_factorize()].
#' * Otherwise, a fifth of the observed cells become unobserved.
#'
#' `"none"` keeps the data and measures the search alone, as in the last column of Table 6 in the
#' NclusterBox paper. A box of pure noise can then score 1, as does every box of a search that draws
#' nothing, such as [getf()].
#'
#' If `fit` came from all starts, from given starts, or from [box_select()] or [box_fit()], the
#' refits are those of [nclusterbox()] with 1,000 starts or, outside the fuzzy family, of
#' [boxclust()].
#'
#' @param fit A [box_summary].
#' @param times A whole number of refits.
#' @param resample A string: `"cells"` or `"none"`.
#' @inheritParams nclusterbox
#' @return A number from 0 to 1 for each box.
#' @examples
#' set.seed(1)
#' # Two planted boxes, and two of noise
#' planted <- box_simulate(c(80, 60), 2, 15, family = "gaussian", effect = 3)
#' fit <- boxclust(planted$tensor, max_boxes = 4, alpha = 1)
#' round(box_stability(fit, times = 5), 2)
#' @export
box_stability <- function(
  fit,
  times = 30,
  resample = "cells",
  future = FALSE,
  threads = getOption("boxclust.threads", 2)
) {
  parts <- summary_parts(fit, "fit")
  times <- check_number(check_count(times), 1, 1e6, "times")
  sampled <- check_choice(resample, c("cells", "none")) == "cells"
  check_flag(future)
  usable_threads(threads)
  if (length(fit) == 0) {
    return(numeric())
  }
  seeds <- if (parts$method == "getf" && !sampled) 1L else sample.int(.Machine$integer.max, times)
  recovered <- map_seeds(seeds, recover_in_refit, fit, sampled, threads, future = future)
  Reduce(`+`, recovered) / length(seeds)
}

recover_in_refit <- function(fit, sampled, threads) {
  parts <- summary_parts(fit)
  box_recovery(fit, list(refit(if (sampled) resample_parts(parts, threads) else parts, threads)))
}

refit <- function(parts, threads) {
  settings <- parts$settings[names(parts$settings) != "starts"]
  if (is_number(parts$settings$starts) && is.finite(parts$settings$starts)) {
    settings$starts <- parts$settings$starts
  }
  is_boolean <- parts$method %in% names(boolean_figures)
  method <- if (is_boolean || parts$method == "boxclust") parts$method else "nclusterbox"
  if (parts$family != "fuzzy") {
    method <- "boxclust"
  } else if (method != "boxclust") {
    settings$family <- NULL
    settings$baseline <- if (!is_boolean) parts$baseline
  }
  suppressMessages(
    do.call(method, c(list(quote(parts$tensor)), settings, threads = threads)),
    "boxclust_message"
  )
}
