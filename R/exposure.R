# The engine predicts at an exposure of 1. These give what to multiply its answers by.

# From the offset of new data, as in glm().
replay_exposure <- function(recipe, data, env) {
  lacking <- lacking_columns(recipe, recipe$offset, data)
  if (length(lacking) > 0) {
    fail(
      paste0("`newdata` has no column `", lacking[1], "`."),
      "The fit's `offset()` needs it. For rates, give an exposure of 1."
    )
  }
  exp(as.double(check_values(replay_term(recipe, recipe$offset, data, env), "The offset")))
}

# Of the cells at `index`, or NA where the data gave none.
cell_exposure <- function(tensor, index) {
  listed <- tensor$exposure
  cells <- number_cells(Map(c, listed$index, lapply(index, as.integer)), tensor$undirected)
  known <- seq_along(listed$values)
  listed$values[match(cells[-known], cells[known])]
}

exposure_array <- function(tensor) {
  tensor[c("index", "values", "absent")] <- c(tensor$exposure[c("index", "values")], NA_real_)
  as.array(tensor)
}
