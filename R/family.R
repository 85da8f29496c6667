# The family and the baseline of a model: how they are asked for, and how they are put in words.

family_titles <- c(
  fuzzy = "fuzzy values",
  binomial = "binomial chances",
  poisson = "Poisson counts",
  negbin = "negative binomial counts",
  gaussian = "Gaussian values"
)

check_family <- function(family) {
  check_choice(family, c("auto", names(family_titles)))
}

# A formula loses its environment, which a saved summary would otherwise carry along.
check_family_baseline <- function(baseline) {
  if (rlang::is_formula(baseline, lhs = FALSE)) {
    return(stats::as.formula(call("~", baseline[[2]]), baseenv()))
  }
  if (is_number(baseline) && is.finite(baseline)) {
    return(as.double(baseline))
  }
  named <- c("auto", "mean", "slices", "independence")
  if (!is_string(baseline) || !baseline %in% named) {
    wanted <- c(quote_text(named), "a number", "a one-sided formula such as `~ a * b + c`")
    refuse_argument("baseline", enumerate(wanted, "or"), baseline)
  }
  as.vector(baseline)
}

# The settings as src/glue_boxclust.cpp reads them.
model_request <- function(settings, tensor) {
  check_value_size(tensor)
  baseline <- settings$baseline
  may_be_fuzzy <- settings$family %in% c("auto", "fuzzy") &&
    inherits(tensor, "fuzzy_tensor") &&
    is.null(tensor$exposure)
  if (inherits(baseline, "formula")) {
    settings$baseline <- baseline_terms(baseline, names(tensor$dimnames))
  } else if (is.numeric(baseline) && may_be_fuzzy) {
    check_number(baseline, 0, 1)
  }
  settings
}

# The terms that no other contains, each as the positions of its modes.
baseline_terms <- function(formula, modes) {
  columns <- new_data_frame(stats::setNames(rep(list(logical()), length(modes)), modes))
  expanded <- explain_failure(
    stats::terms(formula, data = columns),
    "`baseline` is not a formula of modes."
  )
  if (!is.null(attr(expanded, "offset"))) {
    fail("`baseline` has an `offset()`.", "Put it in the formula of the data.")
  }
  named <- vapply(as.list(attr(expanded, "variables"))[-1], term_name, "")
  positions <- match(named, modes)
  if (anyNA(positions)) {
    fail(
      paste0("`baseline` has the term `", named[is.na(positions)][1], "`, which is not a mode."),
      paste0("The modes are ", enumerate(quote_code(modes), most = 32), ".")
    )
  }
  terms <- lapply(seq_along(attr(expanded, "term.labels")), function(term) {
    sort(unique(positions[attr(expanded, "factors")[, term] > 0]))
  })
  if (any(lengths(terms) == length(modes))) {
    fail(
      "`baseline` has the interaction of all modes, which fits every cell and leaves no box.",
      "Drop that term, as in `~ a + b` for `~ a * b`."
    )
  }
  is_maximal <- function(term) {
    !any(vapply(terms, function(other) length(other) > length(term) && all(term %in% other), NA))
  }
  terms <- unique(Filter(is_maximal, terms))
  terms[order(vapply(terms, min, 0L))]
}

# A settled baseline as the user would write it.
format_baseline <- function(parts) {
  baseline <- parts$baseline
  if (!is.list(baseline)) {
    return(if (is.numeric(baseline)) format_number(baseline) else baseline)
  }
  modes <- printable(names(parts$tensor$dimnames))
  terms <- vapply(baseline, function(term) paste(modes[term], collapse = " * "), "")
  paste("~", if (length(terms) == 0) "1" else paste(terms, collapse = " + "))
}

describe_baseline <- function(parts) {
  if (identical(parts$baseline, "mean")) "the mean" else format_baseline(parts)
}

describe_size <- function(size) {
  if (size < 1e6) paste0(" (size ", format_number(size), ")") else " (as tight as Poisson)"
}

describe_model <- function(parts) {
  paste0(
    family_titles[[parts$family]],
    if (parts$family == "negbin") describe_size(parts$model$size),
    if (isTRUE(parts$model$logged)) " on a log scale",
    if (!is.null(parts$tensor$exposure)) " with an exposure",
    ", against ",
    if (is.list(parts$baseline)) "the margins ",
    if (identical(parts$baseline, "independence")) {
      "what the margins predict"
    } else {
      describe_baseline(parts)
    }
  )
}

loss_name <- function(family) {
  if (family == "fuzzy") "RSS" else "deviance"
}

effect_name <- function(parts) {
  is_ratio <- switch(
    parts$family,
    fuzzy = is.raw(parts$tensor$values),
    gaussian = isTRUE(parts$model$logged),
    TRUE
  )
  if (is_ratio) "ratio" else "difference"
}

box_effects <- function(parts) {
  figures <- parts$figures
  if (parts$family != "fuzzy") {
    return(figures$effect)
  }
  if (effect_name(parts) == "difference") {
    return(figures$excess)
  }
  expected <- figures$density - figures$excess
  figures$density / replace(expected, which(expected <= 0), NA)
}
