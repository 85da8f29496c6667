#' Summarize a tensor with boxes that stand out
#'
#' Finds a short ranked list of boxes whose cells stand out from a baseline, and keeps only those
#' that noise cannot explain. It takes counts, measurements, ratings, and Boolean or fuzzy values as
#' they are. Printing the result tells which family and baseline were used.
#'
#' @section The model:
#' A cell has a baseline \eqn{b}, and a box has one effect \eqn{\beta} for all its cells. A cell in
#' several boxes takes the greatest of their effects, and a cell in none has \eqn{\beta = 0}.
#'
#' | `family` | A cell's mean | Loss |
#' | --- | --- | --- |
#' | `"fuzzy"` | \eqn{b + \beta} | The residual sum of squares (RSS), as in [nclusterbox()] |
#' | `"binomial"` | Its odds are \eqn{(e^b - 1) e^\beta} | Deviance |
#' | `"poisson"` | \eqn{b e^\beta} | Deviance |
#' | `"negbin"` | \eqn{b e^\beta}, with variance \eqn{\mu + \mu^2 / size} | Deviance |
#' | `"gaussian"` | \eqn{b + \sigma \beta} | Huber's |
#'
#' Effects are positive, except that a Gaussian box may be up or down: a cell takes the strongest
#' effect of each sign, and adds the two. The Gaussian \eqn{\sigma} is estimated for each element of
#' the mode where variances differ most, such as each gene, and the loss of the standardized
#' residuals is reported as the deviance. It is linear past \eqn{2 \sigma}, or \eqn{4 \sigma} if
#' tails look normal. The negative binomial has one size, estimated by moments
#' and at least 0.5, since strong boxes would otherwise pass for dispersion.
#'
#' `family = "auto"` takes:
#'
#' * `"fuzzy"` for values in \[0, 1\], unless they need margins (see below).
#' * `"binomial"` for Boolean values, and for values that run from 0 to a cap and pile up there,
#'   which are taken as shares of it.
#' * `"poisson"` for a [table] or counted rows.
#' * `"negbin"` for other whole numbers from 0, and for amounts that are mostly zeros.
#' * `"gaussian"` for the rest, and for whole numbers that look like ratings or pile up at a floor.
#'   If none is negative, and they are strongly skewed or their margins multiply, it fits their
#'   logarithms. Asking for `"gaussian"` by name never does.
#'
#' @section The baseline:
#' * `"independence"`: each element has a weight, and \eqn{b} is the product of a cell's weights, or
#'   their sum if Gaussian. An element that is merely busy then makes no box.
#' * A one-sided formula names the margins to discount, as in [loglin()]. With
#'   `~ carrier * dest + hour`, a box must be more than where each carrier flies. `.` stands for all
#'   modes.
#' * `"mean"`, or a number: one value for all cells. `"slices"` is for the fuzzy family. That
#'   family's baselines are those of [nclusterbox()], and are fixed before the search.
#' * `"auto"` is `"independence"`, except on values in \[0, 1\], where one block among zeros is
#'   nothing but its margins and is still wanted. There the fuzzy family is fitted against the mean,
#'   and each box is tested again, against margins that vary only as much as they do outside the
#'   boxes. Boxes that fail are dropped. If they made half of the gain or more, another family
#'   is fitted against independence instead. With `alpha = 1` there is no second test.
#'
#' Except in the fuzzy family, weights are fitted jointly with the boxes, and are shrunk towards
#' their mode's mean by empirical Bayes. For counts, `offset(log(x))` in the data's formula
#' multiplies each cell's baseline by its exposure `x`.
#'
#' @section The search:
#' It repeats three moves: it refits each box given the others, one mode at a time, grows new boxes
#' from the residuals, and drops the least useful. The boxes are ranked so that each next one lowers
#' the loss most. With `alpha` below 1, each member must lower the loss by more than
#' \eqn{2 \phi \log((d - k) / k)}, with \eqn{k} members among the \eqn{d} elements of its mode.
#' \eqn{\phi} is the mean squared residual in the fuzzy family, and otherwise 1, or 0.8 once a box
#' of counts has passed. Binomial, negative binomial and Gaussian boxes have at least two members in
#' each of the two longest modes, if those have over five elements, so that one element's outliers
#' are no box.
#'
#' Small boxes, such as a ring of ten users among a million, are grown from pairs of elements that
#' share more surprising cells than chance would give them. If the summary is full, up to a quarter
#' of it goes from its faintest boxes to small ones that are far beyond chance. Where up to a tenth
#' of the cells are ones, the default `effort` finds a square within one member of the smallest that
#' the test would accept, and more effort finds none smaller. In denser noise a box must be larger
#' than that, and effort helps a little. Raise it also when printing says that this search was cut
#' short, or when small boxes change with the seed.
#'
#' A tensor with more than about a million stored cells (six million in an array) is first searched
#' in a random part of its elements. Those boxes then take in the other elements, smaller ones are
#' sought beside them, and all are refitted and tested on the whole data. Once a search has done a
#' set amount of work, it goes on only while it finds more boxes. Both limits grow with `effort`.
#'
#' The search is random. After [set.seed()], the result is the same for any number of threads.
#'
#' @section What the p-values mean:
#' A box's p-value is an upper bound on the chance that *any* box of *any* size would stand out as
#' much from the baseline and the boxes ranked earlier: Chernoff's bound, times the number of boxes
#' that could have been chosen. It thus pays for the search, and needs no further correction.
#'
#' * Poisson: the bound is on the likelihood ratio, with margins fitted without the box. The null
#'   hypothesis is that of the chi-square test, so use `"negbin"` if counts are overdispersed.
#' * Binomial, negative binomial and Gaussian: the box must also pass a test that trusts no family.
#'   Cells are grouped by their elements' weights and tails, and the null hypothesis is that their
#'   scores, which are bounded by their ranks, could be shuffled freely within each group. The
#'   p-value is the greater of the two bounds, so it holds if either null does. Negative binomial
#'   counts that are mostly zeros may pass that test in a second way: by Hoeffding's bound on their
#'   number of non-zero cells, if that is over twice what the margins of such cells predict. The
#'   smaller of these two bounds is doubled.
#' * Fuzzy: cells are grouped by their fitted value, and the null hypothesis is that their values
#'   could be shuffled freely within each group. With a baseline by cell, a box may also pass by
#'   Hoeffding's bound, under the null that cells are independent and their means at most the fitted
#'   ones; the smaller of the two bounds is doubled.
#'
#' The bound is conservative, so a large p-value does not show that a box is noise. It is about the
#' box, not each member. It is approximate in that margins, groups and earlier boxes come from the
#' same data. Symmetric data holds each value twice, so there the logarithm of the bound is halved.
#' The test takes the cells as independent, except along an ordered mode: see
#' `vignette("testing")`.
#'
#' @section Time and other ordered modes:
#' Dates, times and ordered factors give ordered modes, and `ordered` names others: see
#' [as_box_tensor()]. Neighbours along such a mode are often alike, so many of them hold less
#' evidence than as many independent cells. A box's evidence is therefore divided by the design
#' effect of its members: the variance of their sum, relative to that of independent cells. It comes
#' from the correlations at lags 1 and 3 of what the margins leave, taken to decay geometrically.
#' Cycles and slow drifts of single series are not allowed for, and may give boxes.
#'
#' A box may hold any elements of an ordered mode, such as all weekends. With `contiguous` it holds
#' one run, and each step of the search takes the exact best run given the other modes. There are
#' far fewer runs than subsets, so a fainter box passes the test.
#'
#' @section For a methods paragraph:
#' Give the package's version, the seed, and the family and baseline that printing names. For
#' example: "We summarized the counts with boxclust 0.2.0. Each cell was modelled as Poisson, with a
#' mean that is the product of a weight for each of its elements and of the greatest effect among
#' the boxes that hold it. Boxes and weights were fitted jointly by local search on the deviance,
#' with a price on each member. Boxes were tested in order of their gain, each against the margins
#' and the boxes before it, by Chernoff's bound multiplied by the number of boxes that could have
#' been chosen. We kept those with p below 0.05, up to 20."
#'
#' @param x Anything that [as_box_tensor()] takes, or a formula, with its data frame as `data`.
#' @param ... Arguments for [as_box_tensor()], such as `absent` or `undirected`.
#' @param max_boxes A whole number: the most boxes to return. `Inf` stands for the limit, 1,000.
#' @param alpha A number above 0 and up to 1: the greatest p-value of a box that is kept. `1` keeps
#'   every box and member that lowers the loss.
#' @param family A string: `"auto"`, `"fuzzy"`, `"binomial"`, `"poisson"`, `"negbin"` or
#'   `"gaussian"`.
#' @param baseline A string (`"auto"`, `"mean"`, `"slices"` or `"independence"`), a number in the
#'   data's units, or a one-sided formula of modes.
#' @param min_size,max_size `NULL`, or whole numbers: the least and the greatest number of members
#'   of a box. One number holds for all modes, or as far as a mode has elements. A named vector
#'   holds for the modes that it names. The search itself keeps within them.
#' @param contiguous `NULL`, or the names (character) or positions (numeric) of modes in which a box
#'   is one unbroken run, such as days. They become ordered, if they were not.
#' @param effort A number from 0.01 to 1,000. The search takes about that many times as long, and
#'   more of it fits a little better. From 4 up, it is shared among `floor(sqrt(effort))` restarts,
#'   and the one that explains most is returned.
#' @param future A logical. If `TRUE`, the restarts are spread over the workers of the current
#'   [future::plan()], each with `threads` threads, and the result stays the same.
#' @inheritParams nclusterbox
#' @return A [box_summary] whose table has a `p_value` for each box.
#' @examples
#' set.seed(1)
#' fit <- boxclust(nyc_routes)
#' fit
#' fit[[1]]
#'
#' # Counts, against independence and against chosen margins
#' boxclust(HairEyeColor)
#' boxclust(Titanic, baseline = ~ Class * Sex * Age + Survived)
#'
#' # Measurements, with boxes that are up and down
#' planted <- box_simulate(c(gene = 200, sample = 60), 2, 15, family = "gaussian", effect = 3)
#' boxclust(planted$tensor)
#'
#' # Routes of at least two carriers, to a few destinations
#' boxclust(nyc_routes, max_boxes = 3, min_size = c(carrier = 2), max_size = c(dest = 5))
#'
#' # Seasons: each box is one run of months
#' boxclust(nyc_routes, ~ dest + month, contiguous = "month", alpha = 1, max_boxes = 3)
#'
#' # Noise gives no box, however uneven its margins
#' boxclust(box_simulate(c(60, 40), boxes = 0, family = "negbin")$tensor)
#' @export
boxclust <- function(
  x,
  ...,
  max_boxes = 20,
  alpha = 0.05,
  family = "auto",
  baseline = "auto",
  min_size = NULL,
  max_size = NULL,
  contiguous = NULL,
  effort = 1,
  future = FALSE,
  threads = getOption("boxclust.threads", 2)
) {
  settings <- list(
    max_boxes = check_count(max_boxes, 0),
    alpha = check_number(alpha, 0, 1),
    family = check_family(family),
    baseline = check_family_baseline(baseline),
    effort = check_number(effort, 0.01, 1000)
  )
  check_flag(future)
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
  tensor <- tensor_argument(x, ..., .fuzzy = FALSE, .threads = threads)
  settings$min_size <- min_size
  settings$max_size <- max_size
  settings$contiguous <- contiguous
  runs <- named_modes(tensor, contiguous, "contiguous")
  tensor <- order_modes(tensor, runs)
  request <- model_request(settings, tensor)
  request$ordered <- tensor[["ordered"]]
  request$mirrored <- is.character(tensor$symmetric)
  request$contiguous <- if (length(runs) > 0) unique(runs)
  request$min_size <- size_limits(min_size, tensor, 1, "min_size")
  request$max_size <- size_limits(max_size, tensor, Inf, "max_size")
  result <- best_of_restarts(tensor, request, future, threads)
  suggest_undirected(tensor)
  new_summary(result, tensor, "boxclust", settings, result["p_value"])
}

