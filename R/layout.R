# The one place that decides whether a data frame or a file without a formula is long or wide.
#
# A `table` has column `names`, a count of `rows`, `has_row_names`, and three functions.
# `row_labels()` gives its row names. `numbers(column)` gives a column's numbers, or NULL if it is
# text; with `must = TRUE`, a stray word among them is an error. `labels(column)` gives what
# index_column() takes; with `blanks = TRUE`, a plain vector in which labels may be missing.
table_cells <- function(table, options) {
  check_dim(rep(1, min(length(table$names), 2)))
  kinds <- vapply(seq_along(table$names), function(column) column_kind(table$numbers(column)), "")
  if (is.null(options$layout) && is_padded(table, kinds)) {
    fail(
      "The rows look like baskets, padded with blanks to one width.",
      "Read such a file with `read_tensor(format = \"baskets\")`, or give a list of baskets.",
      "Otherwise, set `layout` to \"long\" or, for a survey, to \"wide\"."
    )
  }
  if ((options$layout %||% infer_layout(table, kinds, options)) == "long") {
    value <- value_column(table, kinds, options)
    return(long_table_cells(table, value, mode_columns(table, value, options), options))
  }
  values <- wide_values(table, kinds)
  if (length(values) == 0) {
    first <- table$labels(1, blanks = TRUE)
    labelled <- !is.factor(first) && !anyDuplicated(first) && !any(first %in% c(NA, ""))
    return(survey_cells(table, setdiff(seq_along(kinds), if (labelled) 1)))
  }
  if (length(kinds) > 2 * length(values)) {
    fail(
      "The wide table has more columns of labels than of numbers.",
      "Make every question of a survey a factor, or drop the columns that are not needed."
    )
  }
  wide_cells(table, values, options)
}

# A "flag" is 0 or 1, a "share" is within [0, 1], and a "real" is any other fraction.
column_kind <- function(x) {
  if (!is.numeric(x)) {
    return(if (is.null(x)) "text" else "logical")
  }
  is_unit <- function(x) min(x, Inf, na.rm = TRUE) >= -1e-9 && max(x, 0, na.rm = TRUE) <= 1 + 1e-9
  is_whole <- function(x) is.integer(x) || all(x == trunc(x), na.rm = TRUE)
  # The first rows mostly settle it.
  unit <- is_unit(utils::head(x, 2000)) && is_unit(x)
  whole <- is_whole(utils::head(x, 100)) && is_whole(x)
  if (unit) (if (whole) "flag" else "share") else if (whole) "whole" else "real"
}

unit_kinds <- c("logical", "flag", "share")
fraction_kinds <- c("share", "real")

is_value_name <- function(name) {
  tolower(name) %in% c("value", "count", "n", "freq", "weight", "score", "rating")
}

is_id_name <- function(name) {
  grepl("(^|[^a-z])(id|gene)s?$", tolower(name))
}

# Row numbers are no names, even when subsetting or rbind() has turned them into text.
are_names <- function(row_names) {
  is.character(row_names) && !all(grepl("^[0-9.]+$", utils::head(row_names, 1000)))
}

column_text <- function(table, column) {
  as_labels(table$labels(column, blanks = TRUE))
}

# The share of the rows that bring a new label.
novelty <- function(table, column) {
  x <- table$labels(column)
  length(if (inherits(x, "numbered")) x$labels else unique(x)) / table$rows
}

is_distinct <- function(table, column) {
  x <- table$labels(column)
  if (inherits(x, "numbered")) {
    return(length(x$labels) == table$rows)
  }
  !anyDuplicated(utils::head(x, 2000)) && !anyDuplicated(x)
}

