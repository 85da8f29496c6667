#' Follow the densest box of an event stream
#'
#' A live stream takes weighted events, each naming one label of every mode, and keeps a box whose
#' *score* is at least 1/N of the best possible, with N modes. A box's *mass* is the total weight of
#' its events, and its score is its mass over its number of elements. This is DenseStream, and with
#' a window DenseAlert, by Shin and others (2017). For a finished table of events, see
#' [dense_alert()] and [box_densest()].
#'
#' With a window, the stream holds the events from `window` before the latest time up to that time,
#' both ends included, and its memory follows their number. Weights may then not be negative.
#'
#' Batches of any size give the same result. A bad batch is an error that names its row, and leaves
#' the stream as it was. An interrupted batch keeps the rows that it reached; printing the stream
#' shows how many events it has taken.
#'
#' Unlike most R objects, a stream is changed in place, and [saveRDS()] cannot keep it.
#' `stream_save()` writes it to a file from which `stream_load()` goes on exactly where it stopped.
#'
#' @section Scoring against history:
#' The densest box of a real log is often the same busy group all day. With `baseline = "history"`,
#' activity counts only by how far it exceeds what the stream's own past predicts. This needs a
#' finite window above 0, which sets the only time scale.
#'
#' An event joins the past when it leaves the window. Each cell and each element is expected to keep
#' its past rate, scaled up while the whole stream is busier than usual. Its *surprise* is the
#' Poisson deviance of its weight in the window against its weight in the past, or 0 if it is no
#' busier than expected. Nothing is surprising in the first window, and little while the past is
#' short.
#'
#' * A box's score is the surprise of its cells over its number of elements.
#' * An event's score is a sum over its cell and its elements. Each brings its surprise, times the
#'   square root of the window's share in all its weight, so that the familiar counts for less.
#' * An event whose surprises total `s` mean weights, with `s` above 100, joins the past with only
#'   `(100 / s)^2` of its weight. So a long attack stays unusual, and a lasting change is accepted
#'   slowly. In the scores of later events, a thousandth of the rest counts as if it were still in
#'   the window, so that what was unusual stays suspect.
#' * The past is halved every 2,048 windows, not counting times when the window is empty. Cells
#'   left with less than 0.3 of the mean weight are then forgotten, as are labels with no cell, so
#'   memory follows the cells of the last few thousand windows.
#'
#' @param modes A character vector: the names of two or more modes.
#' @param window A number from 0 up, `Inf` for none, or a span of time: a `difftime`, or a
#'   lubridate duration or period without months or years. A number is in the times' own unit: days
#'   for dates, seconds for date-times, and the unit of the first batch for `difftime`s. Beside any
#'   span of time, times that are plain numbers are taken as seconds.
#' @param baseline A string: `"history"` to score what is unusual for the stream, or `"none"` to
#'   score plain density.
#' @param undirected `NULL`, or the names or positions of two modes that are one set of vertices. An
#'   event then counts half in each direction, and one from a vertex to itself not at all. Both
#'   modes of a box list the members found in either. Weights may not be negative.
#' @param stream A `dense_stream`.
#' @param events A data frame with a column for each mode, and a row an event.
#' @param weight A numeric vector with a weight for each row or one for all, or a string naming such
#'   a column. A negative weight is a decrement, and may not take its cell below zero. See
#'   [boxclust-limits] for their range.
#' @param time The same for the times: numbers, dates, date-times or spans of time, which never go
#'   back. May be `NULL` if there is no window.
#' @param file A string: the path of a file.
#' @return `dense_stream()` and `stream_load()` give a `dense_stream`. `stream_push()` gives,
#'   invisibly, the box's score after each row or, against history, each event's own score.
#'   `stream_save()` gives the file. `stream_box()` gives a `dense_box`: a list with `members` (the
#'   labels in each mode), `mass`, `score` and, against history, the `expected` mass. It can go
#'   wherever a box can.
#' @references Shin, K., Hooi, B., Kim, J. and Faloutsos, C. (2017). DenseAlert: incremental
#'   dense-subtensor detection in tensor streams. *KDD 2017*, 1057-1066.
#' @examples
#' logins <- dense_stream(c("user", "host"), window = 10)
#' events <- data.frame(user = c("ann", "bo", "ann", "bo"), host = c("x", "x", "y", "y"), at = 1:4)
#' (stream_push(logins, events, time = "at"))
#' stream_box(logins)
#'
#' file <- tempfile()
#' stream_save(logins, file)
#' resumed <- stream_load(file)
#' stream_push(resumed, data.frame(user = "cy", host = "z"), time = 20)
#' resumed
#' @export
dense_stream <- function(modes, window = Inf, baseline = "none", undirected = NULL) {
  check_given(modes)
  if (
    !is.character(modes) ||
      length(modes) < 2 ||
      anyNA(modes) ||
      !all(nzchar(modes)) ||
      anyDuplicated(modes)
  ) {
    refuse_argument("modes", "two or more different names", modes)
  }
  check_dim(rep(1, length(modes)))
  window <- span_to_difftime(window, "window")
  new_stream(native(cpp_stream_new(
    enc2utf8(modes),
    window_length(window),
    inherits(window, "difftime"),
    stream_options(baseline, undirected, modes)
  )))
}

