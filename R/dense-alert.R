#' Find when a group suddenly acts together
#'
#' `dense_alert()` slides a window over time-stamped events, scores the densest box in it after each
#' event, and reports the highest peaks with their members. `box_densest()` finds one such box in
#' all the events at once, by peeling. Scores are as in [dense_stream()]: a box's total weight over
#' its number of elements, at least 1/N of the best possible with N modes.
#'
#' For most logs, use `baseline = "history"`: it reports what is unusual, not what is always busy.
#' The box is then found about three times a window, and its score stands in between. An alert lasts
#' for as long as the box keeps most of its members and a quarter of its peak's score.
#'
#' The order of the rows plays no part: events are taken by time, and within one time by their
#' labels. An alert is a local peak of the score that is more than a window away from every higher
#' alert, and not a part of one.
#'
#' @inheritSection dense_stream Scoring against history
#'
#' @param events A data frame with a row an event.
#' @param formula A formula: `weight ~ a + b`, or `~ a + b` for weights of 1. Terms may be calls.
#'   Negative weights are for `box_densest()` only, and no cell may total less than 0.
#' @param time A string: the name of a column of numbers, dates, date-times or spans of time.
#' @param top A whole number or `Inf`: the most alerts to report.
#' @inheritParams dense_stream
#' @param n A whole number or `Inf`: the most boxes to find, each the densest in the events that the
#'   earlier ones left.
#' @return `box_densest()` gives a `dense_box` or, with `n` above 1, a list of them.
#'
#'   `dense_alert()` gives a list of class `dense_alert`:
#'   * `scores`, a data frame with a row for each event, in order of time: its `time`, the box's
#'     `score`, its `row` in `events`, and its `event_score`. Against history, that is how unusual
#'     the event itself is. With no baseline, it is the box's score.
#'   * `alerts`, a data frame with a row for each alert, highest first: the `time` and `score` of
#'     its peak, the `start` and `end` of its members' events, their `mass`, and the mass `expected`
#'     in as many windows, at least one (`NA` with no baseline).
#'   * `boxes`, the `dense_box` of each alert.
#'
#'   `tidy()` gives the alerts with their rank as `box` and their number of elements as `size`.
#'   `glance()` gives one row with `events`, `alerts`, `window`, `baseline` and `max_score`.
#'   [box_members()] lists the members. `plot()` draws the score with the alerts marked and returns
#'   the ggplot invisibly; `autoplot()` only returns it.
#' @inherit dense_stream references
#' @examples
#' set.seed(1)
#' reviews <- data.frame(
#'   minute = runif(3000, 0, 1000), user = sample(300, 3000, TRUE), shop = sample(100, 3000, TRUE)
#' )
#' ring <- expand.grid(minute = 600, user = 1:8, shop = 41:45)
#' alerts <- dense_alert(
#'   rbind(reviews, ring), ~ user + shop, "minute",
#'   window = 20, top = 3, baseline = "history"
#' )
#' alerts
#' alerts$boxes[[1]]
#' plot(alerts)
#'
#' box_densest(nyc_routes, service ~ carrier + dest)
#' @export
dense_alert <- function(
  events,
  formula,
  time,
  window,
  top = 10,
  baseline = "none",
  undirected = NULL
) {
  events <- check_events(events)
  top <- check_count(top, 0)
  check_given(window)
  span <- span_to_difftime(window, "window")
  check_given(time)
  name <- substitute(time)
  if (
    is.name(name) &&
      as.character(name) %in% names(events) &&
      !is_string(tryCatch(time, error = function(error) NULL))
  ) {
    time <- as.character(name)
  }
  batch <- formula_batch(events, formula, setdiff(names(events), if (is_string(time)) time))
  options <- stream_options(baseline, undirected, names(batch$labels))
  time <- span_to_difftime(event_column(time, events, "time"), "time")
  span <- window_in_unit_of(span, time)
  if (inherits(time, "POSIXlt")) {
    time <- as.POSIXct(time)
  }
  batch$times <- read_times(time, inherits(span, "difftime"))$values
  keys <- label_keys(batch, options$undirected)
  batch$rows <- do.call(order, c(list(batch$times), keys, list(batch$weights, method = "radix")))
  batch$codes <- lapply(batch$codes, take, batch$rows)
  batch[c("weights", "times")] <- lapply(batch[c("weights", "times")], take, batch$rows)
  found <- engine(cpp_dense_alert, batch, window_length(span), top, options, threads = 1)
  time <- unname(time[batch$rows])
  boxes <- lapply(found$boxes, new_dense_box)
  alerts <- list(
    time = time[found$peaks],
    score = found$scores[found$peaks],
    mass = vapply(boxes, `[[`, 0, "mass"),
    start = time[found$starts],
    end = time[found$ends],
    expected = vapply(boxes, function(box) box$expected %||% NA_real_, 0)
  )
  scores <- list(
    time = time,
    score = found$scores,
    row = batch$rows,
    event_score = if (options$history) found$event_scores else found$scores
  )
  structure(
    list(
      scores = new_data_frame(scores),
      alerts = new_data_frame(alerts),
      boxes = boxes,
      window = window,
      baseline = as.vector(baseline)
    ),
    # The window in the unit of `as.double(time)`.
    reach = window_length(span) / time_scale(time, span),
    undirected = if (!is.null(undirected)) names(batch$labels)[options$undirected],
    class = "dense_alert"
  )
}

