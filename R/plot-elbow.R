plot_elbow <- function(fits) {
  names <- make.unique(plot_text(names(fits) %||% "fit", 30))
  curves <- do.call(rbind, Map(function(fit, name) {
    parts <- summary_parts(fit)
    boxes <- c(0L, seq_along(fit))
    data.frame(
      summary = factor(name, names), boxes = boxes, rss = c(parts$null_rss, parts$figures$rss),
      elbow = boxes > 0 & boxes == box_elbow(fit)
    )
  }, unname(fits), names))
  several <- length(fits) > 1
  elbows <- curves[curves$elbow, ]
  lines <- curves[curves$summary %in% curves$summary[curves$boxes > 0], ]
  ggplot2::ggplot(curves, mapping(x = "boxes", y = "rss", colour = "summary")) +
    ggplot2::geom_line(data = lines) +
    ggplot2::geom_point(size = if (max(curves$boxes) > 60) 0.4 else 1.5) +
    ggplot2::geom_point(data = elbows, shape = 21, size = 5, stroke = 1, show.legend = FALSE) +
    ggplot2::scale_x_continuous(breaks = function(range) unique(pmax(round(pretty(range)), 0))) +
    ggplot2::scale_colour_manual(values = safe_colours(length(fits)), guide = if (several) "legend" else "none") +
    ggplot2::labs(
      x = "Number of boxes", y = "Residual sum of squares", colour = NULL,
      subtitle = if (several) "Rings mark the elbows" else if (nrow(elbows) == 0) "No boxes" else paste("The ring marks the elbow, at box", elbows$boxes)
    ) +
    ggplot2::theme_minimal()
}

# An aesthetic mapping to the columns so named.
mapping <- function(...) {
  do.call(ggplot2::aes, lapply(list(...), as.name))
}

plot_text <- function(labels, width = 20) {
  shorten(printable(labels), width)
}

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
safe_colours <- function(n) {
  okabe_ito <- c("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
  if (n <= length(okabe_ito)) okabe_ito[seq_len(n)] else grDevices::hcl.colors(n, "viridis")
}
