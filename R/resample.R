# With more, a sample shares enough noise with the data to bring back boxes of noise. With less,
# real boxes lose their fringes, or fail the test.
kept_share <- 0.8

# A summary's parts with a random sample of its data, and settings that fit the same model to that.
# The help of box_stability() tells which data is sampled in which way.
resample_parts <- function(parts, threads) {
  tensor <- parts$tensor
  values <- as.double(stored_values(tensor))
  # A sample of capped counts may not show their cap, so they go as shares of it.
  cap <- if (parts$family == "binomial") parts$model$unit else 1
  values <- values / cap
  observed <- which(!is.na(values))
  sampling <- choose_sampling(parts, values[observed])
  if (sampling %in% c("poisson", "negbin")) {
    size <- parts$model$size * c(kept_share, 1 - kept_share)
    chance <- kept_share
    if (sampling == "negbin") {
      chance <- stats::rbeta(length(observed), size[1], size[2])
    }
    values[observed] <- stats::rbinom(length(observed), values[observed], chance)
  } else {
    dropped <- observed[sample.int(length(observed), round(length(observed) * (1 - kept_share)))]
    values[dropped] <- if (sampling == "zero") 0 else NA
  }
  cells <- new_cells(tensor$dimnames, values, tensor$index, tensor$absent, tensor$undirected)
  sampled <- pack_cells(cells, list(fuzzy = FALSE), threads)
  kept <- setdiff(names(tensor), names(sampled))
  sampled[kept] <- unclass(tensor)[kept]
  parts$tensor <- sampled
  if (is.numeric(parts$baseline)) {
    parts$baseline <- parts$baseline / cap * if (sampling == "unobserved") 1 else kept_share
  }
  # A log scale cannot be asked for by name, and is chosen again from the cells that are left.
  if (!parts$method %in% names(boolean_figures) && !isTRUE(parts$model$logged)) {
    parts$settings$family <- parts$family
    if (is.numeric(parts$baseline) || (parts$family != "fuzzy" && !is.list(parts$baseline))) {
      parts$settings$baseline <- parts$baseline
    }
  }
  parts
}

choose_sampling <- function(parts, values) {
  tensor <- parts$tensor
  # Holding out some of the zeros that are not listed would mean listing them.
  has_unlisted <- !is.null(tensor$exposure) || (!is.null(tensor$index) && !is.na(tensor$absent))
  is_thinned <- parts$family == "poisson" || (parts$family == "negbin" && has_unlisted)
  if (is_thinned && all(values == trunc(values))) {
    parts$family
  } else if (has_unlisted && !parts$method %in% names(boolean_figures)) {
    "zero"
  } else {
    "unobserved"
  }
}
