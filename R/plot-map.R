plot_map <- function(boxes, figures) {
  if (length(boxes) == 0) {
    return(plot_no_boxes())
  }
  places <- place_points(1 - box_jaccard(boxes))
  points <- data.frame(
    x = places[, 1],
    y = places[, 2],
    box = seq_along(boxes),
    area = figures$area,
    density = figures$density
  )
  densities <- range(0, 1, points$density, na.rm = TRUE)
  ggplot2::ggplot(points[order(-points$area), ], mapping(x = "x", y = "y")) +
    ggplot2::geom_point(
      mapping(size = "area", fill = "density"),
      shape = 21,
      colour = "grey30",
      alpha = 0.85
    ) +
    ggplot2::geom_text(mapping(label = "box"), points, size = 3, check_overlap = TRUE) +
    ggplot2::scale_size("Area", range = c(4, 16), limits = c(0, NA), labels = format_count) +
    ggplot2::scale_fill_viridis_c("Density", limits = densities, direction = -1, begin = 0.35) +
    ggplot2::coord_fixed(
      xlim = range(points$x) + c(-0.15, 0.15),
      ylim = range(points$y) + c(-0.15, 0.15)
    ) +
    ggplot2::labs(subtitle = "Boxes that share cells lie close together") +
    ggplot2::theme_void() +
    ggplot2::theme(plot.margin = ggplot2::margin(8, 8, 8, 8))
}

# Stress majorization, from a spiral. Classical scaling would pile up disjoint boxes, which are all
# equally far apart. Short distances weigh more, since only they say anything.
place_points <- function(distances) {
  n <- nrow(distances)
  turns <- seq_len(n) * pi * (3 - sqrt(5))
  places <- sqrt(seq_len(n) / n) * cbind(cos(turns), sin(turns))
  weights <- ifelse(distances < 1, 5 / (distances + 0.1)^2, 1) * (1 - diag(n))
  solver <- solve(diag(rowSums(weights), n) - weights + 1)
  for (step in 1:150) {
    pulls <- weights * distances / pmax(as.matrix(stats::dist(places)), 1e-9)
    places <- solver %*% (rowSums(pulls) * places - pulls %*% places)
  }
  places
}
