# A dbplyr table is grouped where it lives, and one row for each group comes to R.
database_cells <- function(x, options) {
  check_installed("dbplyr", "Reading a table in a database")
  if (is.null(options$formula)) {
    fail(
      "A table in a database needs a `formula`, such as `~ a + b`.",
      "Give one, or bring the whole table to R with `collect()`."
    )
  }
  x <- dplyr::ungroup(x)
  env <- environment(options$formula) %||% globalenv()
  terms <- formula_terms(options$formula, colnames(x))
  check_dim(rep(1, length(terms$modes)))
  keys <- paste0(".mode", seq_along(terms$modes))
  wanted <- stats::setNames(lapply(terms$modes, without_factor), keys)
  wanted$.value <- terms$response
  wanted$.exposure <- exposure_term(terms$offset)
  trial <- try_terms(x, wanted, env)
  columns <- formula_columns(terms, trial$rows, env)
  if (!is.null(terms$response)) {
    check_values(columns$value, paste0("The value, `", columns$value_name, "`,"))
    # Some databases cast a logical only to an integer.
    if (is.logical(columns$value) && !all(is.na(columns$value))) {
      wanted$.value <- call("as.integer", wanted$.value)
    }
  }
  aggregate <- options$aggregate %||% if (is.null(terms$response) || !is.null(terms$offset)) "sum"
  groups <- fetch_groups(x, wanted, keys, aggregate, env)
  columns$modes <- Map(restore_mode, terms$modes, groups[keys], trial$values[keys], list(env))
  columns[c("value", "exposure")] <- list(groups$.value, groups$.exposure)
  cells <- long_cells(columns, options)
  # Groups may still share a cell, as the two directions of an edge do.
  if (identical(aggregate, "count")) {
    cells$precounted <- TRUE
  } else if (identical(aggregate, "mean")) {
    cells$values <- pool_means(cells, groups$.observed, options$undirected)
  }
  cells
}

ask_database <- function(query, what) {
  explain_failure(
    as.data.frame(dplyr::collect(query)),
    paste0("The database could not ", what, "."),
    "Check the formula's columns, and compute other terms first with `mutate()`."
  )
}

# A database has no factors, so it groups by what the factor is made from.
without_factor <- function(term) {
  if (rlang::is_call(term, "I", 1) && is_factor_call(term[[2]])) {
    term <- term[[2]]
  }
  if (is_factor_call(term)) term[[2]] else term
}

is_factor_call <- function(term) {
  rlang::is_call(term, c("factor", "ordered", "as.factor", "as.ordered")) &&
    length(term) > 1 &&
    rlang::names2(as.list(term))[2] %in% c("", "x")
}

# exp(offset), without taking the logarithm of 0, which SQL does not allow.
exposure_term <- function(offset) {
  if (rlang::is_call(offset, "+", 2)) {
    call("*", call("as.double", exposure_term(offset[[2]])), exposure_term(offset[[3]]))
  } else if (rlang::is_call(offset, "log", 1)) {
    offset[[2]]
  } else if (!is.null(offset)) {
    call("exp", offset)
  }
}

# SQL divides integers without a remainder and rounds towards zero. This spells out what R means.
portable_term <- function(term) {
  if (!is.call(term)) {
    return(term)
  }
  term[-1] <- lapply(as.list(term)[-1], portable_term)
  if (rlang::is_call(term, "I", 1)) {
    return(call("(", term[[2]]))
  }
  if (!rlang::is_call(term, c("/", "%/%", "%%"), 2)) {
    return(term)
  }
  ratio <- bquote(as.double(.(term[[2]])) / .(term[[3]]))
  switch(
    rlang::call_name(term),
    "/" = ratio,
    "%/%" = bquote(floor(.(ratio))),
    "%%" = bquote((.(term[[2]]) - .(term[[3]]) * floor(.(ratio))))
  )
}

compute_terms <- function(x, terms, env) {
  dplyr::transmute(x, !!!lapply(lapply(terms, portable_term), rlang::new_quosure, env))
}

