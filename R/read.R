#' Read a tensor from a file
#'
#' Reads CSV, TSV and their kin, plain or compressed with gzip, bzip2 or xz, by the rules that
#' [as_fuzzy_tensor()] has for a data frame. It also reads the text format of the nclusterbox
#' program, which [write_tensor()] describes.
#'
#' Labels are kept as typed, but for spaces around an unquoted one: `007` is not `7`, and `NA` is a
#' label. A value may be a number or `TRUE` or `FALSE` in any case; if it is empty or `NA`, the cell
#' is unobserved. A column inside a computed term is first converted to numbers, dates or times if
#' it can be. `formula` may spell a column's name in another case.
#'
#' The separator, the decimal mark and the header are detected. A byte order mark, any line ending,
#' empty rows and columns, and a title above the header do no harm. Where a file is ambiguous, or a
#' row has the wrong number of fields, the error says so: no row is dropped in silence.
#'
#' @param file A string: the path of the file.
#' @param formula A formula or `NULL`, as in [as_fuzzy_tensor()]. Without a header, the columns are
#'   `V1`, `V2` and so on.
#' @param ... The other arguments of [as_fuzzy_tensor()], and these:
#'
#'   * `sep`, a string: what parts the fields. Detected for a table, and a space otherwise.
#'   * `encoding`, a string, such as `"windows-1252"` or `"UTF-16"`. The default is `"UTF-8"`.
#'   * For a table: `header`, a logical; `dec`, `"."` or `","`; `skip`, the number of lines above
#'     the table; `quote`, a string, `""` to take quotes as part of the labels.
#'   * For `format = "nclusterbox"`: `boolean`, a logical, `TRUE` if lines have no value; and
#'     `element_sep`, a string, a comma by default.
#' @param format A string: `"table"` or `"nclusterbox"`.
#' @inheritParams nclusterbox
#' @return A `fuzzy_tensor`.
#' @examples
#' file <- tempfile(fileext = ".csv")
#' write.csv2(nyc_routes, file, row.names = FALSE)
#' read_tensor(file)
#' read_tensor(file, service ~ carrier + dest, aggregate = "max")
#' @export
read_tensor <- function(
  file,
  formula = NULL,
  ...,
  format = "table",
  threads = getOption("boxclust.threads", 2)
) {
  is_table <- check_choice(format, c("table", "nclusterbox")) == "table"
  own <- c(
    "sep",
    "encoding",
    if (is_table) c("header", "dec", "skip", "quote") else c("boolean", "element_sep")
  )
  check_dots(..., .allowed = c(tensor_arguments, own))
  given <- list(...)
  if (length(setdiff(names(given), "")) != length(given)) {
    fail("The arguments after `formula` must each be named, once.")
  }
  for_reader <- names(given) %in% own
  options <- do.call(tensor_options, c(list(formula), given[!for_reader]), quote = TRUE)
  file <- existing_file(file)
  cells <- if (is_table) {
    read_table_cells(file, options, given[for_reader], usable_threads(threads))
  } else {
    do.call(read_program_cells, c(list(file, options), given[for_reader]), quote = TRUE)
  }
  native(finish_tensor(cells, options, threads))
}

read_table_cells <- function(file, options, given, threads) {
  if (is_compressed(file) || !identical(given$encoding %||% "UTF-8", "UTF-8")) {
    bytes <- read_bytes(file, given$encoding %||% "UTF-8")
    file <- tempfile()
    on.exit(unlink(file))
    strictly(writeBin(bytes, file), "Could not unpack the file into the temporary folder.")
    rm(bytes)
  }
  table <- inspect_table(file, given, all.vars(options$formula))
  table$threads <- threads
  if (is.null(options$formula)) {
    guessed_file_cells(table, options)
  } else {
    formula_file_cells(table, options)
  }
}