# Baskets have blanks only at the ends of rows. Where a blank could be an unobserved value or a
# missing label, they must also share items between their columns.
is_padded <- function(table, kinds) {
  last <- length(kinds)
  if (!(all(kinds == "text") || all(kinds == "whole")) || is_value_name(table$names[last])) {
    return(FALSE)
  }
  ends <- table$numbers(last) %||% table$labels(last, blanks = TRUE)
  if (!anyNA(ends) && !"" %in% (if (is.character(ends)) ends else levels(ends))) {
    return(FALSE)
  }
  text <- lapply(seq_len(last), column_text, table = table)
  blank <- lapply(text, `%in%`, c(NA, ""))
  shared <- any(setdiff(unlist(text[-1]), c(NA, "")) %in% text[[1]])
  trailing <- !any(unlist(blank[-last]) & !unlist(blank[-1]))
  trailing && last > 2 && (shared || kinds[1] == "text" && "" %in% text[[last]])
}

# The columns of a wide table that hold values. Whole numbers in the first column are labels if
# its name says so, or if they are distinct and unlike the other columns.
wide_values <- function(table, kinds) {
  named <- is_id_name(table$names[1])
  unlike <- !"whole" %in% kinds[-1] && !table$has_row_names
  is_id <- kinds[1] == "whole" && length(kinds) > 2 && (named || unlike && is_distinct(table, 1))
  setdiff(which(kinds != "text"), if (is_id) 1)
}

infer_layout <- function(table, kinds, options) {
  last <- length(kinds)
  if (all(kinds %in% unit_kinds)) {
    return("wide")
  }
  could_label <- kinds[1] %in% c("text", "whole") && !table$has_row_names
  is_matrix <- all(last > 2 | table$has_row_names, kinds[-1] != "text", sum(kinds != "text") > 1) &&
    (!could_label || labels_rows(table, kinds))
  layout <- if (all(kinds == "real") || is_matrix) {
    layout_of_matrix(table, kinds, options)
  } else {
    layout_of_records(table, kinds)
  }
  layout %||% refuse_layout(table, kinds)
}

# Beside many columns of numbers, a few repeats are probes of one gene or the like, and no mode.
labels_rows <- function(table, kinds) {
  is_distinct(table, 1) || length(kinds) > 10 && novelty(table, 1) > 0.5
}

# For numbers throughout, after at most one column of distinct labels. NULL if it is unclear.
layout_of_matrix <- function(table, kinds, options) {
  last <- length(kinds)
  labelled <- kinds[1] == "text" || table$has_row_names
  inner <- setdiff(seq_len(last - 1), if (kinds[1] %in% c("text", "whole")) 1)
  could_be_modes <- all(kinds[inner] %in% c("flag", "whole")) &&
    !any(vapply(inner, function(column) anyNA(table$numbers(column)), NA))
  # A heading that is repeated, as `N` for normal samples, names no lone column of values.
  named <- is_value_name(table$names[last]) && !table$names[last] %in% table$names[-last]
  ends_as_long <- named | could_be_modes & kinds[last] %in% fraction_kinds
  if (all(kinds[-1] %in% unit_kinds)) {
    # Indices from 1, as in a short .tns file, are never 0.
    are_indices <- !labelled && all(could_be_modes, unlist(lapply(inner, table$numbers)) == 1)
    if (!any(ends_as_long, are_indices)) "wide"
  } else if (all(could_be_modes, kinds[last] %in% unit_kinds)) {
    only_unit_values <- options$fuzzy & is.null(options$transform)
    if (all(!table$has_row_names, ends_as_long | only_unit_values)) "long"
  } else if (labelled) {
    if (!ends_as_long) "wide"
  } else if (could_be_modes) {
    if (all(named, kinds[1] == "whole")) "long"
  } else if (all(!named, sum(kinds %in% fraction_kinds) > 1)) {
    if (kinds[1] != "whole" || is_id_name(table$names[1])) "wide"
  }
}