# Keys that sort rows by their labels, whichever way an undirected event is written.
label_keys <- function(batch, pair) {
  keys <- unname(batch$codes)
  if (length(pair) > 0) {
    vertices <- sort_labels(unique(unlist(batch$labels[pair], use.names = FALSE)))
    ends <- lapply(pair, function(mode) match(batch$labels[[mode]], vertices)[keys[[mode]]])
    keys[pair] <- list(do.call(pmin, ends), do.call(pmax, ends))
  }
  keys
}

# What the engine sees as the length of one unit of the times.
time_scale <- function(time, window) {
  if (inherits(time, "difftime")) {
    return(window_length(as.difftime(1, units = units(time))))
  }
  if (inherits(time, "Date") && inherits(window, "difftime")) 86400 else 1
}

#' @rdname dense_alert
#' @export
box_densest <- function(events, formula, n = 1) {
  events <- check_events(events)
  n <- check_count(n, 1)
  batch <- formula_batch(events, formula)
  densest <- function() new_dense_box(engine(cpp_densest, batch, threads = 1))
  if (n == 1) {
    return(densest())
  }
  boxes <- list()
  while (length(boxes) < n) {
    box <- densest()
    if (box$mass == 0) {
      break
    }
    boxes[[length(boxes) + 1]] <- box
    members <- Map(`%in%`, batch$labels, box$members)
    batch$weights[Reduce(`&`, Map(take, members, batch$codes))] <- 0
  }
  boxes
}

#' @rdname dense_alert
#' @export
tidy.dense_alert <- function(x, ...) {
  modes <- alert_modes(x)
  size <- vapply(x$boxes, function(box) sum(lengths(box$members[modes])), 0L)
  new_data_frame(c(list(box = seq_along(x$boxes)), x$alerts, list(size = size)))
}

#' @rdname dense_alert
#' @export
glance.dense_alert <- function(x, ...) {
  new_data_frame(list(
    events = nrow(x$scores),
    alerts = nrow(x$alerts),
    window = x$window,
    baseline = x$baseline %||% "none",
    max_score = max(0, x$scores$score)
  ))
}

# The second of two undirected modes only repeats the first.
alert_modes <- function(x) {
  setdiff(modes_of(as_boxes(x)), attr(x, "undirected")[2])
}

is_against_history <- function(x) {
  identical(x$baseline, "history")
}

#' @export
print.dense_alert <- function(x, n = 15, ...) {
  write_wrapped(
    count_of(nrow(x$alerts), "alert"),
    " in ",
    count_of(nrow(x$scores), "event"),
    ", with a window of ",
    format(x$window),
    if (is_against_history(x)) ", against their history"
  )
  if (nrow(x$alerts) > 0) {
    boxes <- as_boxes(x)
    figures <- list(
      time = format(x$alerts$time),
      score = format_number(x$alerts$score),
      mass = format(x$alerts$mass, digits = 4)
    )
    if (is_against_history(x)) {
      names(figures)[1] <- "start"
      figures$start <- format(x$alerts$start)
      figures$expected <- format_number(x$alerts$expected)
    }
    print_boxes(boxes, alert_modes(x), figures, check_count(n))
  }
  invisible(x)
}

#' @rdname dense_alert
#' @param x,object A `dense_alert`.
#' @param ... Unused.
#' @export
plot.dense_alert <- function(x, ...) {
  draw(autoplot.dense_alert(x, ...))
}

#' @rdname dense_alert
#' @exportS3Method ggplot2::autoplot
autoplot.dense_alert <- function(object, ...) { # nolint: object_name_linter.
  check_dots(...)
  alerts <- object$alerts
  alerts$rank <- seq_len(nrow(alerts))
  marked <- safe_colours(2)[2]
  best <- if (is_against_history(object)) "most unusual" else "densest"
  line <- fall_in_gaps(object$scores[c("time", "score")], attr(object, "reach") %||% Inf)
  ggplot2::ggplot(thin_scores(line), mapping(x = "time", y = "score")) +
    list(if (nrow(object$scores) > 1) ggplot2::geom_step(colour = safe_colours(1))) +
    ggplot2::geom_point(data = alerts, colour = marked, size = 2) +
    ggplot2::geom_text(
      mapping(label = "rank"),
      alerts,
      colour = marked,
      vjust = -0.7,
      check_overlap = TRUE
    ) +
    ggplot2::scale_y_continuous(limits = c(0, NA), expand = ggplot2::expansion(c(0, 0.1))) +
    ggplot2::labs(
      x = "Time",
      y = paste("Score of the", best, "box"),
      subtitle = "Alerts are numbered by rank"
    ) +
    ggplot2::theme_minimal()
}

# Adds a score of 0 wherever the window runs empty before the next event.
fall_in_gaps <- function(scores, window) {
  last <- which(diff(as.double(scores$time)) > window)
  rows <- sort(c(seq_len(nrow(scores)), last), method = "radix")
  line <- lapply(scores, take, rows)
  added <- last + seq_along(last)
  line$time[added] <- line$time[added] + window
  line$score[added] <- 0
  new_data_frame(line)
}

# The lowest, highest and last score of each sliver of time draw the same line as all of them.
thin_scores <- function(scores, slivers = 2000) {
  if (nrow(scores) <= 3 * slivers) {
    return(scores)
  }
  time <- as.double(scores$time)
  sliver <- findInterval(time, seq(time[1], time[length(time)], length.out = slivers))
  by_score <- order(sliver, scores$score, method = "radix")
  last <- which(diff(c(sliver, Inf)) > 0)
  scores[sort(unique(c(by_score[last], by_score[c(1, last[-length(last)] + 1)], last))), ]
}
