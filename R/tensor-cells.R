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
  if (!is.null(options$undirected)) {
    cells <- tie_modes(cells, options$undirected)
  }
  if (identical(options$aggregate, "count") && is.null(cells$index)) {
    cells <- spell_out_cells(cells)
  }
  if (!is.null(cells$index)) {
    cells <- merge_cells(cells, options$aggregate, threads)
  }
  if (!is.null(options$transform)) {
    cells$values <- transform_values(cells, options$transform)
  }
  pack_cells(cells, !is.null(options$transform), threads)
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

transform_values <- function(cells, transform) {
  refuse_infinite(cells)
  values <- as.double(cells$values)
  observed <- if (anyNA(values)) which(!is.na(values))
  given <- if (is.null(observed)) values else values[observed]
  if (length(given) == 0) {
    return(values)
  }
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
      "Make it give a number from 0 to 1, or NA for a cell that is unobserved."
    )
  }
  if (is.null(observed)) as.double(result) else replace(values, observed, result)
}

pack_cells <- function(cells, transformed, threads) {
  packed <- engine(cpp_pack_cells, cells, limits$stored, threads = threads)
  if (packed$range[1] < 0 || packed$range[2] > 1) {
    refuse_infinite(cells)
    shown <- signif(packed$range, if (packed$range[2] > 1 && packed$range[2] < 1.001) 17 else 6)
    fail(
      paste0(
        "Values must be within [0, 1], but ",
        if (transformed) "after `transform` ",
        "they range from ",
        format(shown[1], digits = 15),
        " to ",
        format(shown[2], digits = if (shown[2] < 1.001) 17 else 6),
        "."
      ),
      "Map them with `transform`, for example `transform = fuzzy_linear()` or `fuzzy_rank()`."
    )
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
    undirected = cells$undirected,
    terms = cells$terms
  )
  tensor["symmetric"] <- list(
    if (packed$varied && is.null(cells$undirected)) symmetric_modes(tensor, threads)
  )
  structure(tensor, class = "fuzzy_tensor")
}

# Dropping attributes one at a time lets R share the values of a large array instead of copying.
bare_vector <- function(x) {
  for (name in names(attributes(x))) {
    attr(x, name) <- NULL
  }
  x
}
