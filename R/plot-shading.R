# What a heatmap shows: a value for each tile of `bins`, their colour scale, and a colour for
# outlines that stands out from it.
heatmap_shading <- function(parts, bins) {
  if (parts$family == "fuzzy" || prod(parts$tensor$dim) > most_compared_cells) {
    return(shade_means(engine(cpp_coarsen, parts$tensor, bins), parts$family))
  }
  parts$boxes <- list()
  expected <- predict_array(model_of(parts = parts), FALSE)
  observed <- as.array(parts$tensor)
  observed[is.na(expected)] <- NA
  expected[is.na(observed)] <- NA
  means <- function(x) engine(cpp_coarsen, as_box_tensor(unname(x)), bins)
  if (parts$family != "gaussian") {
    expected <- means(expected)
    shade_gaps((means(observed) - expected) / sqrt(expected), "Excess /\nsqrt(expected)")
  } else if (parts$model$logged) {
    shift <- parts$model$shift
    shade_gaps(means(log2((observed + shift) / (expected + shift))), "Log2 ratio\nto baseline")
  } else {
    shade_gaps(means(observed - expected), "Difference\nfrom baseline")
  }
}

# Comparing with the baseline takes a few whole arrays.
most_compared_cells <- 1e7

# A few extreme tiles would leave all the others pale.
usual_reach <- function(values) {
  sizes <- abs(values[is.finite(values) & values != 0])
  if (length(sizes) == 0) 1 else stats::quantile(sizes, 0.98, names = FALSE)
}

shade_gaps <- function(values, name) {
  list(values = values, scale = diverging_fill(name, usual_reach(values)), outline = "black")
}

shade_means <- function(values, family) {
  limits <- range(0, 1e-9, values, na.rm = TRUE)
  if (family != "fuzzy") {
    limits <- clamp(limits, c(-1, 1) * usual_reach(values))
  }
  scale <- ggplot2::scale_fill_gradient(
    "Mean",
    low = "white",
    high = "#08306B",
    na.value = "grey80",
    limits = limits,
    oob = clamp
  )
  list(values = values, scale = scale, outline = safe_colours(2)[2])
}
