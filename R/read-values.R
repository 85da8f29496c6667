# A column with some numbers is a column of values with some mistakes, unless it comes first.
# Numbers with a leading zero or too many digits for a double are identifiers.
holds_values <- function(x, is_first) {
  if (!is.list(x)) return(TRUE)
  text <- grep(".", x$labels[utils::head(x$codes, 300)], value = TRUE, perl = TRUE)
  are_ids <- any(grepl("^-?(0[0-9]+|[0-9]{16,})$", text, perl = TRUE))
  !are_ids && cpp_count_values(text) >= length(text) * (if (is_first) 1 else 0.5)
}

# A numbered column as numbers. A field that is none is refused if they `must` all be, is NA if
# `lenient`, and otherwise makes the result NULL.
parse_values <- function(column, source, must, lenient, refuse) {
  text <- tolower(column$labels)
  has <- function(mark) any(grepl(mark, text, fixed = TRUE))
  dec <- source$dec %||% if (has(",") && !has(".")) "," else "."
  marks <- sprintf("[%s' ]", chartr(".,", ",.", dec))
  grouped <- grep(sprintf("^[+-]?[1-9][0-9]{0,2}(%s[0-9]{3})+([%s][0-9]*)?$", marks, dec), text)
  plain <- sub(" ?%$", "e-2", replace(text, grouped, gsub(marks, "", text[grouped])), perl = TRUE)
  values <- suppressWarnings(as.numeric(if (dec == ",") chartr(".,", ",.", plain) else plain))
  truth <- match(text, c("false", "true")) - 1
  values[!is.na(truth)] <- truth[!is.na(truth)]
  wrong <- column$labels[is.na(values) & !text %in% c("", "na", "nan", "#n/a")][1]
  if (!is.na(wrong) && must) {
    remedy <- "Mend it, leave it empty if it is unobserved, or set `skip` if it is the header."
    refuse(wrong, paste0(quote_text(wrong), ", which is not a number,"), remedy)
  }
  marked <- grep(if (source$sep == ";") "[.,]" else ",", text, value = TRUE)
  unclear <- length(marked) > 0 && all(grepl("^-?[1-9][0-9]{0,2}[.,][0-9]{3}$", marked))
  if (all(unclear, is.null(source$dec), is.na(wrong), must | !lenient)) {
    problem <- paste0(quote_text(marked[1]), ", whose mark could be for decimals or for thousands,")
    refuse(marked[1], problem, "Name the decimal mark with `dec = \".\"` or `dec = \",\"`.")
  }
  logical <- lenient && all(!is.na(truth) | is.na(values))
  if (is.na(wrong) || lenient) take(if (logical) as.logical(values) else values, column$codes)
}

# Only the order year, month, day is converted, so that a term can take other spellings apart.
parse_times <- function(x) {
  seen <- number_values(x, "")
  read_spelling(date_spellings[[1]], seen$labels)[seen$codes] %||% x
}
