check_has_rows <- function(x) {
  if (nrow(x) == 0) {
    fail(
      "The data has no rows, so there is nothing to summarize.",
      "Check the step that filtered or read it."
    )
  }
}

frame_cells <- function(x, options) {
  check_has_rows(x)
  if (!is.null(options$formula)) {
    terms <- formula_terms(options$formula, names(x))
    return(long_cells(formula_columns(terms, x, environment(options$formula)), options))
  }
  columns <- as.list(x)
  numbers <- function(column, must = FALSE) {
    values <- columns[[column]]
    if ((is.numeric(values) || is.logical(values)) && NCOL(values) == 1) {
      check_values(values, paste0("Column `", names(x)[column], "`"))
    }
  }
  table <- list(
    names = names(x),
    rows = nrow(x),
    row_labels = function() factor(row.names(x), row.names(x)),
    has_row_names = are_names(attr(x, "row.names")),
    numbers = numbers,
    labels = function(column, blanks = FALSE) columns[[column]]
  )
  table_cells(table, options)
}

# `columns` has the `modes`, the `value` if there is one, and the `terms` that gave them.
long_cells <- function(columns, options) {
  check_dim(rep(1, length(columns$modes)))
  names <- mode_names(names(columns$modes), length(columns$modes))
  modes <- stats::setNames(Map(index_column, columns$modes, names), names)
  values <- if (is.null(columns[["value"]])) {
    rep(1, length(modes[[1]]$codes))
  } else {
    check_values(columns[["value"]], paste0("The value, `", columns$value_name, "`,"))
  }
  index <- unname(lapply(modes, `[[`, "codes"))
  cells <- new_cells(lapply(modes, `[[`, "labels"), values, index, options$absent)
  cells$terms <- columns$terms
  cells$exposure <- columns[["exposure"]]
  cells$mode_values <- lapply(modes, `[[`, "times")
  computed <- vapply(seq_along(modes), function(mode) is.call(columns$terms$modes[[mode]]), NA)
  cells$ordered <- which(unname(mapply(is_ordered_column, columns$modes, cells$dimnames, computed)))
  cells$sorted <- !vapply(columns$modes, is.factor, NA)
  refuse_totals(cells)
}

total_labels <- local({
  words <- c("Total", "Totals", "Grand Total", "Grand total", "Sum", "All", "Total:")
  c(words, tolower(words), toupper(words))
})

# A spreadsheet's totals would pass for the busiest element, and count every value twice.
refuse_totals <- function(cells) {
  for (mode in which(cells$dim > 2)) {
    for (element in which(cells$dimnames[[mode]] %in% total_labels)) {
      index <- cells$index[[mode]] %||% slice.index(array(NA, cells$dim), mode)
      own <- sum(cells$values[index == element], na.rm = TRUE)
      others <- sum(cells$values[index != element], na.rm = TRUE)
      # Totals are often of values that were rounded only for display.
      if (!has_unit_rows(cells) && own != 0 && isTRUE(abs(others / own - 1) < 0.002)) {
        label <- quote_text(cells$dimnames[[mode]][element])
        fail(
          paste0(label, " in mode `", names(cells$dimnames)[mode], "` is the sum of the others."),
          "Remove that row or column of totals. If it is none, give it another label."
        )
      }
    }
  }
  cells
}

# The column at `value`, if any, holds the values, and those at `modes` the labels.
long_table_cells <- function(table, value, modes, options) {
  names <- mode_names(table$names[modes], length(modes))
  columns <- list(
    modes = stats::setNames(lapply(modes, table$labels), names),
    terms = list(response = NULL, modes = lapply(stats::setNames(nm = names), as.name))
  )
  if (length(value) > 0) {
    columns$value <- table$numbers(value, must = TRUE)
    columns$value_name <- mode_names(table$names, length(table$names))[value]
    columns$terms$response <- as.name(columns$value_name)
  }
  long_cells(columns, options)
}

# The columns at `values` are a matrix, whose rows the others label.
wide_cells <- function(table, values, options) {
  rows <- wide_rows(table, setdiff(seq_along(table$names), values))
  # Rows of one label stay apart, in their own order, unless `aggregate` merges them.
  order <- order(rows$codes)
  merges <- !is.null(options$aggregate) && anyDuplicated(rows$codes)
  if (!merges) {
    rows$dimnames[[1]] <- rows$dimnames[[1]][rows$codes[order]]
  }
  dimnames <- c(rows$dimnames, list(table$names[values]))
  dimnames <- complete_dimnames(dimnames, lengths(dimnames))
  numbers <- lapply(values, function(column) as.double(table$numbers(column, must = TRUE))[order])
  index <- if (merges) {
    list(rep(rows$codes[order], length(values)), rep(seq_along(values), each = table$rows))
  }
  cells <- new_cells(dimnames, unlist(numbers, use.names = FALSE), index)
  cells$ordered <- which(rows$ordered)
  refuse_totals(cells)
}

# Several columns of labels are joined only if the first does not tell the rows apart.
wide_rows <- function(table, labels) {
  index <- function(x, name) index_column(if (is.factor(x)) droplevels(x) else x, name)
  name <- c(table$names[labels], "")[1]
  column <- if (length(labels) > 0) table$labels(labels[1]) else table$row_labels()
  rows <- index(column, name)
  if (length(labels) > 1 && anyDuplicated(rows$codes)) {
    parts <- lapply(labels, function(column) column_text(table, column))
    column <- do.call(paste, parts)
    rows <- index(column, name)
  }
  list(
    dimnames = stats::setNames(list(rows$labels), name),
    codes = rows$codes,
    ordered = is_ordered_column(column, rows$labels)
  )
}

# Row by answer. A question that a row left open leaves all of its answers unobserved.
survey_cells <- function(table, questions) {
  rows <- wide_rows(table, setdiff(seq_along(table$names), questions))
  answers <- lapply(questions, function(column) {
    x <- table$labels(column, blanks = TRUE)
    given <- which(if (is.factor(x)) !is.na(x) else !x %in% c(NA, ""))
    mode <- if (is.factor(x) || length(given) > 0) index_column(x[given], table$names[column])
    open <- setdiff(seq_len(table$rows), given)
    levels <- seq_along(mode$labels)
    check_stored(as.double(length(open)) * length(levels))
    list(
      labels = sprintf("%s=%s", table$names[column], mode$labels),
      row = c(given, rep(open, length(levels))),
      answer = c(mode$codes, rep(levels, each = length(open))),
      value = rep(c(1, NA), c(length(given), length(open) * length(levels)))
    )
  })
  part <- function(name) lapply(answers, `[[`, name)
  before <- cumsum(c(0L, lengths(part("labels"))))[seq_along(answers)]
  dimnames <- list(rows$dimnames[[1]], as.character(unlist(part("labels"))))
  names(dimnames) <- c(sub("^$", "row", names(rows$dimnames)), "answer")
  index <- list(rows$codes[unlist(part("row"))], unlist(Map(`+`, part("answer"), before)))
  new_cells(complete_dimnames(dimnames, lengths(dimnames)), unlist(part("value")), index)
}
