plot_timeline <- function(parts, titles, mode) {
  tensor <- parts$tensor
  mode <- timeline_mode(tensor, mode)
  if (length(titles) == 0) {
    return(plot_no_boxes())
  }
  shown <- seq_along(titles)
  boxes <- strongest_first(parts, length(shown))[shown]
  axis <- ordered_axis(tensor, mode)
  shading <- box_shading(parts, shown)
  bars <- box_runs(boxes, mode, tensor$dimnames[[mode]], axis)
  bars <- cbind(bars, top = bars$box - 0.35, bottom = bars$box + 0.35)
  bars$shade <- shading$values[bars$box]
  others <- setdiff(seq_along(tensor$dim), c(mode, tensor$undirected[2]))
  others <- utils::head(if (length(others) == 0) mode else others, 3)
  members <- vapply(
    boxes,
    function(box) {
      paste(vapply(box[others], format_labels, "", 36 %/% length(others)), collapse = " | ")
    },
    ""
  )
  ggplot2::ggplot(
    bars,
    mapping(xmin = "from", xmax = "to", ymin = "top", ymax = "bottom", fill = "shade")
  ) +
    ggplot2::geom_rect(colour = "grey30", linewidth = 0.15) +
    shading$scale +
    ggplot2::scale_x_continuous(
      plot_text(names(tensor$dimnames)[mode], 30),
      breaks = axis$breaks,
      labels = axis$labels,
      limits = c(min(axis$from), max(axis$to)),
      expand = c(0.01, 0),
      guide = legible_guide()
    ) +
    ggplot2::scale_y_reverse(
      "Box",
      breaks = shown,
      labels = ifelse(titles == shown, paste0(shown, ": ", members), titles),
      guide = legible_guide()
    ) +
    ggplot2::theme_minimal() +
    ggplot2::theme(
      panel.grid.minor = ggplot2::element_blank(),
      axis.text = ggplot2::element_text(size = 8),
      axis.text.y = ggplot2::element_text(hjust = 0),
      legend.title = ggplot2::element_text(size = 9)
    )
}

timeline_mode <- function(tensor, mode) {
  names <- names(tensor$dimnames)
  mode <- if (is.null(mode)) tensor$ordered[1] else check_modes(mode, names, 1, "modes")
  if (!isTRUE(mode %in% tensor$ordered)) {
    fail(
      "A timeline needs an ordered mode.",
      if (length(tensor$ordered) > 0) {
        paste0("`modes` may be ", enumerate(quote_text(names[tensor$ordered]), "or"), ".")
      } else {
        "Name one with `ordered =` when you fit."
      }
    )
  }
  mode
}
