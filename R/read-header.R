# Skips titles and notes: rows with one thing in them, or with too few for a table this wide.
find_top <- function(rows, width, wanted) {
  names_wanted <- function(fields) length(wanted) > 1 && all(tolower(wanted) %in% tolower(fields))
  named <- Position(names_wanted, utils::head(rows, 10))
  if (
    !is.na(named) &&
      !any(
        is_value_text(vapply(rows[seq_len(named)], `[`, "", width)) &
          nzchar(vapply(rows[seq_len(named)], `[`, "", width))
      )
  ) {
    return(named)
  }
  filled <- vapply(rows, function(fields) sum(nzchar(fields)), 0)
  usual <- most_common(filled[lengths(rows) == width])
  is_comment <- vapply(rows, function(fields) startsWith(fields[1], "#"), NA) &
    lengths(rows) != width
  is_title <- filled == 1 & usual > 1 | is_comment
  top <- match(FALSE, is_title, 1)
  # Anything else is a title only if a header follows it, so that no row of data is skipped.
  full <- match(
    TRUE,
    lengths(rows) == width & filled >= usual - 1 & !is_title & seq_along(rows) >= top,
    top
  )
  if (
    full > top &&
      full < length(rows) &&
      header_evidence(rows[[full]], rows[-seq_len(full)], width) > 0
  ) {
    full
  } else {
    top
  }
}

# Positive if the first row is a header, negative if it is data, and 0 if there is no telling.
header_evidence <- function(first, rows, width) {
  rows <- rows[lengths(rows) == width]
  if (length(rows) == 0) {
    return(if (is_value_text(first[width]) && nzchar(first[width])) -1 else 1)
  }
  cells <- matrix(unlist(rows), width)
  used <- which(nzchar(first) | rowSums(cells != "") > 0)
  first <- first[used]
  cells <- cells[used, , drop = FALSE]
  if (nzchar(first[1])) compare_with_columns(first, cells) else 1
}

compare_with_columns <- function(first, cells) {
  last <- length(first)
  numeric <- rowMeans(matrix(is_value_text(cells), last)) >= c(rep(1, last - 1), 0.5)
  named <- !is_value_text(first)
  recurs <- any(first == cells & nzchar(first))
  familiar <- any(tolower(first) %in% column_names)
  if (numeric[last]) {
    # Only a wide table has numbers for names.
    wide <- all(numeric[-1], last > 2, named[1])
    return(if (named[last]) 1 else if (recurs || !(familiar || wide)) -1 else 0)
  }
  coded <- rowSums(matrix(!grepl("[0-9]", cells), last)) == 0 & !grepl("[0-9]", first)
  if (recurs) -!familiar else as.numeric(any(familiar, coded, numeric & named))
}

# Words that head a column of labels far more often than they are labels.
column_names <- strsplit(paste(
  "category class col column customer date day dest from gene group hour id item label mode1 month",
  "name object origin person product relation row sample source subject tag target team time to",
  "type user v1 week year"
), " ")[[1]]

detect_header <- function(first, rows, line) {
  evidence <- header_evidence(first, rows, length(first))
  if (evidence == 0) {
    fail(
      paste0(
        "It is unclear whether line ",
        line,
        " (",
        enumerate(quote_text(first)),
        ") names the columns or is data."
      ),
      "Say which with `header = TRUE` or `header = FALSE`."
    )
  }
  evidence > 0
}
