#' Find when a group suddenly acts together
#'
#' `dense_alert()` slides a window over time-stamped events, scores the densest box in it after each
#' event, and reports the highest peaks with their members. `box_densest()` finds one such box in
#' all the events at once, by peeling. Scores are as in [dense_stream()]: a box's total weight over
#' its number of elements, at least 1/N of the best possible with N modes.
#'
#' The order of the rows plays no part: events are taken by time, and within one time by their
#' labels. An alert is a local peak of the score that is more than a window away from every higher
#' alert.
#'
#' @param events A data frame with a row an event.
#' @param formula A formula: `weight ~ a + b`, or `~ a + b` for weights of 1. Terms may be calls.
#'   Negative weights are for `box_densest()` only, and no cell may total less than 0.
#' @param time A string: the name of a column of numbers, dates, date-times or spans of time.
#' @param top A whole number or `Inf`: the most alerts to report.
#' @inheritParams dense_stream
#' @return `box_densest()` gives a `dense_box`. `dense_alert()` gives a list of class `dense_alert`:
#'   * `scores`, a data frame with the `time` and `score` of each event, in order of time;
#'   * `alerts`, a data frame with the `time`, `score` and `mass` of each alert, highest first;
#'   * `boxes`, the `dense_box` of each alert.
#'
#'   Its `plot()` draws the score with the alerts marked and returns the ggplot invisibly;
#'   `autoplot()` only returns it.
#' @inherit dense_stream references
#' @examples
#' set.seed(1)
#' reviews <- data.frame(
#'   minute = runif(3000, 0, 1000), user = sample(300, 3000, TRUE), shop = sample(100, 3000, TRUE)
#' )
#' ring <- expand.grid(minute = 600, user = 1:8, shop = 41:45)
#' alerts <- dense_alert(rbind(reviews, ring), ~ user + shop, "minute", window = 20, top = 3)
#' alerts
#' alerts$boxes[[1]]
#' plot(alerts)
#'
#' box_densest(nyc_routes, service ~ carrier + dest)
#' @export
dense_alert <- function(events, formula, time, window, top = 10) {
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
  time <- span_to_difftime(event_column(time, events, "time"), "time")
  span <- window_in_unit_of(span, time)
  if (inherits(time, "POSIXlt")) {
    time <- as.POSIXct(time)
  }
  batch$times <- read_times(time, inherits(span, "difftime"))$values
  batch$rows <- do.call(
    order,
    c(list(batch$times), unname(batch$codes), list(batch$weights, method = "radix"))
  )
  batch$codes <- lapply(batch$codes, take, batch$rows)
  batch[c("weights", "times")] <- lapply(batch[c("weights", "times")], take, batch$rows)
  found <- engine(cpp_dense_alert, batch, window_length(span), top, threads = 1)
  time <- unname(time[batch$rows])
  boxes <- lapply(found$boxes, new_dense_box)
  alerts <- list(
    time = time[found$peaks],
    score = found$scores[found$peaks],
    mass = vapply(boxes, `[[`, 0, "mass")
  )
  structure(
    list(
      scores = new_data_frame(list(time = time, score = found$scores)),
      alerts = new_data_frame(alerts),
      boxes = boxes,
      window = window
    ),
    class = "dense_alert"
  )
}

#' @rdname dense_alert
#' @export
box_densest <- function(events, formula) {
  events <- check_events(events)
  new_dense_box(engine(cpp_densest, formula_batch(events, formula), threads = 1))
}

#' @export
print.dense_alert <- function(x, n = 15, ...) {
  write_wrapped(
    count_of(nrow(x$alerts), "alert"),
    " in ",
    count_of(nrow(x$scores), "event"),
    ", with a window of ",
    format(x$window)
  )
  if (nrow(x$alerts) > 0) {
    boxes <- as_boxes(x)
    figures <- list(
      time = format(x$alerts$time),
      score = format_number(x$alerts$score),
      mass = format(x$alerts$mass, digits = 4)
    )
    print_boxes(boxes, modes_of(boxes), figures, check_count(n))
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
  ggplot2::ggplot(thin_scores(object$scores), mapping(x = "time", y = "score")) +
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
      y = "Score of the densest box",
      subtitle = "Alerts are numbered by rank"
    ) +
    ggplot2::theme_minimal()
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
