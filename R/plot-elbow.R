plot_elbow <- function(given, named) {
  fits <- name_summaries(given)
  names <- names(fits)
  curves <- do.call(
    rbind,
    Map(
      function(fit, name) {
        parts <- summary_parts(fit)
        boxes <- c(0L, seq_along(fit))
        data.frame(
          summary = factor(name, names),
          boxes = boxes,
          rss = c(parts$null_rss, parts$figures$rss),
          elbow = boxes %in% find_elbow(parts)
        )
      },
      unname(fits),
      names
    )
  )
  fuzzy <- vapply(fits, function(fit) summary_parts(fit)$family == "fuzzy", NA)
  loss <- c("Deviance", "RSS or deviance", "Residual sum of squares")[1 + any(fuzzy) + all(fuzzy)]
  several <- length(fits) > 1
  elbows <- curves[curves$elbow, ]
  lines <- curves[curves$summary %in% curves$summary[curves$boxes > 0], ]
  ggplot2::ggplot(curves, mapping(x = "boxes", y = "rss", colour = "summary")) +
    ggplot2::geom_line(data = lines) +
    ggplot2::geom_point(size = if (max(curves$boxes) > 60) 0.4 else 1.5) +
    ggplot2::geom_point(data = elbows, shape = 21, size = 5, stroke = 1, show.legend = FALSE) +
    list(if (!is.null(named)) elbow_names(curves, box_names(fits[[1]], named))) +
    ggplot2::scale_x_continuous(breaks = function(range) unique(pmax(round(pretty(range)), 0))) +
    ggplot2::scale_colour_manual(
      values = safe_colours(length(fits)),
      guide = if (several) "legend" else "none"
    ) +
    ggplot2::labs(
      x = "Number of boxes",
      y = loss,
      colour = NULL,
      subtitle = if (max(curves$boxes) == 0) {
        "No boxes"
      } else if (nrow(elbows) == 0) {
        if (several) "The curves have no elbow" else "The curve has no elbow"
      } else if (several) {
        paste0(
          "Rings mark the elbows",
          if (nrow(elbows) < length(fits)) "; a curve without a ring has no elbow"
        )
      } else {
        paste("The ring marks the elbow, at box", elbows$boxes)
      }
    ) +
    ggplot2::theme_minimal()
}

# The first summary's points follow its point for no box.
elbow_names <- function(curves, names) {
  points <- cbind(curves[1 + seq_along(names), ], name = plot_text(names, 24))
  ggplot2::geom_text(
    mapping(label = "name"),
    points[nzchar(names), ],
    size = 3,
    hjust = "inward",
    vjust = -1.3,
    check_overlap = TRUE,
    show.legend = FALSE
  )
}

# Summaries, with lists of them spliced in, each named by its name or else by its method.
name_summaries <- function(given) {
  fits <- do.call(
    c,
    Map(
      function(x, name) {
        if (is.list(x) && !is.object(x)) x else stats::setNames(list(x), name)
      },
      unname(given),
      rlang::names2(given)
    )
  )
  names <- rlang::names2(fits)
  methods <- mapply(
    function(fit, name) summary_parts(fit, if (nzchar(name)) name else "...")$method,
    fits,
    names
  )
  stats::setNames(fits, make.unique(plot_text(ifelse(nzchar(names), names, methods), 30), " "))
}
