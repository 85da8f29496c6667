# Whether a column's values have an order that means something. A plain number may be an id, but a
# computed one is a bin. A file has its dates as text.
is_ordered_column <- function(x, labels, computed = FALSE) {
  is.ordered(x) ||
    inherits(x, c("Date", "POSIXt", "difftime")) ||
    computed && is.numeric(x) ||
    !is.factor(x) && !is.null(label_times(labels))
}

# The dates or times that labels spell as ISO 8601 does, or NULL if any is something else.
label_times <- function(labels) {
  pattern <- "^\\d{4}-\\d\\d-\\d\\d([ T]\\d\\d:\\d\\d(:\\d\\d([.]\\d+)?)?Z?)?$"
  matches <- function(labels) all(grepl(pattern, labels, useBytes = TRUE))
  if (!matches(labels[1]) || !matches(labels)) {
    return(NULL)
  }
  times <- if (all(nchar(labels) == 10)) {
    as.Date(labels, "%F")
  } else {
    clock <- chartr("T", " ", sub("Z", "", labels, fixed = TRUE))
    padding <- substring(" 00:00:00", nchar(clock) - 9)
    as.POSIXct(paste0(clock, padding), "UTC", format = "%F %H:%M:%OS")
  }
  if (!anyNA(times)) times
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
    refuse_alphabetical(tensor$dimnames[[mode]], names(tensor$dimnames)[mode])
  }
  modes
}

# Text is sorted, which puts April first.
refuse_alphabetical <- function(labels, mode) {
  days <- paste0(c("Mon", "Tues", "Wednes", "Thurs", "Fri", "Satur", "Sun"), "day")
  for (calendar in list(month.name, month.abb, days, substr(days, 1, 3))) {
    place <- match(tolower(utils::head(labels, 13)), tolower(calendar))
    # A year or a week may start anywhere, but goes round only once.
    if (!anyNA(place) && sum(diff(c(place, place[1])) < 0) > 1) {
      fail(
        paste0("Mode `", mode, "` is out of calendar order: ", format_labels(labels, 30), "."),
        "Make it a factor whose levels are in order."
      )
    }
  }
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
