# A column as a mode: its labels, and the position of each row's label among them. For date-times,
# `times` has the instant of each label.
index_column <- function(x, name) {
  if (is.factor(x)) {
    return(check_complete(list(labels = enc2utf8(levels(x)), codes = as.integer(x)), name))
  }
  seen <- if (inherits(x, "numbered")) unclass(x) else number_values(x, name)
  order <- label_order(seen$values, seen$labels)
  labels <- take(seen$labels, order)
  # A reader's labels are distinct already.
  labels <- if (inherits(x, "numbered")) labels else unique(labels)
  position <- if (length(labels) == length(order)) order(order) else match(seen$labels, labels)
  codes <- if (is.unsorted(position, strictly = TRUE)) take(position, seen$codes) else seen$codes
  times <- if (inherits(seen$values, "POSIXct")) seen$values[match(labels, seen$labels)]
  check_complete(list(labels = labels, codes = codes, times = times), name)
}

# The distinct values of a column in no set order, their labels, and each row's number.
number_values <- function(x, name) {
  if (inherits(x, "POSIXlt")) {
    x <- as.POSIXct(x)
  }
  if (!typeof(x) %in% c("character", "double", "integer", "logical") || NCOL(x) != 1) {
    fail(
      paste0("Column `", name, "` cannot give labels: it is ", describe_value(unclass(x)), "."),
      "Use text, a factor, numbers, dates or times."
    )
  }
  load_integer64(list(x))
  found <- native(cpp_number_values(x))
  values <- take(x, found$firsts)
  refuse_rounded_ids(values, found$firsts, name)
  list(codes = found$codes, values = values, labels = as_labels(values))
}

# Past 2^53, a double stands for several whole numbers, so different ids may have become one.
refuse_rounded_ids <- function(values, rows, name) {
  if (!is.double(values) || inherits(values, "integer64")) {
    return()
  }
  values <- unclass(values)
  first <- match(TRUE, is.finite(values) & abs(values) > 2^53)
  if (!is.na(first)) {
    fail(
      paste0(
        "Column `",
        name,
        "` has ",
        number_labels(values[first]),
        " in row ",
        rows[first],
        ", a number too long to have kept its last digits."
      ),
      "Read such ids as text or as `integer64`. If they are exact, use `as.character()`."
    )
  }
}

# A reader that has numbered a column already hands it on in this form.
as_numbered <- function(seen) {
  structure(seen, class = "numbered")
}

unnumber <- function(x) {
  x$labels[x$codes]
}

check_complete <- function(mode, name) {
  if (anyNA(mode$codes) || anyNA(mode$labels)) {
    rows <- which(is.na(mode$labels[mode$codes]))
    fail(
      paste0(
        "Column `",
        name,
        "` has a missing label in ",
        if (length(rows)) paste("row", rows[1]) else "its levels",
        "."
      ),
      "Drop such rows, or give them a label such as \"unknown\"."
    )
  }
  mode
}

# Text that is all numbers or all dates goes by value, so a file orders as its data frame does.
label_order <- function(values, labels) {
  if (!is.character(values) && !inherits(values, "integer64")) {
    return(order(unclass(values), method = "radix"))
  }
  order <- engine(cpp_natural_order, labels, threads = 1)
  if (length(order) > 0 && !is.na(suppressWarnings(as.numeric(labels[order[length(order)]])))) {
    numbers <- suppressWarnings(as.numeric(labels[order]))
    if (!anyNA(numbers)) {
      order <- order[order(numbers, method = "radix")]
    }
  }
  times <- label_times(labels)
  if (is.null(times)) order else order[order(times[order], method = "radix")]
}

sort_labels <- function(labels) {
  labels[label_order(labels, labels)]
}

as_labels <- function(x) {
  if (inherits(x, "POSIXt")) {
    return(time_labels(as.POSIXct(x)))
  }
  if (is.double(x) && !inherits(x, c("Date", "integer64", "hms"))) {
    return(number_labels(as.vector(unclass(x))))
  }
  enc2utf8(as.vector(as.character(x)))
}

