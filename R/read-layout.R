# fread() guesses too, but it drops without a word whatever comes before the rows that it trusts.
# So the first lines are inspected here, and it is told where the table starts.
inspect_table <- function(file, given, wanted) {
  check_table_arguments(given)
  quote <- given$quote %||% "\""
  skip <- given$skip %||% 0
  lines <- first_lines(file, skip + 60)
  numbers <- which(grepl("\\S", lines, perl = TRUE) & seq_along(lines) > skip)
  table <- list(
    file = file,
    quote = quote,
    sep = given$sep %||% detect_separator(lines[numbers], quote)
  )
  rows <- split_rows(lines[numbers], table)
  filled <- vapply(rows$fields, function(fields) sum(nzchar(fields)), 0)
  if (!any(filled > 0)) {
    fail("The file has no rows, so there is nothing to summarize.", "Check the step that wrote it.")
  }
  numbers <- numbers[rows$first_line][filled > 0]
  rows <- rows$fields[filled > 0]
  table$width <- most_common(lengths(rows)[lengths(rows) >= min(2, max(lengths(rows)))])
  if (table$width < 2) {
    fail(
      "The file has one column, and a tensor needs at least two modes.",
      "If it has more, name their separator in `sep`."
    )
  }
  top <- if (is.null(given$skip)) find_top(rows, table$width, wanted) else 1
  describe_columns(table, rows[top:length(rows)], numbers[top:length(rows)], given, wanted)
}

check_table_arguments <- function(given) {
  if (!is.null(given$header)) {
    check_flag(given$header, "header")
  }
  if (!is.null(given$dec)) {
    check_choice(given$dec, c(".", ","), "dec")
  }
  if (!is.null(given$skip)) {
    check_number(check_count(given$skip, 0, FALSE, "skip"), 0, 1e9, "skip")
  }
  if (!is.null(given$quote)) {
    check_choice(given$quote, c("\"", "'", ""), "quote")
  }
  if (
    !is.null(given$sep) &&
      !(is_string(given$sep) &&
        grepl("^[^[:alnum:]\"\r\n.]$", given$sep) &&
        nchar(given$sep, "bytes") == 1)
  ) {
    refuse_argument("sep", "one character, such as \",\" or \"\\t\"", given$sep)
  }
}

first_lines <- function(file, count) {
  if (any(readBin(file, raw(), 1024) == 0)) {
    refuse_encoding()
  }
  lines <- readLines(file, count, warn = FALSE, encoding = "UTF-8")
  check_utf8(lines)
  if (length(lines) > 0) {
    lines[1] <- sub("^\ufeff", "", lines[1])
  }
  lines
}

most_common <- function(counts) {
  times <- tabulate(counts)
  max(which(times == max(times)))
}

# ASCII characters that stand for themselves in a Perl pattern.
as_pattern <- function(characters) {
  paste0(sprintf("\\x%02x", utf8ToInt(characters)), collapse = "")
}

# As in fread(), a quote counts only around a whole field. Inside one it is doubled or, as
# write.table() has it, follows a backslash.
quoted_field <- function(quote, separators) {
  inside <- "(?:(?:[^%1$s]++|%1$s%1$s)*+|(?:\\\\%1$s|[^%1$s])*+)"
  sprintf(paste0("(?<![^%2$s\n]) *%1$s", inside, "%1$s *(?![^%2$s\n])"), quote, separators)
}

# The separator that gives the most lines the same number of fields. Labels hold spaces more often
# than commas, and commas more often than the others, so that is the order of doubt.
detect_separator <- function(lines, quote) {
  lines <- utils::head(lines, 50)
  if (nzchar(quote) && any(grepl(quote, lines, fixed = TRUE))) {
    lines <- gsub(quoted_field(quote, "\t;|, "), "x", lines, perl = TRUE)
  }
  candidates <- c("\t", ";", "|", ",", " ")
  agreement <- vapply(
    candidates,
    function(sep) {
      if (!any(grepl(sep, lines, fixed = TRUE))) {
        return(0)
      }
      text <- if (sep == " ") gsub(" +", " ", trimws(lines)) else lines
      counts <- nchar(text, "bytes") - nchar(gsub(sep, "", text, fixed = TRUE), "bytes")
      max(tabulate(counts))
    },
    0
  )
  candidates[which(agreement >= max(agreement) * c(0.6, 0.6, 0.6, 0.5, 1))[1]]
}

