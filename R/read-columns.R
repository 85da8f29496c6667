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
  # Either a row is at fault, or there are blank rows or escaped quotes that fread() did not expect.
  rows <- scan_rows(table)
  uneven <- match(TRUE, rows$widths != table$width & !rows$blank)
  if (!is.na(uneven)) {
    refuse_row_width(rows$numbers[uneven], rows$widths[uneven], table$width)
  }
  clean <- tempfile()
  on.exit(unlink(clean))
  writeLines(double_escaped_quotes(rows$text[!rows$blank], table), clean, useBytes = TRUE)
  fread_rows(table, text_columns, clean, 0)
}

# A backslash before the quote that ends a field, or before a doubled one, is part of the label.
double_escaped_quotes <- function(lines, table) {
  if (!nzchar(table$quote)) {
    return(lines)
  }
  escaped <- sprintf("\\\\%1$s(?!%2$s|$|%1$s[^%2$s])", table$quote, as_pattern(table$sep))
  gsub(escaped, strrep(table$quote, 2), lines, perl = TRUE)
}

# Every row of the file, with its line. Slow, so only for a file that has something wrong with it.
scan_rows <- function(table) {
  lines <- first_lines(table$file, -1)
  numbers <- which(seq_along(lines) > table$skip)
  lines <- lines[numbers]
  sep <- as_pattern(table$sep)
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
  check_utf8(seen$labels)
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