# As src/glue_stream.cpp reads them.
stream_options <- function(baseline, undirected, modes) {
  list(
    history = check_choice(baseline, c("none", "history")) == "history",
    undirected = if (is.null(undirected)) integer() else sort(check_modes(undirected, modes, 2))
  )
}

new_stream <- function(pointer) {
  structure(list(pointer = pointer), class = "dense_stream")
}

stream_pointer <- function(stream) {
  check_given(stream)
  if (!inherits(stream, "dense_stream") || !is.list(stream)) {
    refuse_argument("stream", "a stream from `dense_stream()` or `stream_load()`", stream)
  }
  stream[["pointer"]]
}

#' @rdname dense_stream
#' @export
stream_push <- function(stream, events, weight = 1, time = NULL) {
  pointer <- stream_pointer(stream)
  facts <- native(cpp_stream_facts(pointer))
  events <- check_events(events)
  absent <- setdiff(facts$modes, names(events))
  if (length(absent) > 0) {
    fail(
      paste0("`events` has no column `", absent[1], "`."),
      paste0("It needs ", enumerate(quote_code(facts$modes), most = 32), ".")
    )
  }
  times <- NULL
  if (!is.null(time)) {
    time <- span_to_difftime(event_column(time, events, "time"), "time")
    times <- read_times(time, facts$window_unit == 1)
  }
  if (!is.null(times) && !facts$time_unit %in% c(0, times$unit)) {
    fail(
      paste0(
        "`time` has ",
        time_kinds[times$unit],
        ", and the stream has had ",
        time_kinds[facts$time_unit],
        "."
      ),
      "Use one kind of time for a whole stream."
    )
  }
  modes <- Map(event_labels, .subset(events, facts$modes), facts$modes)
  batch <- new_batch(modes, event_column(weight, events, "weight"), times$values)
  sets_unit <- inherits(time, "difftime") && facts$time_unit == 0 && facts$window_unit == 0
  window_seconds <- if (sets_unit) window_length(window_in_unit_of(facts$window, time)) else NA
  time_unit <- times$unit %||% 0L
  invisible(engine(cpp_stream_push, pointer, batch, time_unit, window_seconds, threads = 1))
}

#' @rdname dense_stream
#' @export
stream_box <- function(stream) {
  new_dense_box(engine(cpp_stream_box, stream_pointer(stream), threads = 1))
}

#' @rdname dense_stream
#' @export
stream_save <- function(stream, file) {
  bytes <- native(cpp_stream_save(stream_pointer(stream)))
  write_atomically(file, function(draft) writeBin(bytes, draft))
}

#' @rdname dense_stream
#' @export
stream_load <- function(file) {
  new_stream(native(cpp_stream_load(read_bytes(existing_file(file)))))
}

#' @export
print.dense_stream <- function(x, ...) {
  facts <- native(cpp_stream_facts(stream_pointer(x)))
  write_wrapped(
    "A stream over ",
    paste(printable(facts$modes), collapse = " x "),
    if (is.finite(facts$window)) {
      paste0(" with a window of ", format(facts$window), if (facts$window_unit == 1) " seconds")
    },
    if (length(facts$undirected) > 0) ", undirected",
    if (facts$history) ", against its history",
    ": ",
    count_of(facts$events, "event"),
    " taken, ",
    count_of(facts$cells, "cell"),
    " held"
  )
  print(stream_box(x))
  invisible(x)
}

new_dense_box <- function(box) {
  box$members <- lapply(box$members, sort_labels)
  structure(box, class = "dense_box")
}

#' @export
print.dense_box <- function(x, ...) {
  if (x$mass == 0) {
    writeLines("An empty box")
  } else {
    writeLines(paste0(
      "A box of score ",
      format_number(x$score),
      " and mass ",
      format(x$mass),
      if (!is.null(x$expected)) paste0(", where ", format_number(x$expected), " was expected")
    ))
    print_sides(lengths(x$members), x$members)
  }
  invisible(x)
}
