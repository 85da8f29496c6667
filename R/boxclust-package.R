#' @description
#' boxclust turns a large tensor of counts, measurements, or Boolean or fuzzy values into a short
#' ranked list of boxes that stand out.
#'
#' A *tensor* has *modes*, each with labelled *elements*. A *box* is a subset of each mode. Its
#' *area* is its number of observed cells, its *density* their mean, and its *excess* their mean
#' above the *baseline*, which is what a cell is expected to hold outside any box. The *family* says
#' what kind of numbers the cells are. A *summary* is an ordered list of boxes.
#'
#' * Data in: [as_box_tensor()], [read_tensor()], [box_simulate()].
#' * Fitting: [boxclust()], the published [nclusterbox()] and its [steps], and for 0/1 data
#'   [box_factorize()] and [getf()].
#' * Results: [box_summary], [plot()][plot.box_summary], [box_members()],
#'   [predict()][predict.box_summary], [box_jaccard()], [box_stability()],
#'   [box_annotate()], [box_assign()].
#' * Event streams: [dense_alert()], [dense_stream()].
#'
#' Start with `vignette("boxclust")`.
#'
#' @section Options:
#' * `boxclust.threads`: the default number of threads, 2 if unset.
#' * `boxclust.simd`: `FALSE` turns off the AVX2 and AVX-512 code, which changes no result.
#'
#' @section Errors, messages and interrupts:
#' Errors have the class `boxclust_error`, and messages `boxclust_message`. At the console, a call
#' that takes over two seconds shows a progress bar. Any call can be interrupted, though
#' [read_tensor()] may first let `data.table::fread()` finish its pass over a table's numbers.
#' @aliases boxclust-package NULL
#' @keywords internal
#' @useDynLib boxclust, .registration = TRUE
#' @importFrom Rcpp sourceCpp
#' @importFrom RcppParallel RcppParallelLibs
#' @importFrom stats deviance fitted nobs predict residuals
"_PACKAGE"
