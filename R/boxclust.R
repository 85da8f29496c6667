#' Summarize a tensor with dense boxes
#'
#' Finds a short ranked list of boxes that together fit the tensor closely, and keeps only those
#' that noise cannot explain.
#'
#' @details
#' The model is that of [nclusterbox()], so their residual sums of squares (RSS) compare directly.
#' That method finds each box alone, and often returns near-copies. This one starts from its local
#' maxima and then repeats three moves: it refits each box given the others, grows new boxes from
#' the residuals, and drops the least useful. The boxes are ranked so that each next one lowers the
#' RSS most.
#'
#' The search is random. After [set.seed()], the result is the same for any number of threads.
#'
#' @section What the p-values mean:
#' Cells are grouped by the value that the boxes ranked earlier fit to them and, where the baseline
#' varies by cell, by their baseline. The null hypothesis is that, within each group, the observed
#' values could be shuffled freely. A box's p-value is an upper bound on the chance that *any* box
#' of *any* size would then stand out as much: Chernoff's bound on its sum, times the number of
#' boxes that could have been chosen. It thus pays for the search, and needs no further correction.
#' With a baseline by cell, a box may also pass by Hoeffding's bound, under the null that cells are
#' independent and their means at most the fitted ones; the smaller of the two bounds is doubled.
#'
#' * The bound is conservative. A large p-value does not show that a box is noise.
#' * A small p-value shows that the cells are not exchangeable, not why. Under the default baseline,
#'   elements that are merely busy make a significant box: use `baseline = "independence"` to
#'   discount them. Symmetric data has each value twice: use `undirected`.
#' * It is about the box, not each member. With `alpha` below 1, each member must also lower the RSS
#'   by more than \eqn{2 \sigma^2 \log((d - k) / k)}, with \eqn{k} members among the \eqn{d}
#'   elements of its mode and \eqn{\sigma^2} the mean squared residual.
#' * After the first box, the groups depend on the data, so the bound is approximate.
#'
#' @param max_boxes A whole number: the most boxes to return. `Inf` stands for the limit, 1,000.
#' @param alpha A number above 0 and up to 1: the greatest p-value of a box that is kept. `1` keeps
#'   every box and member that lowers the RSS.
#' @param effort A number from 0.01 to 1,000. The search takes about that many times as long, and
#'   more of it fits a little better.
#' @inheritParams nclusterbox
#' @inheritSection nclusterbox The model
#' @return A [box_summary] whose table has a `p_value` for each box.
#' @examples
#' set.seed(1)
#' fit <- boxclust(nyc_routes)
#' fit
#' fit[[1]]
#'
#' # Noise gives no box
#' boxclust(matrix(runif(2500), 50))
#' @export
boxclust <- function(
  x,
  ...,
  max_boxes = 20,
  alpha = 0.05,
  baseline = "mean",
  effort = 1,
  threads = getOption("boxclust.threads", 2)
) {
  settings <- list(
    max_boxes = check_count(max_boxes, 0),
    alpha = check_number(alpha, 0, 1),
    baseline = check_baseline(baseline),
    effort = check_number(effort, 0.01, 1000)
  )
  if (alpha == 0) {
    refuse_argument("alpha", "above 0", alpha)
  }
  if (is.infinite(max_boxes)) {
    settings$max_boxes <- limits$refined_boxes
  }
  check_limit(
    settings$max_boxes,
    "refined_boxes",
    "`max_boxes` is %s",
    "For longer summaries, use `nclusterbox()`."
  )
  tensor <- check_fuzzy(tensor_argument(x, ..., .fuzzy = FALSE, .threads = threads))
  fit <- fit_boxclust(tensor, settings, threads)
  suggest_undirected(tensor)
  fit
}

fit_boxclust <- function(tensor, settings, threads) {
  result <- engine(
    cpp_boxclust,
    tensor,
    settings$baseline,
    settings$max_boxes,
    settings$alpha,
    settings$effort,
    threads = threads
  )
  new_summary(result, tensor, "boxclust", settings, result["p_value"])
}
