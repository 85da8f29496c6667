# Makes two modes one set of vertices, with each edge listed from its lower vertex.
tie_modes <- function(cells, undirected) {
  if (is.null(undirected)) {
    return(cells)
  }
  pair <- sort(check_modes(undirected, names(cells$dimnames), 2))
  if (!is.null(cells$undirected) && !identical(cells$undirected, pair)) {
    fail("The tensor already has two other undirected modes.", "Build it again from its data.")
  }
  whole_array <- is.null(cells$index)
  if (whole_array) {
    cells <- spell_out_cells(cells)
  }
  vertices <- join_vertices(cells$dimnames[pair], all(cells$sorted[pair] %||% FALSE))
  ends <- lapply(pair, function(mode) {
    take(match(cells$dimnames[[mode]], vertices), cells$index[[mode]])
  })
  direction <- ends[[2]] - ends[[1]]
  kept <- which(if (whole_array) in_filled_triangle(cells$values, direction) else direction != 0L)
  cells$index[pair] <- list(do.call(pmin, ends), do.call(pmax, ends))
  cells$dimnames[pair] <- list(vertices)
  cells$dim[pair] <- length(vertices)
  cells$index <- lapply(cells$index, take, kept)
  cells$values <- take(cells$values, kept)
  cells$undirected <- pair
  cells
}

join_vertices <- function(labels, sorted) {
  vertices <- union(labels[[1]], labels[[2]])
  if (length(vertices) < 2) {
    fail(
      "`undirected` needs at least two vertices, and there is one.",
      "Check which modes it names."
    )
  }
  if (sorted) sort_labels(vertices) else vertices
}

# An array often gives one triangle and leaves the other all 0 or all NA.
in_filled_triangle <- function(values, direction) {
  triangles <- list(direction < 0L, direction > 0L)
  content <- vapply(triangles, FUN.VALUE = 0, function(inside) {
    triangle <- take(values, inside)
    if (all(is.na(triangle))) 0 else if (!anyNA(triangle) && all(triangle == 0)) 1 else 2
  })
  Reduce(`|`, triangles[content == max(content)])
}

# The first two modes that have the same labels and whose swap changes no value, if any.
symmetric_modes <- function(tensor, threads) {
  for (second in which(duplicated(tensor$dim) & tensor$dim > 1)) {
    for (first in which(tensor$dim[seq_len(second - 1)] == tensor$dim[second])) {
      mirror <- match(tensor$dimnames[[first]], tensor$dimnames[[second]])
      if (
        !anyNA(mirror) &&
          engine(cpp_is_symmetric, tensor, c(first, second), mirror, threads = threads)
      ) {
        return(names(tensor$dimnames)[c(first, second)])
      }
    }
  }
  NULL
}

suggest_undirected <- function(tensor) {
  if (is.character(tensor$symmetric)) {
    hint(
      "Two modes have the same labels and symmetric values. If they are one set of vertices, use ",
      "`undirected = c(",
      paste(quote_text(tensor$symmetric), collapse = ", "),
      ")` to find communities."
    )
  }
}
