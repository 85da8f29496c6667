# The observed and the expected mean of each tile of a heatmap, both after `rescale`.
tile_means <- function(parts, bins, rescale) {
  parts$boxes <- list()
  model <- model_of(parts = parts)
  tensor <- parts$tensor
  sparse <- !is.null(tensor$index)
  if (sparse && is.na(tensor$absent)) {
    listed_tile_means(model, bins, rescale)
  } else if (prod(tensor$dim) <= (if (sparse) 2e6 else 1e7)) {
    values <- list(observed = as.array(tensor), expected = predict_array(model, FALSE))
    compare_means(values, rescale, bins, function(x) as_box_tensor(unname(x)))
  } else {
    sampled_tile_means(model, bins, rescale, parts$family != "gaussian")
  }
}

# Both means are over the same cells. `as_tensor` makes a tensor of either set of `values`.
compare_means <- function(values, rescale, bins, as_tensor) {
  unknown <- is.na(values$observed) | is.na(values$expected)
  lapply(values, function(x) engine(cpp_coarsen, as_tensor(replace(rescale(x), unknown, NA)), bins))
}

expected_cells <- function(model, index) {
  exposure <- if (is.null(model$tensor$exposure)) 1 else cell_exposure(model$tensor, index)
  predict_rows(model, index)$fitted * exposure
}

listed_tile_means <- function(model, bins, rescale) {
  tensor <- model$tensor
  values <- list(observed = stored_values(tensor), expected = expected_cells(model, tensor$index))
  compare_means(values, rescale, bins, function(x) replace(tensor, "values", list(x)))
}

# The observed means are exact, and the expected ones come from an even spread of cells. With
# `weighted`, busy elements are drawn more often and count for less, since a few of them may hold
# most of a tile. No random number is used, so a plot leaves the seed alone.
sampled_tile_means <- function(model, bins, rescale, weighted, draws = 1e6) {
  tensor <- model$tensor
  tiles <- expand.grid(lapply(bins, function(side) seq_len(max(side))))
  each <- clamp(draws %/% nrow(tiles), c(8, 2000))
  # Steps by the powers of this root fill a cube evenly (Roberts's sequence).
  root <- stats::uniroot(function(x) x^(length(bins) + 1) - x - 1, c(1, 2), tol = 1e-12)$root
  picks <- lapply(seq_along(bins), function(mode) {
    alone <- replace(lapply(tensor$dim, rep_len, x = 1L), mode, list(seq_len(tensor$dim[mode])))
    levels <- engine(cpp_coarsen, tensor, alone)
    levels[is.na(levels)] <- 0
    spread <- (0.5 + seq_len(each) / root^mode) %% 1
    drawn <- vapply(
      split(seq_along(levels), bins[[mode]]),
      function(elements) {
        elements <- elements[order(levels[elements])]
        odds <- if (weighted) levels[elements] else 0 * elements
        odds <- if (any(odds > 0)) odds / mean(odds) + 0.01 else odds + 1
        picked <- 1 + findInterval(spread, cumsum(odds) / sum(odds))
        cbind(elements[picked], mean(odds) / odds[picked])
      },
      matrix(0, each, 2)
    )
    list(element = as.integer(drawn[, 1, tiles[[mode]]]), weight = c(drawn[, 2, tiles[[mode]]]))
  })
  expected <- rescale(expected_cells(model, lapply(picks, `[[`, "element")))
  weights <- Reduce(`*`, lapply(picks, `[[`, "weight"))
  # Cells that are not listed must stay at 0.
  zero <- if (is.finite(rescale(0))) rescale(0) else 0
  if (!identical(rescale, identity)) {
    tensor$values <- rescale(stored_values(tensor)) - zero
  }
  list(
    observed = engine(cpp_coarsen, tensor, bins) + zero,
    expected = colMeans(matrix(expected * weights, each), na.rm = TRUE)
  )
}
