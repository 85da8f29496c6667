# Every source becomes cells: labels, values and, unless they are a whole array, their coordinates.
new_cells <- function(dimnames, values, index = NULL, absent = 0, undirected = NULL, terms = NULL) {
  dim <- lengths(dimnames, use.names = FALSE)
  check_dim(dim)
  if (!is.null(index)) {
    check_stored(length(values))
  }
  list(
    dim = dim,
    dimnames = dimnames,
    values = values,
    index = index,
    absent = absent,
    undirected = undirected,
    terms = terms
  )
}

finish_tensor <- function(cells, options, threads) {
  if (options$fuzzy) {
    refuse_exposure(cells[["exposure"]])
  }
  recipe <- cells[["recipe"]] %||% new_recipe(cells, options)
  exposure <- sum_exposure(cells, options$undirected, threads)
  # Tables and sparse objects leave out their zeros, which new data may list.
  zero <- if (!is.null(cells$index) && is.null(recipe$modes) && is.null(cells[["recipe"]])) {
    cells$absent
  }
  cells <- tie_modes(cells, options$undirected) |> aggregate_cells(options, threads)
  transform <- NULL
  if (!is.null(options$transform)) {
    transformed <- transform_values(cells, options$transform)
    cells$values <- transformed$values
    transform <- transformed$settled
  }
  tensor <- pack_cells(cells, options, threads)
  recipe <- add_stage(recipe, cells$merged_by, cells$undirected, transform, zero)
  recipe$counts_rows <- cells$counts_rows && is.null(transform)
  tensor[c("counted", "exposure", "recipe")] <- list(
    cells$counted && is.null(transform),
    exposure,
    recipe
  )
  tensor$ordered <- setdiff(cells[["ordered"]], cells$undirected)
  order_modes(tensor, options$ordered)
}

# Merges the rows of each cell, and notes how (`merged_by`), whether the values are now counts
# (`counted`), and whether they are so only by default (`counts_rows`).
aggregate_cells <- function(cells, options, threads) {
  aggregate <- options$aggregate
  counts_rows <- has_unit_rows(cells) && is.null(aggregate)
  if (counts_rows || !is.null(cells[["exposure"]]) || identical(cells[["repeats"]], "sum")) {
    aggregate <- aggregate %||% "sum"
  }
  if (identical(aggregate, "count") && is.null(cells$index)) {
    cells <- spell_out_cells(cells)
  }
  if (!is.null(cells$index)) {
    cells <- merge_cells(cells, if (isTRUE(cells[["precounted"]])) "sum" else aggregate, threads)
  }
  counted <- gives_counts(cells, aggregate)
  # Without repeats, counts and presence are one tensor.
  if (counts_rows && !any(cells$values > 1, na.rm = TRUE)) {
    aggregate <- NULL
  } else if (counts_rows && options$fuzzy && is.null(cells[["recipe"]])) {
    hint_repeated_rows()
    cells$values <- sign(cells$values)
    aggregate <- NULL
    counted <- counts_rows <- FALSE
  }
  cells[c("merged_by", "counted", "counts_rows")] <- list(aggregate, counted, counts_rows)
  cells
}

# Whether each row stands for a 1, having no value of its own.
has_unit_rows <- function(cells) {
  cells[["unit_rows"]] %||% (!is.null(cells[["terms"]]) && is.null(cells$terms$response))
}

gives_counts <- function(cells, aggregate) {
  adds_counts <- (has_unit_rows(cells) || isTRUE(cells[["counted"]])) &&
    (is.null(aggregate) || aggregate == "sum")
  adds_counts || identical(aggregate, "count")
}

hint_repeated_rows <- function() {
  hint(
    "Some rows are repeated, and each cell that has any is taken as 1. ",
    "To use the counts, call `boxclust()`, or set `aggregate = \"sum\"` and a `transform`."
  )
}

# The exposure of each cell that the data lists, with its coordinates, or NULL.
sum_exposure <- function(cells, undirected, threads) {
  if (is.null(cells[["exposure"]])) {
    return(NULL)
  }
  cells$values <- replace(cells$exposure, is.na(cells$values), NA)
  cells <- merge_cells(tie_modes(cells, undirected), "sum", threads)
  if (is.null(cells$index)) {
    cells <- spell_out_cells(cells)
  }
  observed <- which(!is.na(cells$values))
  list(index = lapply(cells$index, take, observed), values = cells$values[observed])
}