# For the other tables, which are long unless several columns look like the values of a matrix
# whose labels are repeated or take more than one column. NULL if it is unclear.
layout_of_records <- function(table, kinds) {
  numbers <- which(kinds != "text")
  end <- max(numbers, 0)
  run <- numbers[numbers > max(which(kinds[seq_len(end)] == "text"), 0)]
  if (length(run) < 2 || is_value_name(table$names[end])) {
    return("long")
  }
  modes <- utils::head(run, -1)
  coded <- all(kinds[modes] == "whole")
  few <- length(modes) <= (if (coded) 3 else 1)
  repeats <- function(column) novelty(table, column) <= 0.5
  # Whole numbers are modes if the values after them are of another kind, or if no value follows.
  is_long <- coded & switch(
    kinds[end],
    whole = all(few, end < length(kinds), identical(numbers, 1:2) || !is_distinct(table, 1)),
    real = few,
    flag = few || repeats(1),
    TRUE
  )
  if (is_long || few && all(vapply(unique(c(1, modes)), repeats, NA))) "long"
}

# Which column of a long table holds the values, if any does.
value_column <- function(table, kinds, options) {
  last <- length(kinds)
  marked <- which(kinds %in% fraction_kinds | kinds != "text" & is_value_name(table$names))
  value <- if (kinds[last] != "text") last else marked
  if (!last %in% marked && !kinds[last] %in% unit_kinds && length(marked) > 0) {
    value <- if (is.null(options$layout)) marked else value
  }
  if (length(value) > 1 || last == 2 && identical(kinds[value], "whole")) {
    fail("It is unclear which column holds the values, if any.", long_readings(table, value[1]))
  }
  if (identical(kinds[value], "whole") && options$fuzzy && is.null(options$transform)) {
    range <- paste(range(table$numbers(value), na.rm = TRUE), collapse = " to ")
    fail(
      paste0("Column `", table$names[value], "` ranges from ", range, ", outside [0, 1]."),
      long_readings(table, value),
      "Such values need a `transform`, such as `fuzzy_linear()`, or `boxclust()`."
    )
  }
  value
}

# Columns after the values may only describe the cells, if those before tell every row apart.
mode_columns <- function(table, value, options) {
  modes <- setdiff(seq_along(table$names), value)
  extra <- modes[modes > max(value, 0)]
  if (!isTRUE(value > 2) || length(extra) == 0 || !is.null(options$layout)) {
    return(modes)
  }
  before <- setdiff(modes, extra)
  named <- enumerate(quote_code(table$names[extra]))
  if (all(grepl("^(note|comment|remark)s?$", tolower(table$names[extra])))) {
    hint("Left out ", named, " as notes. To make a mode of them, give a formula.")
    return(before)
  }
  cells <- data.table::as.data.table(lapply(before, function(column) {
    index_column(table$labels(column), table$names[column])$codes
  }))
  if (data.table::uniqueN(cells) < table$rows) {
    return(modes)
  }
  terms <- column_terms(table)
  fail(
    paste0("It is unclear whether ", named, ", after the values, should be in the tensor."),
    sprintf("To leave it out, use the formula `%s ~ %s`.", terms[value], sum_of(terms[before])),
    sprintf("To make it a mode, use `%s ~ %s`.", terms[value], sum_of(terms[modes]))
  )
}

column_terms <- function(table) {
  ifelse(make.names(table$names) == table$names, table$names, quote_code(table$names))
}

sum_of <- function(terms) {
  if (length(terms) > 8) "." else paste(terms, collapse = " + ")
}

long_readings <- function(table, value) {
  terms <- column_terms(table)
  c(
    paste0("If every column is a mode, use the formula `~ ", sum_of(terms), "`."),
    if (length(terms) > 2) {
      sprintf("If `%s` is the value, use `%1$s ~ %s`.", terms[value], sum_of(terms[-value]))
    }
  )
}

refuse_layout <- function(table, kinds) {
  fractions <- which(kinds %in% fraction_kinds)
  fail(
    "It is unclear whether the table is wide or long.",
    paste0(
      "If it is a matrix of ",
      format_dim(c(table$rows, length(wide_values(table, kinds)))),
      " values, use `layout = \"wide\"`."
    ),
    "If each row is one cell, use `layout = \"long\"` or a formula.",
    long_readings(table, max(if (length(fractions) > 0) fractions else which(kinds != "text")))
  )
}
