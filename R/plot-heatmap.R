plot_heatmap <- function(parts, titles, modes, facet, classes) {
  tensor <- parts$tensor
  boxes <- parts$boxes[seq_along(titles)]
  names <- names(tensor$dimnames)
  facet <- if (!is.null(facet)) check_modes(facet, names, 1)
  modes <- heatmap_modes(tensor, modes, facet)
  classes <- classes_by_mode(classes, tensor, modes)
  most <- if (is.null(facet)) 200 else 70
  axes <- lapply(modes, function(mode) {
    if (mode %in% tensor$ordered) {
      heatmap_ordered_axis(tensor, mode, 2 * most)
    } else {
      heatmap_axis(tensor, mode, boxes, classes[[mode]], most)
    }
  })
  panels <- if (!is.null(facet)) heatmap_panels(boxes, facet, tensor$dimnames[[facet]])
  bins <- lapply(tensor$dim, rep_len, x = 1L)
  bins[c(modes, facet)] <- lapply(c(axes, if (!is.null(facet)) list(panels)), `[[`, "bins")
  shading <- heatmap_shading(parts, bins)
  tiles <- expand.grid(lapply(bins, function(side) seq_len(max(side))))
  tiles <- data.frame(
    top = axes[[1]]$from[tiles[[modes[1]]]],
    bottom = axes[[1]]$to[tiles[[modes[1]]]],
    left = axes[[2]]$from[tiles[[modes[2]]]],
    right = axes[[2]]$to[tiles[[modes[2]]]],
    panel = if (is.null(facet)) 1 else tiles[[facet]],
    mean = shading$values
  )
  tiles$row <- (tiles$top + tiles$bottom) / 2
  tiles$column <- (tiles$left + tiles$right) / 2
  outlines <- heatmap_outlines(tensor, boxes, modes, axes, facet, panels)
  edges <- list(xmin = "left", xmax = "right", ymin = "top", ymax = "bottom")
  # A raster draws faster and without seams, but needs tiles of one size.
  uneven <- vapply(axes, function(axis) any(abs(axis$to - seq_along(axis$to) - 0.5) > 1e-9), NA)
  ggplot2::ggplot(tiles[tiles$panel <= max(length(panels$labels), 1), ]) +
    list(
      if (any(uneven)) {
        ggplot2::geom_rect(do.call(mapping, c(edges, fill = "mean")))
      } else {
        ggplot2::geom_raster(mapping(x = "column", y = "row", fill = "mean"))
      },
      ggplot2::geom_rect(do.call(mapping, edges), heatmap_gaps(axes), fill = no_data_colour),
      ggplot2::geom_rect(do.call(mapping, edges), outlines, fill = NA, colour = shading$outline),
      heatmap_strips(classes[modes], axes),
      class_scale(classes),
      heatmap_tags(outlines, titles, axes, length(panels$labels), shading$outline),
      shading$scale,
      heatmap_scale(ggplot2::scale_x_continuous, axes[[2]], upright = TRUE),
      heatmap_scale(ggplot2::scale_y_reverse, axes[[1]], upright = FALSE),
      if (!is.null(facet)) {
        ggplot2::facet_wrap("panel", labeller = function(panel) list(panels$labels[panel[[1]]]))
      }
    ) +
    ggplot2::labs(subtitle = heatmap_subtitle(names[-c(modes, facet)], outlines, tensor, facet)) +
    ggplot2::theme_minimal() +
    ggplot2::theme(
      panel.grid = ggplot2::element_blank(),
      panel.border = ggplot2::element_rect(fill = NA, colour = "grey70"),
      axis.ticks = ggplot2::element_line(colour = "grey70"),
      axis.text = ggplot2::element_text(size = 7),
      legend.title = ggplot2::element_text(size = 9)
    )
}

heatmap_modes <- function(tensor, modes, facet) {
  longest <- utils::head(setdiff(order(-tensor$dim), facet), 2)
  longest <- longest[order(longest %in% tensor$ordered)]
  modes <- check_modes(modes %||% longest, names(tensor$dimnames), 2, "modes")
  if (any(facet %in% modes)) {
    fail("`facet` must be a mode other than the two in `modes`.")
  }
  modes
}