# The first `rows`, and the `values` that R gives the terms there. A function may mean something
# else in SQL, so the database must give the same.
try_terms <- function(x, terms, env) {
  read <- intersect(colnames(x), unlist(lapply(terms, all.vars)))
  both <- c(rlang::syms(stats::setNames(nm = read)), terms)
  first <- ask_database(compute_terms(utils::head(x, 100), both, env), "compute the terms")
  check_has_rows(first)
  values <- lapply(terms, evaluate_term, first[read], env, nrow(first))
  for (key in names(Filter(is.call, terms))) {
    if (!same_values(values[[key]], first[[key]])) {
      fail(
        paste0("The database and R disagree on the term `", term_name(terms[[key]]), "`."),
        "Compute it first with `mutate()`, and name that column in the formula."
      )
    }
  }
  list(rows = first[read], values = values)
}

same_values <- function(ours, theirs) {
  if (is.numeric(ours) || is.logical(ours)) {
    isTRUE(all.equal(as.double(ours), suppressWarnings(as.double(theirs)), tolerance = 1e-12))
  } else {
    identical(as_labels(ours), as_labels(theirs))
  }
}

# A row for each group, with the `keys`, `.value`, the number `.observed`, and any `.exposure`.
fetch_groups <- function(x, terms, keys, aggregate, env) {
  terms$.value <- call("as.double", terms$.value %||% 1)
  total <- function(term) bquote(sum(as.double(.(term)), na.rm = TRUE))
  extreme <- function(name) call(name, quote(.value), na.rm = TRUE)
  figures <- list(.rows = total(1), .observed = total(quote(ifelse(is.na(.value), 0, 1))))
  figures$.merged <- switch(
    aggregate %||% "min",
    count = figures$.observed,
    min = extreme("min"),
    max = extreme("max"),
    total(quote(.value))
  )
  figures$.greatest <- if (is.null(aggregate)) extreme("max")
  if (!is.null(terms$.exposure)) {
    figures$.exposed <- total(quote(ifelse(is.na(.value), 0, .exposure)))
    figures$.wrong <- total(quote(ifelse(is.na(.exposure) | .exposure < 0, 1, 0)))
  }
  groups <- compute_terms(x, terms, env) |>
    dplyr::group_by(!!!rlang::syms(keys)) |>
    dplyr::summarise(!!!figures, .groups = "drop") |>
    ask_database("group the rows")
  groups$.value <- replace(as.double(groups$.merged), groups$.observed == 0, NA)
  groups$.exposure <- groups$.exposed
  if (any(groups$.wrong > 0) || !all(is.finite(groups$.exposure))) {
    fail(
      "The offset of some rows gives no exposure.",
      "Write it as `offset(log(x))`, where `x` is a finite number from 0 up."
    )
  }
  if (is.null(aggregate)) list_disagreements(groups) else groups
}

# Without `aggregate`, a group whose rows differ is listed with each of its extremes, so that it is
# treated as the rows of a data frame are.
list_disagreements <- function(groups) {
  higher <- groups[which(groups$.greatest > groups$.value), ]
  higher$.value <- higher$.greatest
  missing <- groups[groups$.observed > 0 & groups$.observed < groups$.rows, ]
  missing$.value <- rep(NA_real_, nrow(missing))
  rbind(groups, higher, missing)
}

# The groups' labels in the type that R gives the term, of which `example` has some values.
restore_mode <- function(term, labels, example, env) {
  inner <- without_factor(term)
  if (is.call(inner) && is.logical(example) && !all(is.na(example))) {
    labels <- as.logical(labels)
  } else if (is.factor(example) && all(labels %in% levels(example))) {
    labels <- factor(labels, levels(example), ordered = is.ordered(example))
  }
  if (!identical(inner, term)) {
    outer <- if (is_factor_call(term)) term else term[[2]]
    outer[[2]] <- quote(.labels)
    labels <- evaluate_term(outer, list(.labels = labels), env, length(labels))
  }
  if (anyNA(labels)) {
    fail(
      paste0("Column `", term_name(term), "` has a missing label."),
      "Drop such rows with `filter()`, or give them a label such as \"unknown\"."
    )
  }
  labels
}

# From the sum of each group, the mean of the cell that it is part of.
pool_means <- function(cells, observed, undirected) {
  pair <- if (!is.null(undirected)) check_modes(undirected, names(cells$dimnames), 2)
  cell <- number_cells(Map(take, cells$dimnames, cells$index), pair)
  means <- aggregate_groups(cells$values, cell, "sum") / aggregate_groups(observed, cell, "sum")
  replace(means[cell], observed == 0, NA)
}
