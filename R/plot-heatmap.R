plot_heatmap <- function(parts, boxes, modes, facet) {
  tensor <- parts$tensor
  names <- names(tensor$dimnames)
  facet <- if (!is.null(facet)) check_modes(facet, names, 1)
  modes <- check_modes(
    modes %||% utils::head(setdiff(order(-tensor$dim), facet), 2),
    names,
    2,
    "modes"
  )
  if (any(facet %in% modes)) {
    fail("`facet` must be a mode other than the two in `modes`.")
  }
  most <- if (is.null(facet)) 200 else 70
  axes <- lapply(modes, function(mode) heatmap_axis(boxes, mode, tensor$dimnames[[mode]], most))
  panels <- if (!is.null(facet)) heatmap_panels(boxes, facet, tensor$dimnames[[facet]])
  bins <- lapply(tensor$dim, rep_len, x = 1L)
  bins[c(modes, facet)] <- lapply(c(axes, if (!is.null(facet)) list(panels)), `[[`, "bins")
  shading <- heatmap_shading(parts, bins)
  tiles <- expand.grid(lapply(bins, function(side) seq_len(max(side))))
  tiles <- data.frame(
    row = tiles[[modes[1]]],
    column = tiles[[modes[2]]],
    panel = if (is.null(facet)) 1 else tiles[[facet]],
    mean = shading$values
  )
  outlines <- heatmap_outlines(boxes, modes, axes, tensor$dimnames, facet, panels)
  averaged <- setdiff(seq_along(names), c(modes, facet))
  outline_colour <- shading$outline
  ggplot2::ggplot(tiles[tiles$panel <= max(length(panels$labels), 1), ]) +
    ggplot2::geom_raster(mapping(x = "column", y = "row", fill = "mean")) +
    ggplot2::geom_rect(
      mapping(xmin = "left", xmax = "right", ymin = "top", ymax = "bottom"),
      outlines,
      fill = NA,
      colour = outline_colour
    ) +
    ggplot2::geom_label(
      mapping(x = "left", y = "top", label = "box"),
      outlines,
      colour = outline_colour,
      size = 2.8,
      hjust = 0,
      vjust = 1,
      label.padding = ggplot2::unit(0.1, "lines")
    ) +
    shading$scale +
    heatmap_scale(ggplot2::scale_x_continuous, axes[[2]], names[modes[2]]) +
    heatmap_scale(ggplot2::scale_y_reverse, axes[[1]], names[modes[1]]) +
    list(
      if (!is.null(facet)) {
        ggplot2::facet_wrap("panel", labeller = function(panel) list(panels$labels[panel[[1]]]))
      }
    ) +
    ggplot2::labs(
      subtitle = paste(
        c(
          if (length(averaged) > 0) {
            paste0("Averaged over ", enumerate(plot_text(names[averaged]), most = 4), ".")
          },
          if (length(boxes) > 0) "Outlines mark each box's largest piece."
        ),
        collapse = " "
      )
    ) +
    ggplot2::theme_minimal() +
    ggplot2::theme(
      panel.grid = ggplot2::element_blank(),
      panel.border = ggplot2::element_rect(fill = NA, colour = "grey70"),
      axis.text = ggplot2::element_text(size = 7),
      axis.text.x = ggplot2::element_text(angle = 90, hjust = 1, vjust = 0.5)
    )
}

# The bin of each element: members first, then the rest in a small share of the room.
heatmap_axis <- function(boxes, mode, labels, most) {
  members <- order_members(boxes, mode, labels)
  rest <- setdiff(seq_along(labels), members)
  spread <- function(count, room) as.integer(ceiling(seq_len(count) * min(room / count, 1) - 1e-9))
  room <- min(length(members), most)
  rest_room <- if (length(members) == 0) {
    most
  } else if (length(labels) <= 60) {
    60
  } else {
    max(room %/% 6, 3)
  }
  bins <- integer(length(labels))
  bins[members] <- spread(length(members), room)
  bins[rest] <- room + spread(length(rest), rest_room)
  alone <- which(tabulate(bins)[bins] == 1)
  squeezed <- length(members) > 0 && length(rest) > rest_room
  if (max(bins) > most * 0.3) {
    alone <- alone[
      bins[alone] %% ceiling(max(bins) / most / 0.2) == 1 &
        bins[alone] <= room &
        length(members) <= most
    ]
  }
  list(
    bins = bins,
    breaks = c(bins[alone], if (squeezed) room + (rest_room + 1) / 2),
    labels = c(plot_text(labels[alone]), if (squeezed) paste(format_count(length(rest)), "others")),
    members = length(members)
  )
}

heatmap_scale <- function(scale, axis, name) {
  title <- paste0(
    plot_text(name, 30),
    " (",
    format_count(axis$members),
    " of ",
    format_count(length(axis$bins)),
    " in a box)"
  )
  if (length(axis$breaks) == 0) {
    return(scale(title, breaks = NULL, expand = c(0, 0)))
  }
  scale(title, breaks = axis$breaks, labels = axis$labels, expand = c(0, 0))
}

# With too many elements for a panel each, members come first.
heatmap_panels <- function(boxes, mode, labels, most = 24) {
  shown <- sort(utils::head(union(order_members(boxes, mode, labels), seq_along(labels)), most))
  list(
    bins = match(seq_along(labels), shown, length(shown) + 1L),
    labels = plot_text(labels[shown])
  )
}

heatmap_outlines <- function(boxes, modes, axes, dimnames, facet, panels) {
  outlines <- lapply(seq_along(boxes), function(number) {
    bins <- function(axis, mode) axis$bins[match(boxes[[number]][[mode]], dimnames[[mode]])]
    ends <- unlist(Map(
      function(axis, mode) {
        runs <- find_runs(bins(axis, mode))
        longest <- which.max(runs$last - runs$first)
        c(runs$first[longest] - 0.5, runs$last[longest] + 0.5)
      },
      axes,
      modes
    ))
    panel <- if (is.null(facet)) 1 else intersect(bins(panels, facet), seq_along(panels$labels))
    data.frame(
      box = number,
      top = ends[1],
      bottom = ends[2],
      left = ends[3],
      right = ends[4],
      panel = c(0, panel)
    )[-1, ]
  })
  none <- data.frame(box = 0, top = 0, bottom = 0, left = 0, right = 0, panel = 0)[0, ]
  do.call(rbind, c(list(none), rev(outlines)))
}
