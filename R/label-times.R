# Labels that spell dates or times. They stay as typed, and are read only for their order and for
# their places on an axis.

# Each has the positions of the year, the month and the day among its groups.
date_spellings <- list(
  list(pattern = "(\\d{4})[-/.](\\d\\d?)[-/.](\\d\\d?)", parts = 1:3),
  list(pattern = "(\\d\\d?)[-/. ](\\d\\d?|[A-Za-z]{3,9})[-/. ](\\d{4})", parts = 3:1),
  list(pattern = "(\\d\\d?|[A-Za-z]{3,9})[-/. ](\\d\\d?),?[-/. ](\\d{4})", parts = c(3, 1, 2))
)

# The distinct ways to read all the labels: none, one, or two if day and month could be swapped.
time_readings <- function(labels) {
  if (length(labels) == 0 || !grepl("[0-9]{4}", labels[1], useBytes = TRUE)) {
    return(list())
  }
  unique(Filter(Negate(is.null), lapply(date_spellings, read_spelling, labels)))
}

label_times <- function(labels) {
  readings <- time_readings(labels)
  if (length(readings) == 1) readings[[1]]
}

read_spelling <- function(spelling, labels) {
  pattern <- paste0("^", spelling$pattern, "(?:[ T](\\d\\d?:\\d\\d)(:\\d\\d(?:[.]\\d+)?)?Z?)?$")
  matches <- function(labels) all(grepl(pattern, labels, perl = TRUE, useBytes = TRUE))
  if (!matches(labels[1]) || !matches(labels)) {
    return(NULL)
  }
  group <- function(number) sub(pattern, paste0("\\", number), labels, perl = TRUE)
  parts <- lapply(spelling$parts, group)
  # English names are matched here, since strptime() would take those of the locale.
  month <- (match(tolower(parts[[2]]), tolower(c(month.abb, month.name))) - 1) %% 12 + 1
  days <- paste(parts[[1]], ifelse(is.na(month), parts[[2]], month), parts[[3]], sep = "-")
  clock <- group(4)
  times <- if (any(nzchar(clock))) {
    or <- function(text, zero) ifelse(nzchar(text), text, zero)
    text <- paste0(days, " ", or(clock, "0:00"), or(group(5), ":00"))
    as.POSIXct(text, "UTC", format = "%F %H:%M:%OS")
  } else {
    as.Date(days, "%F")
  }
  if (!anyNA(times)) times
}
