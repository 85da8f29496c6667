# The used columns of an inspected table, without its empty rows. Those that are not `typed` come as
# text.
read_columns <- function(table, typed) {
  commas <- table$sep != "," && any(grepl(",", unlist(table$sample[typed]), fixed = TRUE))
  # With a semicolon, a point may be a thousands mark, which parse_values() must judge.
  typed <- typed & !(commas || table$sep == ";" || identical(table$dec, ","))
  columns <- fread_columns(table, typed)
  is_empty <- function(x) if (is.character(x)) !nzchar(x) else is.na(x)
  for (column in setdiff(seq_len(table$width), table$used)) {
    row <- match(FALSE, is_empty(columns[[column]]))
    if (!is.na(row)) {
      refuse_field(
        table,
        row,
        paste("has something in column", column, "and the first rows have nothing there"),
        "Remove it, or give the column a name."
      )
    }
  }
  columns <- stats::setNames(columns[table$used], table$names)
  empty <- which(is_empty(columns[[1]]))
  for (column in columns[-1]) {
    empty <- empty[is_empty(column[empty])]
  }
  if (length(empty) > 0) {
    columns <- lapply(columns, `[`, -empty)
  }
  list(table = table, columns = columns, rows = length(columns[[1]]), empty = empty)
}

# Labels that are whole numbers are read far quicker as integers. That keeps them as typed unless
# one has a plus sign or a later row is of another kind; then they are read as text after all.
fread_columns <- function(table, typed) {
  read_typing <- function(typed) fread_rows(table, setdiff(seq_len(table$width), table$used[typed]))
  is_whole <- function(text) all(grepl("^(0|[1-9][0-9]{0,8})$", text, perl = TRUE))
  whole <- !typed & vapply(table$sample, is_whole, NA)
  if (any(whole) && !cpp_file_has(enc2native(table$file), "+")) {
    columns <- read_typing(typed | whole)
    as_typed <- function(x) is.integer(x) && !is.object(x) && !anyNA(x)
    if (all(vapply(columns[table$used[whole]], as_typed, NA))) {
      return(columns)
    }
  }
  read_typing(typed)
}

fread_rows <- function(table, text_columns, file = table$file, skip = table$skip) {
  complaint <- NULL
  columns <- tryCatch(
    withCallingHandlers(
      data.table::fread(
        file = file,
        sep = table$sep,
        quote = table$quote,
        header = FALSE,
        skip = skip,
        dec = ".",
        colClasses = list(character = text_columns),
        na.strings = NULL,
        blank.lines.skip = TRUE,
        fill = FALSE,
        integer64 = "double",
        encoding = "UTF-8",
        logical01 = FALSE,
        keepLeadingZeros = TRUE,
        data.table = FALSE,
        nThread = table$threads,
        showProgress = FALSE,
        verbose = FALSE
      ),
      # Leaving fread() early would make its next call warn.
      warning = function(warning) {
        complaint <<- conditionMessage(warning)
        invokeRestart("muffleWarning")
      }
    ),
    error = function(error) complaint <<- conditionMessage(error)
  )
  if (
    is.null(complaint) &&
      length(columns) == table$width &&
      nrow(columns) >= length(table$sample[[1]])
  ) {
    return(as.list(columns))
  }
  if (file != table$file) {
    fail(
      "The file could not be read as a table.",
      complaint,
      "If its quotes are part of the labels, use `quote = \"\"`."
    )
  }
  # Either a row is at fault, or there are lines of mere separators and spaces to take out.
  rows <- scan_rows(table)
  uneven <- match(TRUE, rows$widths != table$width & !rows$blank)
  if (!is.na(uneven)) {
    refuse_row_width(rows$numbers[uneven], rows$widths[uneven], table$width)
  }
  clean <- tempfile()
  on.exit(unlink(clean))
  writeLines(rows$text[!rows$blank], clean, useBytes = TRUE)
  fread_rows(table, text_columns, clean, 0)
}

# Every row of the file, with its line. Slow, so only for a file that has something wrong with it.
scan_rows <- function(table) {
  lines <- first_lines(table$file, -1)
  numbers <- which(seq_along(lines) > table$skip)
  lines <- lines[numbers]
  sep <- sprintf("\\x%02x", utf8ToInt(table$sep))
  bare <- lines
  if (nzchar(table$quote)) {
    bare <- gsub(quoted_field(table$quote, sep), "x", lines, perl = TRUE)
    opens <- grep(paste0("(^|", sep, ") *", table$quote), bare, perl = TRUE)
    for (line in opens) {
      end <- line + match(TRUE, grepl(table$quote, lines[line + 1:100], fixed = TRUE))
      if (is.na(end) || is.na(lines[line])) {
        next
      }
      lines[line:end] <- c(paste(lines[line:end], collapse = "\n"), rep(NA, end - line))
      bare[line] <- gsub(quoted_field(table$quote, sep), "x", lines[line], perl = TRUE)
    }
  }
  if (table$sep == " ") {
    bare <- gsub(" +", " ", trimws(bare))
  }
  kept <- !is.na(lines)
  list(
    text = lines[kept],
    numbers = numbers[kept],
    blank = !grepl(paste0("[^\\s", sep, "]"), bare[kept], perl = TRUE),
    widths = (1 + nchar(bare, "bytes") - nchar(gsub(table$sep, "", bare, fixed = TRUE), "bytes"))[
      kept
    ]
  )
}