heatmap_subtitle <- function(averaged, outlines, tensor, facet) {
  notes <- c(
    if (length(averaged) > 0) {
      paste0("Averaged over ", enumerate(plot_text(averaged), most = 4), ".")
    },
    if (any(tensor$dim[facet] > most_panels)) {
      paste(most_panels, "of", format_count(tensor$dim[facet]), "panels.")
    },
    if (any(outlines$partial)) "Outlines mark each box's largest piece."
  )
  if (length(notes) > 0) paste(notes, collapse = " ")
}

# The bin of each element: members first, then the rest in a small share of the room.
heatmap_axis <- function(tensor, mode, boxes, classes, most) {
  labels <- tensor$dimnames[[mode]]
  members <- order_members(boxes, mode, labels, classes)
  rest <- setdiff(if (is.null(classes)) seq_along(labels) else order(classes), members)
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
  squeezed <- length(members) > 0 && length(rest) > rest_room
  # A scattering of labels from a long mode would tell nothing.
  alone <- c(if (length(members) <= 100) members, if (length(rest) <= min(rest_room, 100)) rest)
  alone <- alone[tabulate(bins)[bins[alone]] == 1]
  list(
    bins = bins,
    from = seq_len(max(bins)) - 0.5,
    to = seq_len(max(bins)) + 0.5,
    breaks = c(bins[alone], if (squeezed) room + (rest_room + 1) / 2),
    labels = c(plot_text(labels[alone]), if (squeezed) paste(format_count(length(rest)), "others")),
    title = paste0(
      plot_text(names(tensor$dimnames)[mode], 30),
      " (",
      format_count(length(members)),
      " of ",
      format_count(length(labels)),
      " in a box)"
    )
  )
}

# A long ordered mode is cut into equal spans, of which those with elements are the bins.
heatmap_ordered_axis <- function(tensor, mode, most) {
  axis <- ordered_axis(tensor, mode)
  bins <- seq_along(axis$from)
  if (length(bins) > most) {
    spans <- floor((axis$from - min(axis$from)) / (max(axis$to) - min(axis$from)) * most)
    bins <- match(spans, unique(spans))
    axis$from <- axis$from[!duplicated(bins)]
    axis$to <- axis$to[!duplicated(bins, fromLast = TRUE)]
  }
  c(axis, list(bins = bins, title = plot_text(names(tensor$dimnames)[mode], 30)))
}

heatmap_scale <- function(scale, axis, upright) {
  if (length(axis$breaks) == 0) {
    return(scale(axis$title, breaks = NULL, expand = c(0, 0)))
  }
  lines <- unlist(strsplit(axis$labels, "\n", fixed = TRUE))
  crowded <- upright && length(axis$labels) * max(0, nchar(lines, "width")) > 50
  guide <- legible_guide(angle = if (crowded) 90)
  scale(axis$title, breaks = axis$breaks, labels = axis$labels, expand = c(0, 0), guide = guide)
}

# The bands in which an ordered mode has no element. In white, they would pass for data.
heatmap_gaps <- function(axes) {
  bands <- function(along, across) {
    gaps <- which(along$from[-1] > along$to[-length(along$to)])
    list(
      along$to[gaps],
      along$from[gaps + 1],
      rep(min(across$from), length(gaps)),
      rep(max(across$to), length(gaps))
    )
  }
  edges <- Map(c, bands(axes[[1]], axes[[2]]), bands(axes[[2]], axes[[1]])[c(3, 4, 1, 2)])
  new_data_frame(stats::setNames(edges, c("top", "bottom", "left", "right")))
}

