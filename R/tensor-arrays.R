list_cells <- function(x, options) {
  if (is.data.frame(x)) {
    load_integer64(x)
    return(frame_cells(x, options))
  }
  if (inherits(x, "tbl_lazy")) {
    return(database_cells(x, options))
  }
  if (!is.null(options$formula)) {
    fail(
      paste0("`formula` needs a data frame, and the data is ", with_article(class(x)[1]), "."),
      "Drop `formula`, or convert the data with `as.data.frame()`."
    )
  }
  if (!is.null(options$layout)) {
    fail(
      paste0("`layout` is for a data frame, and the data is ", with_article(class(x)[1]), "."),
      "Drop `layout`."
    )
  }
  if (is_tensor(x)) {
    tensor_cells(x, options)
  } else if (inherits(x, "transactions") && isS4(x)) {
    transaction_cells(x, options$absent)
  } else if (inherits(x, "igraph")) {
    graph_cells(x, options$absent)
  } else if (is_basket_list(x)) {
    basket_cells(x, options$absent)
  } else if (inherits(x, c("simple_triplet_matrix", "simple_sparse_array"))) {
    slam_cells(x, options$absent)
  } else if (isS4(x) && identical(attr(class(x), "package"), "Matrix") || inherits(x, "Matrix")) {
    matrix_cells(x, options)
  } else if (is.array(x)) {
    array_cells(if (inherits(x, "ftable")) as.table(x) else x, options)
  } else {
    refuse_argument(
      "x",
      "an array, a sparse object, a data frame, baskets or a graph, with two or more modes",
      x,
      if (is_string(x)) "To read a file, use `read_tensor()`."
    )
  }
}

check_values <- function(values, what) {
  if (!is.numeric(values) && !is.logical(values)) {
    fail(
      paste0(
        what,
        " must hold numbers or logicals, not ",
        if (is.object(values)) class(values)[1] else typeof(values),
        " values."
      ),
      "Convert them first, for example with `as.numeric()`."
    )
  }
  load_integer64(list(values))
  if (inherits(values, "integer64")) as.double(values) else values
}

# Without the methods of bit64, which readRDS() does not load, its integers pass for other doubles.
load_integer64 <- function(columns) {
  if (any(vapply(columns, inherits, NA, "integer64"))) {
    check_installed("bit64", "Reading 64-bit integers")
  }
}

array_cells <- function(x, options) {
  cells <- new_cells(complete_dimnames(dimnames(x), dim(x)), check_values(x, "`x`"))
  if (is.table(x)) {
    # A table's zeros are combinations that never occurred.
    cells$absent <- options$absent
    cells$counted <- TRUE
    return(spell_out_cells(cells, which(is.na(x) | x != 0)))
  }
  if (is.na(options$absent) && !anyNA(x) && any(x == 0)) {
    hint(
      "An array has no absent cells, so its zeros stay zeros. ",
      "Set them to NA if they are unobserved."
    )
  }
  cells
}

# Gives coordinates to the cells of a whole array, keeping those at `positions`.
spell_out_cells <- function(cells, positions = seq_along(cells$values)) {
  check_stored(length(positions))
  strides <- cumprod(c(1, cells$dim))
  cells$index <- lapply(seq_along(cells$dim), function(mode) {
    cpp_check_interrupt()
    as.integer((positions - 1) %/% strides[mode] %% cells$dim[mode] + 1)
  })
  cells$values <- as.vector(unclass(cells$values)[as.vector(positions)])
  cells
}

matrix_cells <- function(x, options) {
  check_installed("Matrix", "Reading a Matrix")
  if (!methods::is(x, "Matrix")) {
    refuse_argument("x", "a matrix with two modes", x)
  }
  explain_failure(methods::validObject(x), "`x` is not a valid Matrix.")
  if (methods::is(x, "denseMatrix")) {
    return(array_cells(as.matrix(x), options))
  }
  dimnames <- complete_dimnames(dimnames(x), dim(x))
  # This spells out what a symmetric, triangular, diagonal or pattern class leaves implicit.
  for (class in c("CsparseMatrix", "generalMatrix", "dMatrix")) {
    x <- methods::as(x, class)
  }
  new_cells(dimnames, x@x, list(x@i + 1L, rep.int(seq_len(ncol(x)), diff(x@p))), options$absent)
}

slam_cells <- function(x, absent) {
  x <- unclass(x)
  if (is.null(x[["dim"]])) {
    x$dim <- c(x$nrow, x$ncol)
    x$i <- if (length(x$i) == length(x$j)) cbind(x$i, x$j)
  }
  dimnames <- complete_dimnames(x$dimnames, x$dim)
  if (!is.numeric(x$i) || !identical(dim(x$i), c(length(x$v), length(x$dim)))) {
    fail("`x` does not have one index in each mode for each value.", "Rebuild the object.")
  }
  index <- lapply(seq_along(x$dim), function(mode) {
    check_positions(x$i[, mode], x$dim[mode], names(dimnames)[mode])
  })
  new_cells(dimnames, check_values(x$v, "`x`"), index, absent)
}

check_positions <- function(positions, size, mode) {
  wrong <- match(TRUE, is.na(positions) | positions < 1 | positions > size | positions %% 1 != 0)
  if (!is.na(wrong)) {
    fail(
      paste0("Entry ", wrong, " of `x` has the index ", positions[wrong], " in mode `", mode, "`."),
      paste0("It must be a whole number from 1 to ", size, ".")
    )
  }
  as.integer(positions)
}

stored_values <- function(tensor) {
  if (is.raw(tensor$values)) c(0, 1, NA)[as.integer(tensor$values) + 1L] else tensor$values
}

# A tensor has no absent cells left, however it is stored: its zeros are values.
tensor_cells <- function(x, options) {
  describe_tensor(x)
  if (is.na(options$absent)) {
    fail(
      "`absent` cannot change a tensor that is already built.",
      "Give it to the call that reads the data."
    )
  }
  if (!is.null(x$exposure)) {
    fail(
      "A tensor with an exposure cannot be converted again.",
      "Give these arguments to the call that reads the data."
    )
  }
  lifts_zero <- !is.null(options$transform) &&
    !isTRUE(explain_failure(options$transform(0), "`transform` failed on 0.") == 0)
  if (!is.null(x$index) && !is.na(x$absent) && lifts_zero) {
    cells <- new_cells(x$dimnames, as.array(x)) |> tie_modes(x$undirected)
  } else {
    cells <- new_cells(x$dimnames, stored_values(x), x$index, x$absent, x$undirected)
  }
  if (is.null(x$index) && !is.null(options$undirected)) {
    cells <- spell_out_cells(cells, which(is.na(cells$values) | cells$values != 0 | lifts_zero))
  }
  cells[c("recipe", "counted", "ordered")] <- list(x$recipe, x$counted, x[["ordered"]])
  # Counts of rows stay so, and add up over the two directions of an edge.
  if (x$recipe$counts_rows && !inherits(x, "fuzzy_tensor")) {
    cells$unit_rows <- is.null(options$aggregate)
  }
  cells
}