formula_file_cells <- function(table, options) {
  wanted <- setdiff(all.vars(options$formula), table$names)
  spelt_otherwise <- match(tolower(table$names), tolower(wanted))
  table$names <- ifelse(is.na(spelt_otherwise), table$names, wanted[spelt_otherwise])
  terms <- formula_terms(options$formula, table$names[!table$row_names])
  computed <- unlist(lapply(c(terms$response, Filter(is.call, terms$modes)), all.vars))
  bare <- names(Filter(is.name, terms$modes))
  is_value <- table$names %in% computed & !table$names %in% bare
  raw <- read_columns(table, typed = is_value)
  data <- raw$columns
  for (column in which(table$names %in% computed)) {
    must <- identical(as.name(table$names[column]), terms$response)
    data[[column]] <- file_values(raw, column, must) %||% file_times(data[[column]])
  }
  for (column in which(table$names %in% bare & !table$names %in% computed)) {
    data[[column]] <- file_labels(raw, column)
  }
  columns <- formula_columns(terms, data, environment(options$formula), raw$rows)
  for (name in intersect(bare, computed)) {
    columns$modes[[name]] <- file_labels(raw, match(name, table$names))
  }
  long_cells(columns, options)
}

guessed_file_cells <- function(table, options) {
  any_numbers <- !is.null(options$transform)
  wide <- if (looks_wide(table, any_numbers)) wide_file_cells(table, any_numbers)
  wide %||% long_file_cells(table, options, any_numbers)
}

# A few wrong cells must not turn the columns of a wide table into modes.
looks_wide <- function(table, any_numbers) {
  first <- table$sample[[1]]
  if (anyDuplicated(first) && !all(is_value_text(unique(first)))) {
    return(FALSE)
  }
  mostly_values <- vapply(
    table$sample,
    function(text) {
      numbers <- suppressWarnings(as.numeric(chartr(",", ".", text)))
      mean(is_value_text(text) & (any_numbers | is.na(numbers) | (numbers >= 0 & numbers <= 1))) >
        0.6
    },
    NA
  )
  length(mostly_values) > 1 && all(mostly_values[-1]) && (mostly_values[1] || !anyDuplicated(first))
}

# NULL if the whole table turns out to be long.
wide_file_cells <- function(table, any_numbers) {
  count <- length(table$names)
  raw <- read_columns(table, typed = seq_len(count) > 1)
  first <- if (!table$row_names[1]) file_values(raw, 1, must = FALSE)
  if (!is_value_column(first, FALSE)) {
    first <- unnumber(file_labels(raw, 1))
    if (count < 3 || anyDuplicated(first)) return(NULL)
  }
  columns <- c(list(first), lapply(2:count, function(column) file_values(raw, column, must = TRUE)))
  names(columns) <- table$names
  whole <- function(x) !is_value_column(x, any_numbers) && all(is.finite(x) & x == trunc(x))
  if (
    !is_wide(columns, any_numbers) &&
      (!is.character(first) || any(vapply(columns[-c(1, count)], whole, NA)))
  ) {
    return(NULL)
  }
  wide_cells(columns, as.character(seq_len(raw$rows)), any_numbers)
}

long_file_cells <- function(table, options, any_numbers) {
  count <- length(table$names)
  # A column with some numbers is a column of values with some mistakes.
  numeric <- mean(is_value_text(table$sample[[count]])) >= 0.5
  has_fractions <- function(text) all(is_value_text(text)) && any(grepl("^0?[.,][0-9]*[1-9]", text))
  fractions <- if (!numeric) vapply(table$sample, has_fractions, NA)
  if (any(fractions)) {
    value <- as_term(table$names[fractions][1])
    fail(
      paste0(
        "Column `",
        table$names[fractions][1],
        "` looks like the values, but it is not the last."
      ),
      paste0("Say what the columns are with a formula, such as `", value, " ~ .` or `~ .`.")
    )
  }
  raw <- read_columns(table, typed = seq_len(count) == count & numeric)
  columns <- lapply(
    stats::setNames(seq_len(count), table$names)[!table$row_names],
    function(column) {
      if (column == count && numeric) {
        file_values(raw, column, must = TRUE)
      } else {
        file_labels(raw, column)
      }
    }
  )
  long_cells(guess_columns(columns, any_numbers), options)
}
