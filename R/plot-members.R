plot_members <- function(parts, titles, classes) {
  tensor <- parts$tensor
  modes <- setdiff(seq_along(tensor$dim), tensor$undirected[2])
  classes <- classes_by_mode(classes, tensor, modes)[modes]
  if (length(titles) == 0) {
    return(plot_no_boxes())
  }
  shown <- seq_along(titles)
  boxes <- parts$boxes[shown]
  axes <- Map(members_axis, list(tensor), modes, list(boxes), classes)
  panels <- make.unique(vapply(axes, `[[`, "", "title"))
  by_panel <- function(rows) {
    tables <- lapply(seq_along(modes), function(i) {
      table <- rows(i)
      if (NROW(table) > 0) cbind(table, mode = factor(panels[i], panels))
    })
    do.call(rbind, tables)
  }
  bars <- by_panel(function(i) {
    box_runs(boxes, modes[i], tensor$dimnames[[modes[i]]][axes[[i]]$elements], axes[[i]])
  })
  signed <- parts$family == "gaussian"
  down <- if (signed) parts$model$effects[bars$box] < 0 else FALSE
  bars <- cbind(bars, left = bars$box - 0.42, right = bars$box + 0.42)
  bars$shade <- factor(down, c(FALSE, TRUE), c("Up", "Down"))
  stretches <- by_panel(function(i) {
    elements <- axes[[i]]$elements
    if (!is.null(classes[[i]])) {
      class_stretches(classes[[i]][elements], seq_along(elements), axes[[i]])
    }
  })
  ends <- by_panel(function(i) data.frame(y = range(axes[[i]]$from, axes[[i]]$to)))
  named <- any(titles != shown)
  strip <- 0.4 - 0.04 * length(boxes)
  ggplot2::ggplot(bars) +
    ggplot2::geom_rect(
      mapping(xmin = "left", xmax = "right", ymin = "from", ymax = "to", fill = "shade"),
      show.legend = c(fill = signed, colour = FALSE)
    ) +
    ggplot2::geom_blank(mapping(y = "y"), ends) +
    list(if (!is.null(stretches)) list(class_strip(stretches, strip, TRUE), class_scale(classes))) +
    ggplot2::facet_wrap("mode", scales = "free_y", nrow = ceiling(length(modes) / 4)) +
    ggplot2::scale_fill_manual(
      NULL,
      values = if (signed) c(Up = "#B2182B", Down = "#2166AC") else c(Up = "#34495E"),
      guide = if (signed) "legend" else "none"
    ) +
    ggplot2::scale_x_continuous(
      "Box",
      breaks = shown,
      labels = titles,
      guide = legible_guide(angle = if (named) 90)
    ) +
    ggplot2::scale_y_reverse(
      NULL,
      breaks = unlist(lapply(axes, `[[`, "breaks")),
      labels = unlist(lapply(axes, `[[`, "labels")),
      expand = c(0, 0),
      guide = legible_guide()
    ) +
    ggplot2::theme_minimal() +
    ggplot2::theme(
      panel.grid.minor = ggplot2::element_blank(),
      panel.grid.major = ggplot2::element_line(linewidth = 0.25),
      axis.text = ggplot2::element_text(size = 7)
    )
}

# Each mode has its own stretch of one axis, so that a single scale can label all the panels.
members_axis <- function(tensor, mode, boxes, classes) {
  labels <- tensor$dimnames[[mode]]
  members <- order_members(boxes, mode, labels, classes)
  if (mode %in% tensor$ordered) {
    axis <- c(ordered_axis(tensor, mode), list(elements = seq_along(labels)))
  } else {
    # A short mode, such as hours, reads best in its own order.
    elements <- if (length(labels) <= 31 && is.null(classes)) sort(members) else members
    places <- seq_along(elements)
    # A long mode gets a label for every so many elements.
    named <- seq(1, length(places), by = if (length(places) <= 60) 1 else length(places) %/% 25)
    axis <- list(
      from = places - 0.5,
      to = places + 0.5,
      breaks = named,
      labels = plot_text(labels[elements[named]], 16),
      elements = elements
    )
  }
  ends <- range(axis$from, axis$to)
  placed <- c("from", "to", "breaks")
  axis[placed] <- lapply(axis[placed], function(at) 2 * mode + (at - ends[1]) / diff(ends))
  axis$title <- paste0(
    plot_text(names(tensor$dimnames)[mode], 16),
    "\n",
    format_count(length(members)),
    " of ",
    format_count(length(labels))
  )
  axis
}
