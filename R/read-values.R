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
  check_utf8(seen$labels)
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
  take(values, seen$codes)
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
