#' Read a tensor from a file
#'
#' Reads CSV, TSV and their kin by the rules that [as_box_tensor()] has for a data frame, and the
#' formats in which baskets, sparse tensors and graphs are published. A file may be compressed with
#' gzip, bzip2 or xz, or be the one file of a zip archive. Where it is ambiguous, damaged or has a
#' row with the wrong number of fields, the error says so: no row is dropped in silence.
#'
#' @section Tables:
#' Labels are kept as typed, but for spaces around an unquoted one: `007` is not `7`, and `NA` is a
#' label. A value may be a number or `TRUE` or `FALSE` in any case. If it is empty, `NA`, `NaN` or
#' `#N/A`, the cell is unobserved; anything else, such as `#REF!`, is an error. A column inside a
#' computed term is first converted to numbers, dates or times if it can be. `formula` may spell a
#' column's name in another case.
#'
#' The separator, the decimal mark and the header are detected. A table that is all text needs
#' `header` or a formula, as its first row could be either names or data. A byte order mark, any
#' line ending, empty rows and columns, and a title above the header do no harm. A first column
#' without a heading holds row names.
#'
#' With `layout = "wide"`, the columns of text label the rows: the first alone if it is distinct,
#' and otherwise all of them, joined by spaces. A first column of whole numbers labels them if it is
#' named as an id or a gene, or is distinct and unlike the other columns. `aggregate` merges rows
#' that share a label; without it, repeated labels and headings are made unique.
#'
#' @section Other formats:
#' | `format` | A line holds | The tensor |
#' | --- | --- | --- |
#' | `"baskets"` | The items of a basket, of any length or padded | `basket` by `item`, 0 or 1 |
#' | `"edges"` | `from`, `to`, and perhaps `weight` and `time` | `from` by `to`, with any weight |
#' | `"mtx"` | An entry of a real Matrix Market matrix | That matrix, of its declared size |
#' | `"tns"` | Indices from 1 and a value, as in FROSTT | A mode an index, up to its largest |
#' | `"nclusterbox"` | What [write_tensor()] describes | A mode a field |
#'
#' Edge lists have `#` or `%` comments, as SNAP's and KONECT's do, and take a `formula`. If the
#' third column is not a weight, use `~ from + to`. Baskets have no header. A first line whose
#' words are in no basket below it may be a title, so it needs `skip`, which may be 0.
#'
#' @param file A string: the path of the file.
#' @param formula A formula or `NULL`, as in [as_box_tensor()]. Without a header, the columns of a
#'   table are `V1`, `V2` and so on.
#' @param ... The other arguments of [as_box_tensor()], and these:
#'
#'   * `sep`, a string: what parts the fields. Detected for tables, baskets and edges, and a space
#'     otherwise. A space stands for any run of them.
#'   * `encoding`, a string, such as `"windows-1252"` or `"UTF-16"`. The default is `"UTF-8"`.
#'   * For tables, baskets and edges: `skip`, the number of lines above the data; `comment`, a
#'     string of characters that start a line to leave out, such as `"!"` for a GEO series matrix;
#'     `quote`, a string, `""` to take quotes as part of the labels.
#'   * For tables: `header`, a logical; `dec`, `"."` or `","`.
#'   * For `format = "nclusterbox"`: `boolean`, a logical, `TRUE` if lines have no value; and
#'     `element_sep`, a string, a comma by default.
#' @param format A string: `"table"` or one of the other formats. `NULL` means `"mtx"` or `"tns"`
#'   for a file with that extension, and otherwise `"table"`.
#' @inheritParams nclusterbox
#' @return A `box_tensor`, which is also a `fuzzy_tensor` if its values lie in \[0, 1\].
#' @examples
#' file <- tempfile(fileext = ".csv")
#' write.csv2(nyc_routes, file, row.names = FALSE)
#' read_tensor(file)
#' read_tensor(file, service ~ carrier + dest, aggregate = "max")
#'
#' writeLines(c("bread milk", "bread eggs tea", "milk"), file)
#' read_tensor(file, format = "baskets")
#' @export
read_tensor <- function(
  file,
  formula = NULL,
  ...,
  format = NULL,
  threads = getOption("boxclust.threads", 2)
) {
  extension <- sub("^.*[.](mtx|tns)([.](gz|bz2|xz|zip))?$|.*", "\\1", tolower(check_file(file)))
  format <- format %||% if (nzchar(extension)) extension else "table"
  check_choice(format, names(format_arguments))
  own <- c("sep", "encoding", format_arguments[[format]])
  check_dots(..., .allowed = c(tensor_arguments, own))
  given <- list(...)
  if (length(setdiff(names(given), "")) != length(given)) {
    fail("The arguments after `formula` must each be named, once.")
  }
  shared <- c(list(formula, fuzzy = FALSE), given[!names(given) %in% own])
  options <- do.call(tensor_options, shared, quote = TRUE)
  if (!format %in% c("table", "edges") && !is.null(formula %||% options$layout)) {
    fail("`formula` and `layout` need named columns.", "Drop them, or use `format = \"table\"`.")
  }
  given <- Filter(Negate(is.null), given[names(given) %in% own])
  path <- existing_file(file)
  cells <- native(switch(
    format,
    table = read_table_cells(open_text(path, given, threads), options),
    baskets = read_basket_cells(open_text(path, given, threads, ragged = TRUE), options),
    edges = read_edge_cells(open_text(path, c(given, comment = "#%"), threads), options),
    mtx = read_mtx_cells(open_text(path, c(given, sep = " "), threads), options),
    tns = read_tns_cells(open_text(path, c(given, sep = " ", comment = "#"), threads), options),
    nclusterbox = do.call(read_program_cells, c(list(path, options), given), quote = TRUE)
  ))
  native(finish_tensor(cells, options, threads))
}

format_arguments <- list(
  table = c("skip", "comment", "quote", "header", "dec"),
  baskets = c("skip", "comment", "quote"),
  edges = c("skip", "comment", "quote"),
  mtx = NULL,
  tns = NULL,
  nclusterbox = c("boolean", "element_sep")
)

read_table_cells <- function(source, options) {
  top <- cpp_find_top(source, enc2utf8(all.vars(options$formula)))
  check_utf8(top$names)
  source$skip <- top$skip
  table <- read_table(source, top$names, top$header)
  if (is.null(options$formula)) table_cells(table, options) else formula_file_cells(table, options)
}

formula_file_cells <- function(table, options) {
  wanted <- setdiff(all.vars(options$formula), table$names)
  spelt_otherwise <- match(tolower(table$names), tolower(wanted))
  names <- ifelse(is.na(spelt_otherwise), table$names, wanted[spelt_otherwise])
  terms <- formula_terms(options$formula, names)
  calls <- c(terms$response, terms$offset, Filter(is.call, terms$modes))
  computed <- unlist(lapply(calls, all.vars))
  bare <- names(Filter(is.name, terms$modes))
  data <- lapply(stats::setNames(seq_along(names), names), function(column) {
    if (names[column] %in% computed) {
      must <- identical(as.name(names[column]), terms$response)
      table$values(column, must) %||% parse_times(table$text(column))
    } else if (names[column] %in% bare) {
      table$labels(column)
    }
  })
  columns <- formula_columns(terms, data, environment(options$formula), table$rows)
  for (name in intersect(bare, computed)) columns$modes[[name]] <- table$labels(match(name, names))
  long_cells(columns, options)
}
