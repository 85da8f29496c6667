# A file's bytes and how to split them. Of two arguments with one name, the first holds.
open_text <- function(file, given, threads, ragged = FALSE) {
  given <- c(given, list(encoding = "UTF-8", quote = "\"", comment = ""))
  source <- list(
    skip = check_count(given$skip %||% 0, 0, FALSE, "skip"),
    may_have_title = is.null(given$skip),
    quote = check_choice(given$quote, c("\"", "'", ""), "quote"),
    comment = check_marks(given$comment, "*", "comment", "punctuation, such as \"#\""),
    header = if (!is.null(given$header)) check_flag(given$header, "header"),
    dec = if (!is.null(given$dec)) check_choice(given$dec, c(".", ","), "dec"),
    threads = usable_threads(threads),
    bytes = read_bytes(file, given$encoding)
  )
  if (cpp_has_zero_byte(source$bytes)) refuse_encoding()
  sep <- given$sep %||% cpp_detect_separator(source, ragged)
  c(source, sep = check_marks(sep, "", "sep", "one character, such as \",\" or \"\\t\""))
}

check_marks <- function(x, times, arg, wanted) {
  pattern <- paste0("^[^[:alnum:]\"\r\n.[:^ascii:]]", times, "\\z")
  if (is_string(x) && grepl(pattern, x, perl = TRUE)) x else refuse_argument(arg, wanted, x)
}

refuse_empty <- function() {
  remedy <- "Rows of any length are read with `format = \"baskets\"`."
  fail("The file has no rows of data.", "Check its source, and `header` and `skip`.", remedy)
}

refuse_line <- function(line, problem, ...) {
  fail(paste0("Line ", format(line, scientific = FALSE), " ", problem, "."), ...)
}

# The columns as numbers or as numbered text. fread() parses the numbers: see table.h.
read_columns <- function(source, width, numbers_as_text = FALSE) {
  copy <- tempfile()
  on.exit(unlink(copy))
  # With a semicolon, a point may be a thousands mark, which parse_values() must judge.
  as_text <- numbers_as_text || source$sep == ";" || identical(source$dec, ",")
  threads <- source$threads
  read <- engine(cpp_check_table, source, width, as_text, enc2native(copy), threads = threads)
  if (read$rows == 0) refuse_empty()
  columns <- read$columns
  parsed <- lengths(columns) == 0
  if (any(parsed)) columns[parsed] <- fread_numbers(copy, read$types[parsed], read$rows, threads)
  empty <- read$types == "empty"
  if (any(empty)) columns[empty] <- list(list(codes = rep(1L, read$rows), labels = ""))
  columns <- lapply(columns, function(x) if (is.list(x)) number_text(x) else x)
  line <- function(row) row + (read$run_lines - read$run_rows)[sum(read$run_rows <= row)]
  list(types = read$types, rows = read$rows, line = line, columns = columns)
}

fread_numbers <- function(file, types, rows, threads) {
  problem <- "The file could not be read as a table."
  # A warning is kept for later, as leaving fread() early would make its next call warn.
  complaints <- NULL
  columns <- withCallingHandlers(
    explain_failure(problem = problem, data.table::fread(
      file = file, sep = "\t", dec = ".", header = FALSE, skip = 0, na.strings = "NA",
      colClasses = sub("empty", "integer", types), data.table = FALSE, nThread = threads,
      showProgress = FALSE, verbose = FALSE
    )),
    warning = function(warning) {
      complaints <<- c(complaints, conditionMessage(warning))
      invokeRestart("muffleWarning")
    }
  )
  if (length(complaints) > 0 || nrow(columns) != rows) fail(problem, complaints) else columns
}

number_text <- function(seen) {
  check_utf8(seen$labels)
  as_numbered(c(seen, list(values = seen$labels)))
}

# The `table` that table_cells() describes, with three more functions: `line(row)`,
# `text(column)`, and `values(column, must)`, which is NULL unless every field is a value.
read_table <- function(source, names, header = TRUE) {
  read <- read_columns(source, length(names))
  used <- which(read$types != "empty" | header & nzchar(names))
  rows <- read$rows
  get <- column_getters(source, read, names, used[1])
  first <- if (header && read$types[used[1]] == "character") get$typed(used[1])$labels
  if (names[used[1]] %in% first) {
    again <- match(TRUE, Reduce(`&`, lapply(used, function(at) get$text(at) == names[at])))
    if (!is.na(again)) refuse_line(read$line(again), "repeats the header", "Remove it.")
  }
  row_names <- if (!nzchar(names[used[1]]) && !anyDuplicated(get$text(used[1]))) used[1]
  used <- setdiff(used, row_names)
  table <- lapply(get, function(getter) function(column, ...) getter(used[column], ...))
  table$row_labels <- function() if (is.null(row_names)) seq_len(rows) else get$labels(row_names)
  table$has_row_names <- !is.null(row_names) && are_names(get$text(row_names))
  c(table, list(names = names[used], rows = rows, line = read$line))
}

column_getters <- function(source, read, names, first) {
  columns <- read$columns
  # Only integers are sure to print as they were typed, so other numbers are read again as text.
  typed <- function(at) {
    if (is.double(columns[[at]])) columns <<- read_columns(source, length(names), TRUE)$columns
    columns[[at]]
  }
  text <- function(at) if (is.integer(typed(at))) as.character(typed(at)) else unnumber(typed(at))
  refuse <- function(at, label, problem, ...) {
    line <- read$line(match(label, text(at)))
    refuse_line(line, paste0("has ", problem, " in column `", names[at], "`"), ...)
  }
  labels <- function(at, blanks = FALSE) {
    if (!blanks && is.list(typed(at)) && "" %in% typed(at)$labels) {
      refuse(at, "", "no label", "Fill it in, drop the column with a formula, or set `format`.")
    }
    if (blanks) replace(text(at), text(at) == "NA", NA) else typed(at)
  }
  values <- function(at, must = FALSE, lenient = FALSE) {
    if (!is.list(read$columns[[at]])) return(read$columns[[at]])
    parse_values(columns[[at]], source, must, lenient, function(...) refuse(at, ...))
  }
  numbers <- function(at, must = FALSE) {
    if (must || holds_values(read$columns[[at]], at == first)) values(at, must, lenient = TRUE)
  }
  list(typed = typed, text = text, labels = labels, values = values, numbers = numbers)
}
