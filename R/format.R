format_count <- function(x) {
  ifelse(
    x < 1e15,
    formatC(x, format = "f", digits = 0, big.mark = ",", decimal.mark = "."),
    sprintf("%.3g", x)
  )
}

format_number <- function(x) {
  trimws(formatC(x, format = "fg", digits = 3))
}

# Never rounds a share that is not quite none or all to 0% or 100%.
format_share <- function(x) {
  digits <- ifelse(x > 0 & x < 0.001, "%.2g%%", "%.1f%%")
  ifelse(x > 0.999 & x < 1, ">99.9%", sprintf(digits, 100 * x))
}

format_dim <- function(dim, modes = NULL) {
  sizes <- format_count(dim)
  paste(
    if (is.null(modes)) sizes else paste(sizes, shorten(printable(modes), 24)),
    collapse = " x "
  )
}

count_of <- function(n, one, many = paste0(one, "s")) {
  paste(format_count(n), if (n == 1) one else many)
}

# Control characters in a label are shown, not obeyed.
printable <- function(x) {
  encodeString(x)
}

shorten <- function(x, width) {
  long <- which(nchar(x, "width", allowNA = TRUE) > width)
  x[long] <- paste0(strtrim(x[long], max(width - 2, 1)), "..")
  x
}

# As many labels as fit, whole if possible.
format_labels <- function(labels, width) {
  shown <- printable(labels[seq_len(min(length(labels), width))])
  ends <- cumsum(nchar(shown, "width") + 2) - 2
  if (length(shown) == length(labels) && all(ends <= width)) {
    return(paste(shown, collapse = ", "))
  }
  fitting <- sum(ends + 4 <= width)
  if (fitting == 0) {
    return(if (width < 4) "" else shorten(paste0(shown[1], strrep(".", width)), width))
  }
  paste(c(shown[seq_len(fitting)], ".."), collapse = ", ")
}

# Each run of members among an ordered mode's `labels`, as its first and last.
format_runs <- function(members, labels) {
  at <- sort(match(members, labels))
  first <- at[!(at - 1) %in% at]
  last <- at[!(at + 1) %in% at]
  dash <- if (cli::is_utf8_output()) "\u2013" else " to "
  ifelse(first == last, labels[first], paste0(labels[first], dash, labels[last]))
}

# Lines of a table whose columns are character vectors, each with its heading first.
format_table <- function(columns, justify) {
  padded <- Map(
    function(column, side) {
      fill <- strrep(" ", max(nchar(column, "width")) - nchar(column, "width"))
      if (side == "left") paste0(column, fill) else paste0(fill, column)
    },
    columns,
    justify
  )
  trimws(do.call(paste, c(unname(padded), sep = "  ")), "right")
}

# A line for each mode: its name, its size and its first labels.
print_sides <- function(sizes, labels) {
  modes <- shorten(printable(names(sizes)), 24)
  sizes <- format_count(sizes)
  width <- getOption("width") - max(nchar(modes, "width")) - max(nchar(sizes)) - 6
  labels <- vapply(labels, format_labels, "", max(min(width, 100), 0))
  writeLines(paste0("  ", format_table(list(modes, sizes, labels), c("left", "right", "left"))))
}

write_wrapped <- function(...) {
  writeLines(strwrap(paste0(...), getOption("width"), exdent = 2))
}

# A data frame without the checks and conversions of data.frame().
new_data_frame <- function(columns) {
  structure(columns, class = "data.frame", row.names = .set_row_names(length(columns[[1]])))
}

`%||%` <- function(x, otherwise) {
  if (is.null(x)) otherwise else x
}