# `row` counts the rows that are not empty.
refuse_field <- function(table, row, problem, remedy) {
  rows <- scan_rows(table)
  fail(
    paste0("Line ", format(rows$numbers[!rows$blank][row], scientific = FALSE), " ", problem, "."),
    remedy
  )
}

file_labels <- function(raw, column) {
  table <- raw$table
  seen <- number_values(raw$columns[[column]], table$names[column])
  if (!all(validUTF8(seen$labels))) {
    refuse_encoding()
  }
  row <- match(match("", seen$labels), seen$codes)
  if (!is.na(row)) {
    refuse_field(
      table,
      row,
      paste0("has no label in column `", table$names[column], "`"),
      "Fill it in, or remove the row."
    )
  }
  if (column == 1 && isTRUE(table$header[1] %in% seen$labels)) {
    check_single_header(raw)
  }
  seen$values <- seen$labels <- unescape(seen$labels, table$quote)
  as_numbered(seen)
}

check_single_header <- function(raw) {
  row <- match(TRUE, Reduce(`&`, Map(`==`, raw$columns, raw$table$header)))
  if (!is.na(row)) {
    refuse_field(
      raw$table,
      row,
      "repeats the header",
      "Remove it, or use `header = FALSE` if both are data."
    )
  }
}

missing_spellings <- c("", "na", "nan", "n/a", "#n/a", "null")

logical_spellings <- c(true = "1", false = "0")

is_value_text <- function(text) {
  number <- "[+-]?(([0-9][0-9.,' ]*|[.,][0-9]+)(e[+-]?[0-9]+)? ?%?|inf)"
  words <- c(names(logical_spellings), missing_spellings)
  pattern <- paste0("^(", paste(c(number, words), collapse = "|"), ")$")
  grepl(pattern, text, ignore.case = TRUE, perl = TRUE)
}

# Text as numbers, or NULL if some of it is no number; `refuse(position, problem)` hears of that
# first.
parse_values <- function(text, dec, refuse = function(...) NULL) {
  text <- tolower(text)
  words <- match(text, names(logical_spellings))
  text[!is.na(words)] <- logical_spellings[words[!is.na(words)]]
  dec <- dec %||%
    if (any(grepl(",", text, fixed = TRUE)) && !any(grepl(".", text, fixed = TRUE))) "," else "."
  grouped <- grep(
    sprintf("^[+-]?[1-9][0-9]{0,2}([%s' ][0-9]{3})+([%s][0-9]*)?$", chartr(".,", ",.", dec), dec),
    text,
    perl = TRUE
  )
  text[grouped] <- gsub(sprintf("[%s' ]", chartr(".,", ",.", dec)), "", text[grouped])
  percent <- endsWith(text, "%")
  text[percent] <- sub(" ?%$", "e-2", text[percent])
  values <- suppressWarnings(as.numeric(if (dec == ",") chartr(".,", ",.", text) else text))
  wrong <- match(TRUE, is.na(values) & !text %in% missing_spellings)
  if (is.na(wrong)) values else refuse(wrong, "which is not a number")
}

# A column as numbers. If it is not, an error if it `must` be, and otherwise NULL.
file_values <- function(raw, column, must) {
  x <- raw$columns[[column]]
  table <- raw$table
  if (is.numeric(x) || is.logical(x)) {
    return(x)
  }
  seen <- number_values(x, table$names[column])
  if (!all(validUTF8(seen$labels))) {
    refuse_encoding()
  }
  refuse <- function(
    position,
    problem,
    remedy = "Mend it, or leave it empty if the cell is unobserved."
  ) {
    shown <- paste0(
      "has ",
      quote_text(seen$labels[position]),
      " in column `",
      table$names[column],
      "`, ",
      problem
    )
    refuse_field(table, match(position, seen$codes), shown, remedy)
  }
  values <- parse_values(seen$labels, table$dec, if (must) refuse else function(...) NULL)
  marked <- grep(if (table$sep == ";") "[.,]" else ",", seen$labels)
  if (
    !is.null(values) &&
      is.null(table$dec) &&
      length(marked) > 0 &&
      all(grepl("^-?[1-9][0-9]{0,2}[.,][0-9]{3}$", seen$labels[marked]))
  ) {
    refuse(
      marked[1],
      "whose mark could be for decimals or for thousands",
      "Name the decimal mark with `dec = \".\"` or `dec = \",\"`."
    )
  }
  values[seen$codes]
}

# Only the order year, month, day is taken for a date: 01/02/2024 could be either of two.
file_times <- function(x) {
  if (!is.character(x)) {
    return(x)
  }
  seen <- number_values(x, "")
  text <- sub("Z$", "", chartr("/T", "- ", seen$labels))
  patterns <- c(
    "%Y-%m-%d" = "",
    "%Y-%m-%d %H:%M" = " \\d\\d?:\\d\\d",
    "%Y-%m-%d %H:%M:%OS" = " \\d\\d?:\\d\\d:[0-9.]+"
  )
  for (format in names(patterns)) {
    if (all(grepl(paste0("^\\d{4}-\\d\\d?-\\d\\d?", patterns[[format]], "$"), text, perl = TRUE))) {
      times <- as.POSIXct(text, "UTC", format = format)
      return((if (nzchar(patterns[[format]])) times else as.Date(times))[seen$codes])
    }
  }
  x
}
