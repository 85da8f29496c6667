# Whether a column's values have an order that means something. A plain number may be an id, but a
# computed one is a bin. A file has its dates as text.
is_ordered_column <- function(x, labels, computed = FALSE) {
  if (is.factor(x) || inherits(x, c("Date", "POSIXt", "difftime")) || computed && is.numeric(x)) {
    return(is.ordered(x) || !is.factor(x))
  }
  readings <- time_readings(labels)
  if (length(readings) > 1) {
    hint(
      "Dates such as ", quote_text(labels[1]), " could have the day or the month first, so they ",
      "are taken as labels with no order. Convert them with `as.Date()` and a format."
    )
  }
  length(readings) == 1
}

# Adds the modes that `named` gives to the ordered ones. FALSE leaves none.
order_modes <- function(tensor, named, arg = "ordered") {
  modes <- if (!isFALSE(named)) c(tensor[["ordered"]], named_modes(tensor, named, arg))
  tensor["ordered"] <- list(if (length(modes) > 0) sort(unique(modes)))
  tensor
}

named_modes <- function(tensor, named, arg) {
  if (!is.null(named) && !is.atomic(named)) {
    named <- list(named)
  }
  modes <- vapply(unname(named), check_modes, 0L, names(tensor$dimnames), 1, arg, USE.NAMES = FALSE)
  if (any(modes %in% tensor$undirected)) {
    fail(paste0("An undirected mode cannot be `", arg, "`."), "Name only the other modes.")
  }
  for (mode in modes) {
    if (is_out_of_calendar_order(tensor$dimnames[[mode]])) {
      fail(
        paste0(
          "Mode `", names(tensor$dimnames)[mode], "` may be out of calendar order: ",
          format_labels(tensor$dimnames[[mode]], 30), "."
        ),
        "Make it dates with `as.Date()`, or a factor whose levels are in order."
      )
    }
  }
  modes
}

# Text is sorted, which puts April first. Dates that can be read in two ways must be in order in
# both.
is_out_of_calendar_order <- function(labels) {
  days <- paste0(c("Mon", "Tues", "Wednes", "Thurs", "Fri", "Satur", "Sun"), "day")
  for (calendar in list(month.name, month.abb, days, substr(days, 1, 3))) {
    place <- match(tolower(utils::head(labels, 13)), tolower(calendar))
    # A year or a week may start anywhere, but goes round only once.
    if (!anyNA(place)) {
      return(sum(diff(c(place, place[1])) < 0) > 1)
    }
  }
  is_shuffled <- function(times) is.unsorted(times) && is.unsorted(rev(times))
  any(vapply(time_readings(labels), is_shuffled, NA))
}

# Each element's place on a real axis: a POSIXct, a Date, a number, or else its rank. `mode` is a
# name or a position.
mode_positions <- function(tensor, mode) {
  labels <- tensor$dimnames[[mode]]
  instants <- tensor$recipe$times[[names(tensor$dimnames[mode])]]
  places <- if (is.null(instants)) {
    label_times(labels) %||% suppressWarnings(as.numeric(labels))
  } else {
    .POSIXct(unname(instants[labels]), attr(instants, "tzone"))
  }
  if (all(is.finite(places)) && !is.unsorted(places, strictly = TRUE)) places else seq_along(labels)
}

# The labels of each ordered mode, by its name.
ordered_labels <- function(tensor) {
  tensor$dimnames[tensor[["ordered"]]]
}

is_sound_order <- function(x) {
  ordered <- x[["ordered"]]
  is.null(ordered) ||
    is.integer(ordered) && all(ordered %in% seq_along(x$dim)) && !anyDuplicated(ordered)
}
