#' Summaries: ranked lists of boxes
#'
#' Every fitting function returns a `box_summary`. It behaves as a list of boxes, in order of
#' selection, so that its first few are a good shorter summary. `fit[[i]]` is a list of labels named
#' by mode, and `length()`, `head()` and `lapply()` work as on any list. `fit[i]` is a summary
#' again, fitted with those boxes alone. `c()` pools the boxes of several summaries.
#' The boxes of an undirected summary stay undirected through `c()` and `as.list()`.
#'
#' The *loss* is the residual sum of squares (RSS) in the fuzzy family, and the deviance in the
#' other families of [boxclust()]. There the margins are refitted for each number of boxes, though
#' before the last only roughly. `fit[1:k]` refits them in full.
#'
#' A summary is plain R data that holds its tensor, so [saveRDS()] keeps it whole.
#'
#' @param x,object A `box_summary`.
#' @param i A numeric or logical vector: the boxes to keep.
#' @param n A whole number or `Inf`: the most boxes to print.
#' @param names `NULL`, the data frame from [box_annotate()], or a character vector with a name for
#'   each box.
#' @param row.names,optional Ignored, whatever their type.
#' @param ... Unused.
#' @return `as.data.frame()` and `tidy()` give a row a box:
#'
#'   | Column | Meaning |
#'   | --- | --- |
#'   | `box` | Its rank |
#'   | `size_<mode>` | Its number of elements in each mode |
#'   | `area` | Its number of observed cells |
#'   | `density` | Their mean, which the likelihood families print as `observed` |
#'   | `expected` | Their mean under the baseline |
#'   | `excess` | `density` less `expected`, which is negative for a box that is down |
#'   | `effect` | Their ratio for counts, 0/1 or binomial data and a log scale; else `excess` |
#'   | `gain` | The fall in loss that it adds to the boxes before it |
#'   | `rss` or `deviance` | The loss up to it |
#'   | `explained` | The share of the loss with no box that is gone |
#'   | `p_value` | From [boxclust()]: see there |
#'   | `false_ones` | From [box_factorize()]: the zeros that the boxes up to it cover |
#'   | `false_zeros` | From [box_factorize()]: the ones that they leave out |
#'   | `error` | From that and [getf()]: the share of cells that the boxes up to it get wrong |
#'
#'   On a log scale, the ratio is that of geometric means, and `expected` is `density` over it. A
#'   ratio to a baseline of 0 is `NA`.
#'
#'   `summary()` gives a list with that table as `boxes`, and `method`, `settings`, `family`,
#'   `model` (in words), `stop`, `elbow` (`NA` if there is none), `null_rss` or `null_deviance`,
#'   and `data`, the summary of the tensor.
#' @seealso [box_members()], [plot.box_summary()], [predict.box_summary()], [box_jaccard()].
#' @examples
#' set.seed(1)
#' fit <- nclusterbox(nyc_routes)
#' summary(fit)
#' fit[[2]]
#' as.data.frame(fit[1:3])
#' @name box_summary
NULL

summary_format <- 2L

# `result` comes from the engine; `extra` has more columns for the table. `settings` are as they
# were asked for, and `family` and `baseline` as they were settled. `rss` is the loss in any family.
new_summary <- function(result, tensor, method, settings, extra = list()) {
  parts <- list(
    format = summary_format,
    boxes = result$boxes,
    tensor = tensor,
    method = method,
    settings = settings,
    family = result[["family"]] %||% "fuzzy",
    baseline = result[["baseline"]] %||% settings$baseline,
    model = result[["model"]],
    stop = result$stop,
    candidates = result$candidates,
    null_rss = result$rss[1],
    figures = c(result[c("area", "density", "excess")], list(rss = result$rss[-1]), extra)
  )
  parts$figures$effect <- result[["effect"]]
  structure(result$boxes, parts = parts, class = "box_summary")
}

# Everything that a summary holds, once it is known to be whole.
summary_parts <- function(x, arg = "x") {
  check_given(x, arg)
  if (!inherits(x, "box_summary")) {
    refuse_argument(
      arg,
      "a summary, as from `boxclust()`",
      x,
      "To make one of your own boxes, use `box_fit()`."
    )
  }
  parts <- migrate_summary(attr(x, "parts", exact = TRUE))
  sound <- is.list(x) &&
    is.list(parts) &&
    check_format(parts[["format"]], summary_format, "summary") &&
    identical(bare_vector(x), parts[["boxes"]]) &&
    has_sound_figures(parts) &&
    has_sound_settings(parts) &&
    has_sound_model(parts)
  if (!sound) {
    fail(
      "The summary is damaged, or its boxes were edited.",
      "To measure edited boxes, use `box_fit(tensor, lapply(summary, identity))`."
    )
  }
  parts$tensor <- check_tensor(parts[["tensor"]])
  parts
}

# Format 1 had only the fuzzy family, and no setting that was left to the data.
migrate_summary <- function(parts) {
  if (is.list(parts) && identical(parts[["format"]], 1L) && is.list(parts[["settings"]])) {
    parts[c("format", "family", "baseline", "model")] <-
      list(summary_format, "fuzzy", parts$settings[["baseline"]], NULL)
    if (identical(parts[["method"]], "boxclust")) {
      parts$settings$family <- "fuzzy"
    }
  }
  parts
}

has_sound_figures <- function(parts) {
  figures <- parts[["figures"]]
  is.list(figures) &&
    all(c("area", "density", "excess", "rss") %in% names(figures)) &&
    all(vapply(figures, is.double, NA)) &&
    all(lengths(figures) == length(parts[["boxes"]])) &&
    !anyNA(figures$rss) &&
    is_number(parts[["null_rss"]])
}