# Much effort goes further in several searches than in one, and those can run anywhere.
best_of_restarts <- function(tensor, request, future, threads) {
  restarts <- max(1, floor(sqrt(request$effort)))
  request$effort <- request$effort / restarts
  if (restarts == 1) {
    return(search_once(tensor, request, threads))
  }
  seeds <- sample.int(.Machine$integer.max, restarts)
  results <- map_seeds(seeds, search_once, tensor, request, threads, future = future)
  # Shares of the loss compare only within a family, so the one that most searches chose is kept.
  families <- vapply(results, `[[`, "", "family")
  results <- results[families == families[which.max(tabulate(match(families, families)))]]
  left <- vapply(results, function(result) result$rss[length(result$rss)] / result$rss[1], 0)
  results[[order(left)[1]]]
}

search_once <- function(tensor, request, threads) {
  engine(cpp_boxclust, tensor, request, threads = threads)
}

# A number of members for each mode. `otherwise` is for the modes that `sizes` does not name.
size_limits <- function(sizes, tensor, otherwise, arg) {
  if (is.null(sizes)) {
    return(NULL)
  }
  whole <- is.numeric(sizes) && length(sizes) > 0 && isTRUE(all(sizes >= 1 & sizes == floor(sizes)))
  if (!whole || (length(sizes) > 1 && is.null(names(sizes)))) {
    refuse_argument(arg, "one whole number from 1 up, or such numbers named by mode", sizes)
  }
  modes <- names(tensor$dimnames)
  if (is.null(names(sizes))) {
    return(as.integer(pmin(sizes, tensor$dim)))
  }
  named <- vapply(names(sizes), check_modes, 0L, modes, 1, arg)
  too_many <- match(TRUE, sizes > tensor$dim[named] & arg == "min_size")
  if (!is.na(too_many)) {
    fail(
      paste0("`min_size` asks for more members than mode `", modes[named[too_many]], "` has."),
      paste0("It has ", count_of(tensor$dim[named[too_many]], "element"), ".")
    )
  }
  as.integer(pmin(replace(rep(otherwise, length(modes)), named, sizes), tensor$dim))
}
