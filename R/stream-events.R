check_events <- function(events) {
  check_given(events)
  if (is.matrix(events)) {
    events <- as.data.frame(events)
  }
  if (
    !is.list(events) ||
      is.null(names(events)) ||
      (!is.data.frame(events) && length(unique(lengths(events))) != 1)
  ) {
    refuse_argument("events", "a data frame with a column for each mode", events)
  }
  if (is.data.frame(events)) events else new_data_frame(events)
}

# A value for each row, from a vector, a single value or the name of a column.
event_column <- function(x, events, arg) {
  if (is_string(x)) {
    if (!x %in% names(events)) {
      fail(
        paste0("`", arg, "` is ", quote_text(x), ", which is not a column of `events`."),
        paste0("The columns are ", enumerate(quote_code(names(events)), most = 20), ".")
      )
    }
    x <- events[[x]]
  }
  if (!is.atomic(x) && !inherits(x, "POSIXlt")) {
    refuse_argument(arg, "a vector, or the name of a column", x)
  }
  if (!length(x) %in% c(1, nrow(events))) {
    fail(
      paste0("`", arg, "` has ", length(x), " values, and `events` has ", nrow(events), " rows."),
      "Give one for each row, or one for all."
    )
  }
  if (length(x) == nrow(events)) x else rep(x, nrow(events))
}

event_labels <- function(x, name) {
  seen <- number_values(x, name)
  if (inherits(x, "POSIXt")) {
    seen$labels <- full_time_labels(seen$values)
  }
  check_complete(seen, name)
}

time_kinds <- c("numbers", "dates", "date-times")

read_times <- function(time, in_seconds) {
  unit <- if (inherits(time, "Date")) {
    2L
  } else if (inherits(time, "POSIXt")) {
    3L
  } else {
    1L
  }
  if (
    unit == 1 &&
      !is.numeric(time) &&
      !inherits(time, "difftime") &&
      !(is.logical(time) && all(is.na(time)))
  ) {
    refuse_argument(
      "time",
      "numbers, dates or date-times",
      time,
      "Convert text with `as.POSIXct()` or `as.Date()`."
    )
  }
  values <- if (inherits(time, "difftime")) as.double(time, units = "secs") else as.double(time)
  list(unit = unit, values = if (unit == 2 && in_seconds) values * 86400 else values)
}

# lubridate's spans of time become difftimes, and anything else stays as it is.
span_to_difftime <- function(x, arg) {
  if (!isS4(x) || !inherits(x, c("Period", "Duration", "Interval"))) {
    return(x)
  }
  check_installed("lubridate", paste0("This `", arg, "`"))
  if (inherits(x, "Period") && any(x@year != 0 | x@month != 0, na.rm = TRUE)) {
    fail(
      paste0("`", arg, "` is in months or years, which have no fixed length."),
      "Give it in days, as in `lubridate::days(30)`."
    )
  }
  as.difftime(lubridate::time_length(x, "second"), units = "secs")
}

# A window that is a plain number is in the unit of the times.
window_in_unit_of <- function(window, time) {
  if (inherits(time, "difftime") && is_number(window)) {
    as.difftime(as.double(window), units = units(time))
  } else {
    window
  }
}

window_length <- function(window) {
  length <- if (inherits(window, "difftime")) as.double(window, units = "secs") else window
  if (!is_number(length) || length < 0) {
    refuse_argument("window", "a number from 0 up, or a difftime", window)
  }
  as.double(length)
}

# Events as src/glue_stream.cpp reads them. `modes` have labels and codes.
new_batch <- function(modes, weights, times = NULL) {
  list(
    labels = lapply(modes, `[[`, "labels"),
    codes = lapply(modes, `[[`, "codes"),
    weights = as.double(check_values(weights, "The weights")),
    times = times
  )
}

formula_batch <- function(events, formula, columns = names(events)) {
  check_given(formula)
  if (!inherits(formula, "formula")) {
    refuse_argument("formula", "a formula such as `weight ~ a + b` or `~ a + b`", formula)
  }
  found <- formula_columns(formula_terms(formula, columns), events, environment(formula))
  refuse_exposure(found$exposure)
  check_dim(rep(1, length(found$modes)))
  new_batch(
    Map(index_column, found$modes, names(found$modes)),
    found$value %||% rep(1, nrow(events))
  )
}