# The fields of each row, and which of the lines it begins on: a quoted field may span several.
split_rows <- function(lines, table) {
  sep <- table$sep
  text <- paste(lines, collapse = "\n")
  quoted <- character()
  if (nzchar(table$quote) && grepl(table$quote, text, fixed = TRUE)) {
    found <- gregexpr(quoted_field(table$quote, as_pattern(sep)), text, perl = TRUE)
    quoted <- regmatches(text, found)[[1]]
    regmatches(text, found) <- list(rep(if (sep == " ") " \001 " else "\001", length(quoted)))
    lines <- strsplit(text, "\n", fixed = TRUE)[[1]]
  }
  fields <- if (sep == " ") {
    strsplit(trimws(lines), " +")
  } else {
    strsplit(paste0(lines, sep), sep, fixed = TRUE)
  }
  row <- rep(seq_along(fields), lengths(fields))
  fields <- gsub("^ +| +$", "", unlist(fields), perl = TRUE)
  held <- which(fields == "\001")[seq_along(quoted)]
  quoted <- trimws(quoted, whitespace = " ")
  fields[held] <- unescape(substr(quoted, 2, nchar(quoted) - 1), table$quote)
  breaks <- tabulate(rep(row[held], nchar(gsub("[^\n]", "", quoted))), length(lines))
  list(fields = unname(split(fields, row)), first_line = seq_along(lines) + cumsum(breaks) - breaks)
}

unescape <- function(text, quote) {
  at <- if (nzchar(quote)) grep(quote, text, fixed = TRUE, useBytes = TRUE)
  if (length(at) > 0) {
    undoubled <- gsub(strrep(quote, 2), quote, text[at], fixed = TRUE)
    unslashed <- gsub(paste0("\\", quote), quote, text[at], fixed = TRUE)
    text[at] <- ifelse(undoubled != text[at], undoubled, unslashed)
  }
  text
}

describe_columns <- function(table, rows, numbers, given, wanted) {
  first <- rows[[1]]
  width <- table$width
  # write.table() gives row names no heading, and some programs end each row with a separator.
  short <- length(first) == width - 1 &&
    length(rows) > 1 &&
    !isFALSE(given$header) &&
    all(lengths(rows[-1]) == width)
  if (short) {
    last <- vapply(rows[-1], `[`, "", width)
    short <- !any(nzchar(last)) ||
      (!anyDuplicated(vapply(rows[-1], `[`, "", 1)) && !is_value_text(first[width - 1]))
    if (short) first <- if (any(nzchar(last))) c("", first) else c(first, "")
  }
  uneven <- match(TRUE, lengths(c(list(first), rows[-1])) != width)
  if (!is.na(uneven)) {
    refuse_row_width(numbers[uneven], length(rows[[uneven]]), width)
  }
  header <- given$header %||%
    (any(tolower(wanted) %in% tolower(first[!is_value_text(first)])) ||
      detect_header(first, rows[-1], numbers[1]))
  if (header && length(rows) == 1) {
    fail(
      "The file has a header and no rows, so there is nothing to summarize.",
      "If that line is data, use `header = FALSE`."
    )
  }
  cells <- matrix(c(if (!header) first, unlist(rows[-1])), width)
  names <- if (header) first else paste0("V", seq_len(width))
  used <- which(rowSums(cells != "") > 0 | (header & nzchar(first)))
  sample <- stats::setNames(lapply(used, function(column) cells[column, ]), names[used])
  c(
    table,
    list(
      skip = numbers[1 + header] - 1,
      used = used,
      sample = sample,
      names = names[used],
      dec = given$dec,
      header = if (header) first[used],
      row_names = seq_along(used) == 1 & !nzchar(names[used]) & !anyDuplicated(sample[[1]])
    )
  )
}

refuse_row_width <- function(line, fields, width) {
  fail(
    paste0(
      "Line ",
      format(line, scientific = FALSE),
      " has ",
      count_of(fields, "field"),
      ", and the other rows have ",
      width,
      "."
    ),
    "Mend or remove that line, or quote a label that holds the separator.",
    "Lines above the table can be left out with `skip`."
  )
}