describe_cell <- function(cells, i) {
  at <- if (is.null(cells$index)) arrayInd(i, cells$dim) else lapply(cells$index, `[`, i)
  labels <- mapply(`[`, cells$dimnames, as.list(at))
  paste0("(", paste(names(cells$dimnames), "=", quote_text(labels), collapse = ", "), ")")
}

refuse_infinite <- function(cells) {
  first <- match(TRUE, is.infinite(cells$values))
  if (!is.na(first)) {
    fail(
      paste0("The cell ", describe_cell(cells, first), " is ", cells$values[first], "."),
      "Values must be finite. Use NA for a cell that is unobserved."
    )
  }
}

merge_cells <- function(cells, aggregate, threads) {
  cells$values <- as.double(cells$values)
  if (!is.null(aggregate)) {
    refuse_infinite(cells)
  }
  merged <- engine(
    cpp_merge_cells,
    cells,
    aggregate %||% cells$repeats %||% "refuse",
    threads = threads
  )
  if (!is.null(merged$conflict)) {
    fail(
      paste0(
        "The cell ",
        describe_cell(cells, merged$conflict[1]),
        " is repeated with different values: ",
        enumerate(as.character(cells$values[merged$conflict])),
        "."
      ),
      if (!is.null(cells$undirected)) "The two directions of an edge are one cell.",
      "Set `aggregate` to \"sum\", \"mean\", \"max\", \"min\" or \"count\" to merge repeats."
    )
  }
  cells[c("index", "values")] <- merged[c("index", "values")]
  cells
}

# The transformed values, and the function that maps new ones in the same way.
transform_values <- function(cells, transform) {
  refuse_infinite(cells)
  settled <- NULL
  values <- apply_transform(as.double(cells$values), function(given) {
    result <- run_transform(transform, given)
    settled <<- settle_transform(transform, given, result)
    result
  })
  list(values = values, settled = settled)
}

# Unobserved values are left out.
apply_transform <- function(values, transform) {
  observed <- if (anyNA(values)) which(!is.na(values))
  given <- if (is.null(observed)) values else values[observed]
  if (length(given) == 0) {
    return(values)
  }
  result <- explain_failure(as.double(transform(given)), "`transform` failed on the values.")
  if (is.null(observed)) result else replace(values, observed, result)
}

run_transform <- function(transform, given) {
  result <- explain_failure(transform(given), "`transform` failed on the values.")
  if (!(is.numeric(result) || is.logical(result)) || length(result) != length(given)) {
    fail(
      paste0(
        "`transform` must give a number for each of the ",
        length(given),
        " values, not ",
        describe_value(result),
        "."
      ),
      "Pass a vectorised function, such as `fuzzy_linear(0, 10)` or `function(x) pmin(x, 1)`."
    )
  }
  if (any(is.nan(result))) {
    fail(
      paste0("`transform` turned the value ", given[is.nan(result)][1], " into NaN."),
      "Make it give a number, or NA for a cell that is unobserved."
    )
  }
  as.double(result)
}

# Sums and ratios that should give 0 or 1 may miss it by this share of the greatest value.
rounding <- 1e-12

pack_cells <- function(cells, options, threads) {
  packed <- engine(cpp_pack_cells, cells, limits$stored, threads = threads)
  range <- packed$range
  fuzzy <- range[1] >= 0 && range[2] <= 1
  if (!fuzzy && range[1] >= -rounding * range[2] && range[2] <= 1 + rounding) {
    cells$values <- pmin(pmax(cells$values, 0), 1)
    return(pack_cells(cells, options, threads))
  }
  if (any(is.infinite(range))) {
    refuse_infinite(cells)
  }
  if (!fuzzy && options$fuzzy) {
    refuse_range(range, !is.null(options$transform))
  }
  if (packed$observed == 0) {
    fail(
      "No cell is observed, so there is nothing to summarize.",
      "Give at least one value that is not NA."
    )
  }
  check_stored(packed$stored)
  values <- packed$values %||% cells$values
  if (!is.null(attributes(values))) {
    values <- bare_vector(values)
  }
  tensor <- list(
    format = tensor_format,
    dim = cells$dim,
    dimnames = cells$dimnames,
    values = values,
    index = packed$index,
    absent = packed$absent,
    undirected = cells$undirected
  )
  tensor["symmetric"] <- list(
    if (packed$varied && is.null(cells$undirected)) symmetric_modes(tensor, threads)
  )
  structure(tensor, class = c(if (fuzzy) "fuzzy_tensor", "box_tensor"))
}

# Dropping attributes one at a time lets R share the values of a large array instead of copying.
bare_vector <- function(x) {
  for (name in names(attributes(x))) {
    attr(x, name) <- NULL
  }
  x
}
