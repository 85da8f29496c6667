# What a heatmap shows: a value for each tile of `bins`, their colour scale, and a colour for
# outlines that stands out from it.
heatmap_shading <- function(parts, bins) {
  if (parts$family == "fuzzy") {
    return(shade_means(engine(cpp_coarsen, parts$tensor, bins)))
  }
  logged <- isTRUE(parts$model$logged)
  shift <- parts$model$shift
  means <- tile_means(parts, bins, if (logged) function(x) log2(x + shift) else identity)
  gaps <- means$observed - means$expected
  if (parts$family != "gaussian") {
    pearson <- ifelse(gaps == 0, 0, gaps / sqrt(means$expected))
    shade_gaps(pearson, "(Observed -\nexpected) /\nsqrt(expected)")
  } else {
    shade_gaps(gaps, if (logged) "Observed /\nexpected (log2)" else "Observed -\nexpected")
  }
}

# A few extreme tiles would leave all the others pale.
usual_reach <- function(values) {
  sizes <- abs(values[is.finite(values) & values != 0])
  if (length(sizes) == 0) 1 else stats::quantile(sizes, 0.98, names = FALSE)
}

shade_gaps <- function(values, name) {
  list(values = values, scale = diverging_fill(name, usual_reach(values)), outline = "black")
}

shade_means <- function(values) {
  scale <- ggplot2::scale_fill_gradient(
    "Mean",
    low = "white",
    high = "#08306B",
    na.value = no_data_colour,
    limits = range(0, 1e-9, values, na.rm = TRUE)
  )
  list(values = values, scale = scale, outline = safe_colours(2)[2])
}

# A value for each box, and their colour scale.
box_shading <- function(parts, shown) {
  sequential <- function(name, ...) {
    ggplot2::scale_fill_viridis_c(name, ..., direction = -1, begin = 0.5)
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
    name <- "Observed /\nexpected"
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
