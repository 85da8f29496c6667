# Each mode has its own stretch of one axis, so that a single scale can label all the panels.
# `down` tells which boxes are down, in a family that has such boxes, and is otherwise NULL.
plot_members <- function(tensor, boxes, down) {
  if (length(boxes) == 0) {
    return(plot_no_boxes())
  }
  modes <- setdiff(seq_along(tensor$dim), tensor$undirected[2])
  sides <- lapply(modes, function(mode) {
    labels <- tensor$dimnames[[mode]]
    members <- order_members(boxes, mode, labels)
    # A short mode, such as hours, reads best in its own order.
    labels[if (length(labels) <= 31) sort(members) else members]
  })
  signed <- !is.null(down)
  shades <- if (signed) {
    factor(down, c(FALSE, TRUE), c("Up", "Down"))
  } else {
    factor(seq_along(boxes) %% 2, 1:0)
  }
  colours <- stats::setNames(safe_colours(6)[if (signed) 2:1 else c(1, 6)], levels(shades))
  offsets <- cumsum(c(0, 2 * lengths(sides) + 10))
  titles <- make.unique(paste0(
    plot_text(names(tensor$dimnames)[modes], 16),
    "\n",
    format_count(lengths(sides)),
    " of ",
    format_count(tensor$dim[modes])
  ))
  bars <- do.call(
    rbind,
    Map(
      function(mode, labels, offset, title) {
        runs <- lapply(boxes, function(box) find_runs(match(box[[mode]], labels) + offset))
        first <- lapply(runs, `[[`, "first")
        box <- rep(seq_along(boxes), lengths(first))
        data.frame(
          mode = factor(title, titles),
          left = box - 0.45,
          right = box + 0.45,
          shade = shades[box],
          top = unlist(first) - 0.5,
          bottom = unlist(lapply(runs, `[[`, "last")) + 0.5
        )
      },
      modes,
      sides,
      offsets[seq_along(modes)],
      titles
    )
  )
  # A long mode gets a label for every so many elements.
  named <- lapply(sides, function(labels) {
    unique(round(seq(1, length(labels), length.out = min(length(labels), 45))))
  })
  ggplot2::ggplot(
    bars,
    mapping(xmin = "left", xmax = "right", ymin = "top", ymax = "bottom", fill = "shade")
  ) +
    ggplot2::geom_rect(show.legend = signed) +
    ggplot2::facet_wrap("mode", scales = "free_y", nrow = ceiling(length(modes) / 4)) +
    ggplot2::scale_fill_manual(name = NULL, values = colours) +
    ggplot2::scale_x_continuous(
      "Box",
      breaks = function(range) unique(pmax(round(pretty(range)), 1)),
      limits = c(0.5, length(boxes) + 0.5)
    ) +
    ggplot2::scale_y_reverse(
      breaks = unlist(Map(`+`, named, offsets[seq_along(modes)])),
      labels = plot_text(unlist(Map(`[`, sides, named)), 16),
      expand = c(0, 0)
    ) +
    ggplot2::theme_minimal() +
    ggplot2::theme(
      panel.grid.minor = ggplot2::element_blank(),
      axis.text.y = ggplot2::element_text(size = 7)
    )
}
