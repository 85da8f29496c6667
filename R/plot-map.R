plot_map <- function(parts, titles) {
  if (length(titles) == 0) {
    return(plot_no_boxes())
  }
  shown <- seq_along(titles)
  shared <- box_jaccard(tensor_boxes(parts$boxes[shown], parts$tensor))
  shading <- box_shading(parts, shown)
  places <- place_groups(shared)
  points <- data.frame(
    x = places[, 1],
    y = places[, 2],
    box = shown,
    name = sub("^[0-9]+(: )?", "", titles),
    area = parts$figures$area[shown],
    shade = shading$values
  )
  pairs <- which(shared > 0 & upper.tri(shared), arr.ind = TRUE)
  links <- data.frame(
    points[pairs[, 1], c("x", "y")],
    xend = points$x[pairs[, 2]],
    yend = points$y[pairs[, 2]],
    shared = shared[pairs],
    row.names = NULL
  )
  largest <- clamp(60 / max(apply(places, 2, function(side) diff(range(side)))), c(6, 13))
  ggplot2::ggplot(points[order(-points$area), ], mapping(x = "x", y = "y")) +
    ggplot2::geom_segment(
      mapping(xend = "xend", yend = "yend", linewidth = "shared"),
      links,
      colour = "grey60"
    ) +
    ggplot2::geom_point(mapping(size = "area", fill = "shade"), shape = 21, colour = "grey30") +
    ggplot2::geom_text(mapping(label = "box"), points, size = 3, check_overlap = TRUE) +
    ggplot2::geom_text(
      mapping(label = "name"),
      points[nzchar(points$name), ],
      size = 2.8,
      vjust = 1.2 + largest / 5,
      check_overlap = TRUE
    ) +
    ggplot2::scale_size(
      "Area",
      range = c(4, largest),
      limits = c(0, NA),
      breaks = unique(range(points$area)),
      labels = format_count
    ) +
    ggplot2::scale_linewidth(
      "Jaccard index",
      range = c(0.3, 2.5),
      limits = c(0, NA),
      breaks = if (nrow(links) > 0) unique(range(links$shared)),
      labels = format_number
    ) +
    shading$scale +
    ggplot2::coord_fixed(
      xlim = range(points$x) + c(-0.5, 0.5),
      ylim = range(points$y) + c(-0.5, 0.5),
      clip = "off"
    ) +
    ggplot2::labs(
      subtitle = if (nrow(links) == 0) {
        "No two boxes share a cell"
      } else {
        "Lines join the boxes that share cells"
      }
    ) +
    ggplot2::theme_void() +
    ggplot2::theme(plot.margin = ggplot2::margin(8, 8, 8, 8))
}

# Groups of linked boxes are set in rows like words, by rank, so that their places suggest nothing.
place_groups <- function(shared) {
  count <- nrow(shared)
  unlinked <- stats::as.dist(1 * (shared == 0))
  groups <- if (count == 1) 1 else stats::cutree(stats::hclust(unlinked, "single"), h = 0.5)
  places <- matrix(0, count, 2)
  corner <- c(0, 0)
  bottom <- 0
  for (group in split(seq_len(count), groups)) {
    inner <- place_points(shared[group, group, drop = FALSE])
    inner <- sweep(inner, 2, apply(inner, 2, min))
    if (corner[1] > 0 && corner[1] + max(inner[, 1]) > 1.6 * sqrt(count)) {
      corner <- c(0, bottom + 1.3)
    }
    places[group, ] <- sweep(inner, 2, corner, "+")
    corner[1] <- max(places[group, 1]) + 1.3
    bottom <- max(places[, 2])
  }
  cbind(places[, 1], -places[, 2])
}

# Stress majorization, from a spiral. Classical scaling would pile up disjoint boxes, which are all
# equally far apart. Links weigh more, since only they say anything, and leave room for the points.
place_points <- function(shared) {
  n <- nrow(shared)
  turns <- seq_len(n) * pi * (3 - sqrt(5))
  places <- sqrt(seq_len(n)) * cbind(cos(turns), sin(turns))
  distances <- ifelse(shared > 0, 1.3 - 0.6 * shared, 1 + 0.6 * sqrt(n))
  weights <- ifelse(shared > 0, 3, 1) * (1 - diag(n))
  solver <- solve(diag(rowSums(weights), n) - weights + 1)
  for (step in 1:150) {
    pulls <- weights * distances / pmax(as.matrix(stats::dist(places)), 1e-9)
    places <- solver %*% (rowSums(pulls) * places - pulls %*% places)
  }
  places
}