# Unlike as.character(), writes 100000 in full and heeds no option.
number_labels <- function(x) {
  if (!anyNA(x) && all(abs(x) <= .Machine$integer.max & x == trunc(x))) {
    return(as.character(as.integer(x)))
  }
  labels <- sprintf(ifelse(!is.na(x) & x == trunc(x) & abs(x) < 1e22, "%.0f", "%.15g"), x + 0)
  replace(labels, is.na(x), NA)
}

# The one spelling of a date-time, which depends on no other value. An hour that the clocks repeat
# gets its offset the second time.
full_time_labels <- function(x) {
  clock <- function(x) sub("[.]0+$", "", unname(format(x, "%Y-%m-%d %H:%M:%OS6")))
  labels <- clock(x)
  again <- which(labels == clock(x - 3600) | labels == clock(x - 1800))
  replace(labels, again, paste(labels[again], format(x[again], "%z")))
}

# The times of a mode that has only midnights are shown as dates.
time_labels <- function(x) {
  labels <- full_time_labels(x)
  if (all(endsWith(labels, " 00:00:00"), na.rm = TRUE)) sub(" .*", "", labels) else labels
}

# The positions of values among a mode's labels. Date-times go by instant, to the microsecond, if
# the mode's `instants` are known, and otherwise by the spellings that its labels may have.
match_labels <- function(x, labels, instants = NULL) {
  if (!inherits(x, "POSIXt")) {
    return(match(as_labels(x), labels))
  }
  if (!is.null(instants)) {
    found <- match(round(as.double(x) * 1e6), round(instants * 1e6))
    return(match(names(instants)[found], labels))
  }
  found <- match(full_time_labels(x), labels)
  for (format in c("%F %H:%M:%OS6 %z", "%F %T %z", "%F %T", "%F")) {
    open <- which(is.na(found))
    found[open] <- match(format(x[open], format), labels)
  }
  found
}

mode_names <- function(given, count) {
  modes <- given %||% character(count)
  unnamed <- is.na(modes) | !nzchar(modes)
  modes[unnamed] <- paste0("mode", which(unnamed))
  make.unique(enc2utf8(modes))
}

# Complete and distinct names for modes and their elements.
complete_dimnames <- function(dimnames, dim) {
  check_dim(dim)
  modes <- mode_names(names(dimnames), length(dim))
  # R makes the strings of such numbers only when they are read, which saves seconds on long modes.
  labels <- stats::setNames(lapply(dim, function(size) as.character(seq_len(size))), modes)
  given <- which(lengths(dimnames, use.names = FALSE) > 0)
  labels[given] <- Map(check_present, lapply(dimnames[given], as_labels), modes[given])
  replace(labels, given, number_repeats(labels[given]))
}

number_repeats <- function(dimnames) {
  first <- vapply(dimnames, anyDuplicated, 0)
  repeating <- which(first > 0)
  if (length(repeating) == 0) {
    return(dimnames)
  }
  distinct <- replace(dimnames, repeating, lapply(dimnames[repeating], make.unique))
  example <- function(labels) quote_text(labels[[repeating[1]]][first[repeating[1]]])
  hint(
    "Repeated labels in ",
    enumerate(quote_code(names(repeating))),
    " were made unique: the second ",
    example(dimnames),
    " is now ",
    example(distinct),
    "."
  )
  distinct
}

check_present <- function(labels, mode) {
  if (anyNA(labels)) {
    fail(
      paste0("Element ", which(is.na(labels))[1], " of mode `", mode, "` has a missing label."),
      "Give it one in `dimnames()`, or drop it."
    )
  }
  labels
}

check_labels <- function(labels, mode) {
  if (anyDuplicated(check_present(labels, mode))) {
    fail(
      paste0(
        "Mode `",
        mode,
        "` has the label ",
        quote_text(labels[anyDuplicated(labels)]),
        " more than once."
      ),
      "Make the labels distinct, for example with `make.unique()`."
    )
  }
  labels
}