# Strips lie left of the rows and above the columns, in room that a blank layer makes for them.
heatmap_strips <- function(classes, axes) {
  lapply(which(lengths(classes) > 0), function(side) {
    other <- axes[[3 - side]]
    margin <- min(other$from) - c(0.02, 0.04) * (max(other$to) - min(other$from))
    stretches <- class_stretches(classes[[side]], axes[[side]]$bins, axes[[side]])
    list(
      class_strip(stretches, margin[1], upright = side == 1),
      if (side == 1) ggplot2::expand_limits(x = margin) else ggplot2::expand_limits(y = margin)
    )
  })
}

most_panels <- 24

# With too many elements for a panel each, members come first.
heatmap_panels <- function(boxes, mode, labels, most = most_panels) {
  shown <- sort(utils::head(union(order_members(boxes, mode, labels), seq_along(labels)), most))
  list(
    bins = match(seq_along(labels), shown, length(shown) + 1L),
    labels = plot_text(labels[shown])
  )
}

# A box's longest run on each axis, or its several longest on an ordered one, in each of its panels.
heatmap_outlines <- function(tensor, boxes, modes, axes, facet, panels) {
  outlines <- lapply(seq_along(boxes), function(number) {
    bins <- function(axis, mode) axis$bins[match(boxes[[number]][[mode]], tensor$dimnames[[mode]])]
    runs <- Map(function(axis, mode) axis_runs(axis, bins(axis, mode)), axes, modes)
    kept <- Map(
      function(run, most) utils::head(order(run$from - run$to), most),
      runs,
      ifelse(modes %in% tensor$ordered, 12, 1)
    )
    panel <- if (is.null(facet)) 1 else intersect(bins(panels, facet), seq_along(panels$labels))
    pieces <- expand.grid(row = kept[[1]], column = kept[[2]], panel = panel)
    partial <- any(lengths(kept) < lengths(lapply(runs, `[[`, "from")))
    data.frame(
      box = rep(number, nrow(pieces)),
      top = runs[[1]]$from[pieces$row],
      bottom = runs[[1]]$to[pieces$row],
      left = runs[[2]]$from[pieces$column],
      right = runs[[2]]$to[pieces$column],
      panel = pieces$panel,
      partial = rep(partial, nrow(pieces))
    )
  })
  none <- data.frame(box = 0, top = 0, bottom = 0, left = 0, right = 0, panel = 0, partial = NA)
  do.call(rbind, c(list(none[0, ]), outlines))
}

# A title at the corner of each box's largest piece, moved aside if it would cover an earlier one.
# Text is measured as a share of the panel, for a figure of the usual size.
heatmap_tags <- function(outlines, titles, axes, panels, colour) {
  tags <- outlines[!duplicated(outlines[c("box", "panel")]), ]
  tags$title <- titles[tags$box]
  zoom <- ceiling(sqrt(max(panels, 1)))
  spans <- vapply(axes, function(axis) zoom * (max(axis$to) - min(axis$from)), 0)
  height <- 0.04 * spans[1]
  widths <- (0.012 + 0.014 * nchar(tags$title, "width")) * spans[2]
  tags$top <- pmax(pmin(tags$top, max(axes[[1]]$to) - height), min(axes[[1]]$from))
  tags$left <- pmax(pmin(tags$left, max(axes[[2]]$to) - widths), min(axes[[2]]$from))
  for (tag in seq_len(nrow(tags))) {
    earlier <- which(seq_along(widths) < tag & tags$panel == tags$panel[tag])
    for (other in earlier[order(tags$left[earlier])]) {
      end <- tags$left[other] + widths[other]
      covers <- abs(tags$top[tag] - tags$top[other]) < height &&
        tags$left[tag] < end &&
        tags$left[other] < tags$left[tag] + widths[tag]
      if (covers && end + widths[tag] <= max(axes[[2]]$to)) {
        tags$left[tag] <- end
      } else if (covers) {
        tags$top[tag] <- min(tags$top[other] + height, max(axes[[1]]$to) - height)
      }
    }
  }
  ggplot2::geom_label(
    mapping(x = "left", y = "top", label = "title"),
    tags,
    colour = colour,
    size = 2.6,
    hjust = 0,
    vjust = 1,
    label.padding = ggplot2::unit(0.1, "lines")
  )
}