has_sound_settings <- function(parts) {
  is.list(parts[["settings"]]) &&
    !is.null(check_family_baseline(parts$settings[["baseline"]])) &&
    isTRUE(parts[["method"]] %in% names(method_titles)) &&
    is_string(parts[["stop"]])
}

# The engine checks the rest of `model` when it reads it.
has_sound_model <- function(parts) {
  baseline <- parts[["baseline"]]
  is_level <- is_number(baseline) || isTRUE(baseline %in% c("mean", "slices", "independence"))
  if (identical(parts[["family"]], "fuzzy")) {
    return(is_level && is.null(parts[["model"]]))
  }
  model <- parts[["model"]]
  isTRUE(parts[["family"]] %in% names(family_titles)) &&
    (is_level || is.list(baseline) && all(vapply(baseline, is.integer, NA))) &&
    is.list(model) &&
    has_sound_effects(model[["effects"]], parts)
}

has_sound_effects <- function(effects, parts) {
  is.double(effects) &&
    length(effects) == length(parts$boxes) &&
    "effect" %in% names(parts$figures) &&
    identical(parts$model[["family"]], parts$family) &&
    is_number(parts$model[["size"]])
}

#' @rdname box_summary
#' @export
`[.box_summary` <- function(x, i) {
  parts <- summary_parts(x)
  picked <- pick_boxes(i, length(x))
  if (identical(picked, seq_along(x))) {
    return(x)
  }
  boxes <- index_boxes(parts$boxes[picked], parts$tensor$dimnames, "x")
  result <- if (parts$method %in% names(boolean_figures)) {
    engine(cpp_fit_boolean, parts$tensor, boxes)
  } else if (parts$family == "fuzzy") {
    engine(cpp_fit, parts$tensor, parts$baseline, boxes)
  } else {
    request <- c(parts[c("family", "baseline")], parts$model["logged"])
    engine(cpp_fit_family, parts$tensor, request, boxes, parts$model$effects[picked])
  }
  result[c("stop", "baseline")] <- list("subset", parts$baseline)
  extra <- result[boolean_figures[[parts$method]]]
  extra$p_value <- parts$figures$p_value[picked]
  new_summary(result, parts$tensor, parts$method, parts$settings, extra)
}

#' @export
as.list.box_summary <- function(x, ...) {
  keep_undirected(bare_vector(x), list(x))
}

#' @export
c.box_summary <- function(...) {
  c.box_list(...)
}

#' @export
unique.box_summary <- function(x, ...) {
  unique.box_list(x, ...)
}

#' @rdname box_summary
#' @export
as.data.frame.box_summary <- function(
  x,
  row.names = NULL, # nolint: object_name_linter.
  optional = FALSE,
  ...
) {
  parts <- summary_parts(x)
  modes <- names(parts$tensor$dimnames)
  sizes <- lapply(seq_along(modes), function(mode) {
    vapply(parts$boxes, function(box) length(box[[mode]]), 0L)
  })
  figures <- parts$figures
  new_data_frame(c(
    list(box = seq_along(x)),
    stats::setNames(sizes, paste0("size_", modes)),
    figures[c("area", "density")],
    list(
      expected = figures$density - figures$excess,
      excess = figures$excess,
      effect = box_effects(parts),
      gain = -diff(c(parts$null_rss, figures$rss))
    ),
    stats::setNames(list(figures$rss), tolower(loss_name(parts$family))),
    list(explained = explained(figures$rss, parts)),
    figures[intersect(c("p_value", boolean_figures$box_factorize), names(figures))]
  ))
}

explained <- function(rss, parts) {
  if (parts$null_rss > 0) 1 - rss / parts$null_rss else 0 * rss
}

#' The bend of the RSS or deviance curve
#'
#' The boxes after the elbow each improve the fit much less than those before it, so it is a good
#' place to stop reading.
#'
#' The bend at a box is its gain over the next box's gain. One hundredth of the greatest gain is
#' added to that divisor, so that small gains in the tail cannot pass for a bend. The greatest bend
#' is the elbow if it is at least 5, or at least 2 and twice a bend beside it.
#'
#' A smooth curve has no elbow. `print()` and `plot()` then say so, and `summary()` and `glance()`
#' give `NA`. `box_elbow()` gives the number of boxes, so that `head()` keeps them all.
#'
#' @param fit A [box_summary].
#' @return An integer: a number of boxes, 0 if there are none.
#' @examples
#' set.seed(1)
#' planted <- box_simulate(c(100, 100), boxes = 3, size = 12, observations = 2)
#' fit <- nclusterbox(planted$tensor)
#' box_elbow(fit)
#' head(fit, box_elbow(fit))
#' @export
box_elbow <- function(fit) {
  elbow <- find_elbow(summary_parts(fit, "fit"))
  if (is.na(elbow)) length(fit) else elbow
}

# The box at the elbow, or `NA` if the curve has none.
find_elbow <- function(parts) {
  gains <- pmax(-diff(c(parts$null_rss, parts$figures$rss)), 0)
  if (length(gains) < 2 || !any(gains > 0)) {
    return(NA_integer_)
  }
  bends <- gains[-length(gains)] / (gains[-1] + max(gains) / 100)
  at <- which.max(bends)
  beside <- bends[intersect(at + c(-1, 1), seq_along(bends))]
  usual <- max(1, if (length(beside) > 0) min(beside))
  if (bends[at] >= min(2 * usual, 5)) at else NA_integer_
}

describe_elbow <- function(elbow, family) {
  if (is.na(elbow)) {
    paste("The", loss_name(family), "curve has no elbow.")
  } else {
    paste0("The elbow is at box ", elbow, ".")
  }
}
