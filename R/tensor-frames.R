frame_cells <- function(x, options) {
  if (nrow(x) == 0) {
    fail(
      "The data has no rows, so there is nothing to summarize.",
      "Check the step that filtered or read it."
    )
  }
  if (!is.null(options$formula)) {
    terms <- formula_terms(options$formula, names(x))
    return(long_cells(formula_columns(terms, x, environment(options$formula)), options))
  }
  columns <- as.list(x)
  any_numbers <- !is.null(options$transform)
  if (is_wide(columns, any_numbers)) {
    wide_cells(columns, row.names(x), any_numbers)
  } else {
    long_cells(guess_columns(columns, any_numbers), options)
  }
}

is_value_column <- function(x, any_numbers) {
  if (!is.numeric(x) || NCOL(x) != 1) {
    return(is.logical(x) && NCOL(x) == 1)
  }
  any_numbers || suppressWarnings(min(x, na.rm = TRUE) >= 0 && max(x, na.rm = TRUE) <= 1)
}

# Numbers outside [0, 1] could be labels, so `transform` alone makes no table of them wide.
is_wide <- function(columns, any_numbers) {
  if (length(columns) < 2) {
    return(FALSE)
  }
  for (column in columns[-1]) {
    if (!is_value_column(column, any_numbers)) return(FALSE)
  }
  is_value_column(columns[[1]], FALSE) &&
    all(vapply(columns, is_value_column, NA, FALSE)) ||
    (length(columns) > 2 && has_row_labels(columns, any_numbers))
}

has_row_labels <- function(columns, any_numbers) {
  first <- columns[[1]]
  if (is_value_column(first, FALSE) || anyDuplicated(first)) {
    return(FALSE)
  }
  !is.numeric(first) || !any_numbers || all(vapply(columns[-1], is_value_column, NA, FALSE))
}

wide_cells <- function(columns, row_names, any_numbers) {
  dimnames <- list(row_names, NULL)
  order <- seq_along(row_names)
  if (has_row_labels(columns, any_numbers)) {
    rows <- index_column(
      if (is.factor(columns[[1]])) droplevels(columns[[1]]) else columns[[1]],
      names(columns)[1]
    )
    dimnames <- stats::setNames(list(rows$labels, NULL), c(names(columns)[1], ""))
    order <- order(rows$codes)
    columns <- columns[-1]
  }
  dimnames[2] <- list(names(columns))
  values <- unlist(lapply(columns, function(column) as.double(column)[order]), use.names = FALSE)
  if (length(dimnames[[1]]) != length(order)) {
    fail("Two rows of the wide table have the same label.", "Make the first column distinct.")
  }
  new_cells(complete_dimnames(dimnames, c(length(order), length(columns))), values)
}

as_term <- function(name) {
  ifelse(make.names(name) == name, name, quote_code(name))
}

guess_columns <- function(columns, any_numbers) {
  if (length(columns) == 0) {
    check_dim(integer())
  }
  last <- length(columns)
  if (is_value_column(columns[[last]], any_numbers)) {
    return(list(modes = columns[-last], value = columns[[last]], value_name = names(columns)[last]))
  }
  if (is.numeric(columns[[last]]) && last > 1) {
    terms <- as_term(names(columns))
    range <- range(columns[[last]], na.rm = TRUE)
    fail(
      paste0(
        "The last column, `",
        names(columns)[last],
        "`, ranges from ",
        format(range[1]),
        " to ",
        format(range[2]),
        ", outside [0, 1], so it is unclear what it is."
      ),
      paste0("If it is a mode, use the formula `~ ", paste(terms, collapse = " + "), "`."),
      paste0(
        "If it is the value, use `",
        terms[last],
        " ~ ",
        paste(terms[-last], collapse = " + "),
        "` with a `transform`, such as `fuzzy_linear()`."
      )
    )
  }
  list(modes = columns)
}

long_cells <- function(columns, options) {
  check_dim(rep(1, length(columns$modes)))
  names <- mode_names(names(columns$modes), length(columns$modes))
  modes <- Map(index_column, columns$modes, names)
  values <- if (is.null(columns$value)) {
    rep(1, length(modes[[1]]$codes))
  } else {
    check_values(columns$value, paste0("The value, `", columns$value_name, "`,"))
  }
  cells <- new_cells(
    stats::setNames(lapply(modes, `[[`, "labels"), names),
    values,
    unname(lapply(modes, `[[`, "codes")),
    options$absent,
    terms = columns$terms
  )
  cells$sorted <- !vapply(columns$modes, is.factor, NA)
  cells
}
