#' Turn data into a tensor
#'
#' A `fuzzy_tensor` holds a value from 0 to 1 for each combination of the elements of two or more
#' modes. The fitting functions call `as_fuzzy_tensor()` for you. Call it yourself to see how your
#' data was understood, or to convert it once for several fits.
#'
#' @section What `x` may be:
#'
#' * An array, matrix or table, numeric or logical, is read cell by cell, with labels from
#'   `dimnames()`.
#' * So is any Matrix, or a sparse matrix or array from slam, which is never made dense.
#' * A data frame with a `formula` has a row a cell.
#' * So does a long data frame without one. A last column that is logical or within \[0, 1\] is the
#'   value. If it holds text, a factor or dates, every column is a mode and each row is a 1.
#' * A wide data frame is a matrix. It has two or more columns, all logical or within \[0, 1\],
#'   after at most one first column of distinct labels.
#'
#' With `transform`, the values of a long or wide data frame may be any numbers.
#'
#' A factor's levels are the elements of its mode, used or not. Other columns give their distinct
#' values in natural order (`"a2"` before `"a10"`). Neither the order of the rows nor the form of
#' the data changes the tensor.
#'
#' @section Unobserved cells:
#' `NA` and `NaN` mark a cell as unobserved: it counts in no density, area or residual sum of
#' squares. A cell is *absent* if a data frame or a sparse object does not list it, or if a table
#' counts 0 there. Absent cells are never transformed, and `absent` says what they mean.
#'
#' @param x An array, matrix, table, sparse object, data frame or `fuzzy_tensor`.
#' @param formula For a data frame, a formula: `value ~ a + b + c`, or `~ a + b + c` where each row
#'   is a 1. Terms may be calls, as in `I(time %/% 3600)`, or `I(hour = time %/% 3600)` to name
#'   the mode. `.` stands for the other columns.
#' @param aggregate A string: how to merge the rows of one cell. One of `"sum"`, `"mean"`, `"max"`,
#'   `"min"` and `"count"`, all of which skip `NA`. With `NULL`, rows that disagree are an error.
#' @param transform A vectorised function that brings the merged values into \[0, 1\], such as one
#'   from [fuzzy_logistic()], or `NULL`.
#' @param absent `0` if an absent cell is a zero, or `NA` if it is unobserved, as for ratings.
#' @param undirected The names (character) or positions (numeric) of two modes that are one set of
#'   vertices, or `NULL`. Each edge is then one cell, whichever way it is listed, self-loops are
#'   ignored, and a box is a community of at least two vertices. An array may give both triangles or
#'   leave one empty.
#' @param layout A string, `"long"` or `"wide"`: how to read a data frame without a `formula`. With
#'   `NULL`, it is inferred where one reading alone makes sense.
#' @param ... Must be empty, so that a misspelt argument is an error.
#' @return A `fuzzy_tensor`: plain R data, which [saveRDS()] keeps whole. See
#'   [fuzzy_tensor-methods] for what can be done with it, and [boxclust-limits] for its size.
#' @seealso [read_tensor()] for files.
#' @examples
#' as_fuzzy_tensor(nyc_routes)
#'
#' # Counts of events, mapped into [0, 1]
#' as_fuzzy_tensor(
#'   nyc_routes, ~ carrier + dest,
#'   aggregate = "count", transform = fuzzy_linear(0, 12)
#' )
#'
#' # Ratings, where an unrated film says nothing
#' ratings <- data.frame(user = c("a", "a", "b"), film = c("x", "y", "x"), stars = c(5, 1, 4))
#' stars <- as_fuzzy_tensor(
#'   ratings, stars ~ user + film,
#'   transform = fuzzy_linear(1, 5), absent = NA
#' )
#' as.array(stars)
#' @export
as_fuzzy_tensor <- function(
  x,
  formula = NULL,
  aggregate = NULL,
  transform = NULL,
  absent = 0,
  undirected = NULL,
  layout = NULL,
  ...
) {
  check_dots(...)
  check_given(x)
  build_tensor(x, formula, aggregate, transform, absent, undirected, layout)
}

tensor_arguments <- c("formula", "aggregate", "transform", "absent", "undirected", "layout")

# The tensor that a fitting function's `x` and `...` describe.
tensor_argument <- function(x, ..., .threads = getOption("boxclust.threads", 2)) {
  check_given(x)
  known <- names(formals(sys.function(sys.parent())))
  is_formula <- inherits(x, "formula")
  check_dots(..., .allowed = c(tensor_arguments, if (is_formula) "data"), .known = known)
  if (...length() > length(tensor_arguments) || anyDuplicated(setdiff(...names(), ""))) {
    fail(
      "`...` has too many arguments.",
      paste0("It takes ", enumerate(quote_code(tensor_arguments)), ".")
    )
  }
  if (!is_formula) {
    return(build_tensor(x, ..., threads = .threads))
  }
  from_formula <- function(data = NULL, ...) {
    if (is.null(data) || "formula" %in% ...names()) {
      fail(
        "A formula needs its data frame, once.",
        "Write the call as `f(value ~ a + b, data = ...)`."
      )
    }
    build_tensor(data, x, ..., threads = .threads)
  }
  from_formula(...)
}

build_tensor <- function(x, ..., threads = getOption("boxclust.threads", 2)) {
  options <- tensor_options(...)
  if (inherits(x, "fuzzy_tensor") && identical(options, tensor_options())) {
    return(check_tensor(x))
  }
  native(finish_tensor(list_cells(x, options), options, threads))
}

# `fuzzy` says whether the values must end in [0, 1].
tensor_options <- function(
  formula = NULL,
  aggregate = NULL,
  transform = NULL,
  absent = 0,
  undirected = NULL,
  layout = NULL,
  fuzzy = TRUE
) {
  if (!is.null(formula) && !inherits(formula, "formula")) {
    refuse_argument(
      "formula",
      "a formula such as `value ~ a + b`",
      formula,
      "Arguments after the data must be named."
    )
  }
  if (!is.null(aggregate)) {
    check_choice(aggregate, c("sum", "mean", "max", "min", "count"))
  }
  if (!is.null(transform) && !is.function(transform)) {
    refuse_argument("transform", "a function, such as `fuzzy_linear(0, 10)`", transform)
  }
  if (
    !is.atomic(absent) ||
      length(absent) != 1 ||
      !(is.na(absent) || identical(as.vector(absent) == 0, TRUE))
  ) {
    refuse_argument("absent", "0 or NA", absent)
  }
  if (!is.null(layout)) {
    check_choice(layout, c("long", "wide"))
  }
  if (identical(layout, "wide") && !is.null(formula)) {
    fail("A wide table takes no `formula`.", "Drop `formula` or `layout`.")
  }
  list(
    formula = formula,
    aggregate = aggregate,
    transform = transform,
    absent = if (is.na(absent)) NA_real_ else 0,
    undirected = undirected,
    layout = layout,
    fuzzy = fuzzy
  )
}
