#' Look at a tensor
#'
#' `print()` and `summary()` show how the data was understood. `as.array()` and `as.data.frame()`
#' give the values back.
#'
#' @param x,object A `box_tensor`.
#' @param row.names,optional Ignored, whatever their type.
#' @param ... Unused.
#' @return `summary()` gives a list with `modes` (their sizes), `cells`, `mean`, `range`, `nonzero`
#'   and `unobserved` (shares of the cells), `undirected`, `ordered` and `kind`: `"Boolean"`,
#'   `"fuzzy"`, `"count"` or `"real"`.
#'
#'   `as.array()` has `NA` in unobserved cells. For undirected modes it is symmetric, with `NA` on
#'   the diagonal. It refuses an array past [the limit][boxclust-limits].
#'
#'   `as.data.frame()` has a factor for each mode, then `value`, and a row for each cell that is not
#'   0. Where most cells are unobserved and few are 0, it lists the observed cells instead, and
#'   reads back with `absent = NA`.
#' @examples
#' routes <- as_fuzzy_tensor(nyc_routes)
#' summary(routes)
#' dim(routes)
#' as.array(routes)["HA", "JFK", "HNL", ]
#' head(as.data.frame(routes))
#' @name box_tensor-methods
#' @aliases fuzzy_tensor-methods
NULL

# A tensor saved in format 1 has only the class `fuzzy_tensor`.
#' @rawNamespace S3method(as.array, fuzzy_tensor, as.array.box_tensor)
#' @rawNamespace S3method(as.data.frame, fuzzy_tensor, as.data.frame.box_tensor)
#' @rawNamespace S3method(as.matrix, fuzzy_tensor, as.matrix.box_tensor)
#' @rawNamespace S3method(dim, fuzzy_tensor, dim.box_tensor)
#' @rawNamespace S3method(dimnames, fuzzy_tensor, dimnames.box_tensor)
#' @rawNamespace S3method(print, fuzzy_tensor, print.box_tensor)
#' @rawNamespace S3method(summary, fuzzy_tensor, summary.box_tensor)
NULL

#' @rdname box_tensor-methods
#' @export
dim.box_tensor <- function(x) {
  .subset2(x, "dim")
}

#' @rdname box_tensor-methods
#' @export
dimnames.box_tensor <- function(x) {
  .subset2(x, "dimnames")
}

describe_tensor <- function(x) {
  engine(cpp_describe_tensor, check_tensor(x))
}

#' @rdname box_tensor-methods
#' @export
summary.box_tensor <- function(object, ...) {
  facts <- describe_tensor(object)
  structure(
    list(
      modes = lengths(object$dimnames),
      cells = facts$cells,
      mean = facts$mean,
      range = facts$range,
      nonzero = facts$nonzero / facts$cells,
      unobserved = 1 - facts$observed / facts$cells,
      undirected = names(object$dimnames)[object$undirected],
      ordered = names(ordered_labels(object)),
      kind = value_kind(object),
      labels = lapply(object$dimnames, utils::head, 40)
    ),
    class = "summary.box_tensor"
  )
}

value_kind <- function(tensor) {
  values <- tensor$values
  if (is.raw(values)) {
    "Boolean"
  } else if (inherits(tensor, "fuzzy_tensor")) {
    "fuzzy"
  } else if (all(values >= 0 & values == trunc(values), na.rm = TRUE)) {
    "count"
  } else {
    "real"
  }
}

#' @export
print.summary.box_tensor <- function(x, ...) {
  write_wrapped(
    "A ",
    x$kind,
    " tensor: ",
    format_dim(x$modes),
    ", ",
    count_of(x$cells, "cell")
  )
  print_sides(x$modes, x$labels)
  if (length(x$undirected) > 0) {
    write_wrapped("Undirected: ", enumerate(printable(x$undirected)), " are one set of vertices")
  }
  if (length(x$ordered) > 0) {
    write_wrapped("Ordered: ", enumerate(printable(x$ordered)))
  }
  write_wrapped(
    "Mean ",
    format_number(x$mean),
    ", from ",
    format_number(x$range[1]),
    " to ",
    format_number(x$range[2]),
    "; ",
    format_share(x$nonzero),
    " of cells are non-zero and ",
    format_share(x$unobserved),
    " unobserved"
  )
  invisible(x)
}

#' @rdname box_tensor-methods
#' @export
print.box_tensor <- function(x, ...) {
  print(summary(x))
  invisible(x)
}

#' @rdname box_tensor-methods
#' @export
as.array.box_tensor <- function(x, ...) {
  check_array_size(check_tensor(x)$dim, "Use `as.data.frame()` for the cells that are not 0.")
  describe_tensor(x)
  if (is.null(x$index)) {
    return(array(stored_values(x), x$dim, x$dimnames))
  }
  result <- native(array(x$absent, x$dim, x$dimnames))
  result[do.call(cbind, x$index)] <- stored_values(x)
  if (!is.null(x$undirected)) {
    result[do.call(
      cbind,
      replace(x$index, x$undirected, x$index[rev(x$undirected)])
    )] <- stored_values(x)
    loops <- as.matrix(expand.grid(lapply(replace(x$dim, x$undirected[2], 1), seq_len)))
    loops[, x$undirected[2]] <- loops[, x$undirected[1]]
    result[loops] <- NA
  }
  result
}

#' @export
as.matrix.box_tensor <- function(x, ...) {
  if (length(dim(x)) != 2) {
    fail(
      paste0("A matrix has two modes, and this tensor has ", length(dim(x)), "."),
      "Use `as.array()`."
    )
  }
  as.array(x)
}

# The cells that as.data.frame() lists, whatever the storage.
listed_cells <- function(x) {
  facts <- describe_tensor(x)
  cells <- new_cells(x$dimnames, stored_values(x), x$index, x$absent)
  if (!is.null(x$index)) {
    return(cells)
  }
  if (
    facts$cells - facts$observed > facts$observed - facts$nonzero &&
      2 * facts$observed < facts$cells
  ) {
    cells$absent <- NA_real_
    return(spell_out_cells(cells, which(!is.na(cells$values))))
  }
  spell_out_cells(cells, which(is.na(cells$values) | cells$values != 0))
}

#' @rdname box_tensor-methods
#' @export
as.data.frame.box_tensor <- function(
  x,
  row.names = NULL, # nolint: object_name_linter.
  optional = FALSE,
  ...
) {
  cells <- listed_cells(x)
  columns <- Map(
    function(labels, codes, ordered) {
      structure(codes, levels = labels, class = c(if (ordered) "ordered", "factor"))
    },
    x$dimnames,
    cells$index,
    seq_along(x$dim) %in% x[["ordered"]]
  )
  columns <- c(columns, list(value = cells$values))
  new_data_frame(stats::setNames(columns, make.unique(names(columns))))
}
