plot_map <- function(parts, shown) {
  if (length(shown) == 0) {
    return(plot_no_boxes())
  }
  boxes <- tensor_boxes(parts$boxes[shown], parts$tensor)
  shading <- map_shading(parts, shown)
  places <- place_points(1 - box_jaccard(boxes))
  points <- data.frame(
    x = places[, 1],
    y = places[, 2],
    box = seq_along(boxes),
    area = parts$figures$area[shown],
    shade = shading$values
  )
  ggplot2::ggplot(points[order(-points$area), ], mapping(x = "x", y = "y")) +
    ggplot2::geom_point(
      mapping(size = "area", fill = "shade"),
      shape = 21,
      colour = "grey30",
      alpha = 0.85
    ) +
    ggplot2::geom_text(mapping(label = "box"), points, size = 3, check_overlap = TRUE) +
    ggplot2::scale_size("Area", range = c(4, 16), limits = c(0, NA), labels = format_count) +
    shading$scale +
    ggplot2::coord_fixed(
      xlim = range(points$x) + c(-0.15, 0.15),
      ylim = range(points$y) + c(-0.15, 0.15)
    ) +
    ggplot2::labs(subtitle = "Boxes that share cells lie close together") +
    ggplot2::theme_void() +
    ggplot2::theme(plot.margin = ggplot2::margin(8, 8, 8, 8))
}

map_shading <- function(parts, shown) {
  sequential <- function(name, ...) {
    ggplot2::scale_fill_viridis_c(name, ..., direction = -1, begin = 0.35)
  }
  if (parts$family == "fuzzy") {
    values <- parts$figures$density[shown]
    scale <- sequential("Density", limits = range(0, 1, values, na.rm = TRUE))
    return(list(values = values, scale = scale))
  }
  values <- box_effects(parts)[shown]
  name <- "Difference"
  labels <- format_number
  breaks <- ggplot2::waiver()
  if (effect_name(parts) == "ratio") {
    values <- log2(values)
    name <- "Ratio"
    labels <- function(x) format_number(2^x)
    breaks <- function(range) log2(grDevices::axisTicks(range * log10(2), TRUE, nint = 4))
  }
  finite <- c(0, values[is.finite(values)])
  scale <- if (parts$family == "gaussian") {
    # The ends of the scale are too dark to read a number on.
    diverging_fill(name, 1.3 * max(abs(finite)), breaks = breaks, labels = labels)
  } else {
    sequential(name, limits = range(finite, 1), breaks = breaks, labels = labels)
  }
  list(values = values, scale = scale)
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
