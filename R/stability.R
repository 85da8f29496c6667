#' How often a search finds each box again
#'
#' Fits the summary's tensor again and again with its own method and settings, and gives each box's
#' [recovery][box_recovery()] over those refits: the last column of Table 6 in the NclusterBox
#' paper. A box near 1 is found every time. A low one owes much to the luck of the starts.
#'
#' This measures the search, not sampling error: the data stays the same. So a search that draws
#' nothing, as [getf()] or [nclusterbox()] with no tie among its starts, gives 1 for its own boxes.
#' If `fit` came from all starts, from given starts, or from [box_select()] or [box_fit()], the
#' refits are those of [nclusterbox()] with 1,000 starts or, outside the fuzzy family, of
#' [boxclust()].
#'
#' @param fit A [box_summary].
#' @param times A whole number of refits.
#' @inheritParams nclusterbox
#' @return A number from 0 to 1 for each box.
#' @examples
#' set.seed(1)
#' fit <- nclusterbox(nyc_routes, starts = 50)
#' round(box_stability(fit, times = 10), 2)
#' @export
box_stability <- function(
  fit,
  times = 30,
  future = FALSE,
  threads = getOption("boxclust.threads", 2)
) {
  parts <- summary_parts(fit, "fit")
  times <- check_number(check_count(times), 1, 1e6, "times")
  check_flag(future)
  usable_threads(threads)
  if (length(fit) == 0) {
    return(numeric())
  }
  seeds <- if (parts$method == "getf") 1L else sample.int(.Machine$integer.max, times)
  if (!future) {
    return(Reduce(`+`, recover_in_refits(seeds, fit, RNGkind(), threads)) / length(seeds))
  }
  shares <- map_on_workers(share_out(seeds), recover_in_refits, fit, RNGkind(), threads)
  Reduce(`+`, do.call(c, shares)) / length(seeds)
}

# Each refit has its own seed, so it does not matter where it runs.
recover_in_refits <- function(seeds, fit, generator, threads) {
  progress <- new_progress()
  on.exit(progress$close())
  with_own_seed(lapply(seq_along(seeds), function(i) {
    progress$show("Refitting", i - 1, length(seeds))
    suppressWarnings(set.seed(seeds[i], generator[1], generator[2], generator[3]))
    box_recovery(fit, list(refit(summary_parts(fit), threads)))
  }))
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
