#' Turn data into a tensor
#'
#' A tensor holds a value for each combination of the elements of two or more modes.
#' `as_box_tensor()` takes any finite values. `as_fuzzy_tensor()` takes values from 0 to 1, as
#' [nclusterbox()] and [getf()] need. The fitting functions convert their data for you. Call these
#' yourself to see how your data was understood, or to convert it once for several fits.
#'
#' @section What `x` may be:
#'
#' * An array, matrix or table, numeric or logical, is read cell by cell, with labels from
#'   `dimnames()`.
#' * So is any Matrix, or a sparse matrix or array from slam, which is never made dense.
#' * A data frame with a `formula` has a row a cell.
#' * So does a *long* data frame without one. It has columns of labels and at most one of values.
#'   A column of notes after the values is left out.
#' * A dbplyr table with a `formula` is grouped by its database: see below.
#' * A *wide* data frame is a matrix, whose rows may be labelled by its row names or a first column.
#'   A wide data frame of factors is a survey: a row by each answer, written `column=level`.
#' * A list of vectors, or `transactions` from arules, is `basket` by `item`, with a 1 where the
#'   basket has the item.
#' * An igraph graph is `from` by `to`, undirected if the graph is. The values are the weights of
#'   the edges, added up over parallel ones. Without an attribute `weight`, edges count as rows do.
#'   If each edge joins the two values of a logical vertex attribute `type`, the modes are those two
#'   sets.
#'
#' Repeated names in an array or a wide table are made unique, as by [make.unique()], with a
#' message. With `aggregate`, the rows of a wide table that share a label are merged instead. A row
#' or column called "Total", or the like, that is the sum of the others is an error.
#'
#' A factor's levels are the elements of its mode, used or not. Other columns give their distinct
#' values in natural order (`"a2"` before `"a10"`). Neither the order of the rows nor the form of
#' the data changes the cells. A value that passes \[0, 1\] only by rounding error, up to 1e-12, is
#' brought back in.
#'
#' @section Repeated rows:
#' Where rows have no value, as in `~ a + b`, `as_box_tensor()` counts them, as [xtabs()] does, and
#' `aggregate = "max"` gives presence. `as_fuzzy_tensor()` and the methods that need it take
#' presence, also of a tensor counted in that way, and say so if rows were repeated.
#'
#' @section Ordered modes:
#' A mode is ordered if its column is an ordered factor, dates, times (also as text such as
#' `"2024-05-31"`, `"31.05.2024"` or `"May 31, 2024"`, unless day and month could be swapped) or a
#' computed number such as `I(time %/% 3600)`, or if `ordered` names it. Its members print as
#' ranges, plots keep its order, and [boxclust()] allows for the likeness of neighbours.
#' Neighbours are elements that follow each other: a day without rows is no element,
#' unless it is a level of a factor. Undirected modes are never ordered.
#'
#' @section Tables in a database:
#' Given a table from `dplyr::tbl()` and a formula, the database computes the terms and merges the
#' rows of each cell. Only the cells come to R, and the tensor is that of the collected data frame,
#' provided that the database tells labels apart as R does: some ignore letter case.
#'
#' dbplyr translates the terms into SQL. `/`, `%/%` and `%%` keep R's meaning, and `factor()` or
#' `ordered()` may enclose a term. The first 100 rows are also computed in R, and a term on which
#' the two disagree is refused. Compute such a term, or one that only SQL knows, with `mutate()`.
#'
#' @section The recipe:
#' A tensor keeps its formula, `aggregate` and `transform`, with a copy of the variables and
#' functions that they name. [predict()][predict.box_summary] and `augment()` apply them to new
#' data.
#'
#' @section Unobserved cells:
#' `NA` and `NaN` mark a cell as unobserved: it counts in no density, area or residual sum of
#' squares. A cell is *absent* if a data frame or a sparse object does not list it, or if a table
#' counts 0 there. Absent cells are never transformed, and `absent` says what they mean.
#'
#' @param x An array, matrix, table, sparse object, data frame, dbplyr table, list of baskets, graph
#'   or tensor.
#' @param formula For a data frame or a dbplyr table, a formula: `value ~ a + b + c`, or
#'   `~ a + b + c` where each row is a 1. Terms may be calls, as in `I(time %/% 3600)`, or
#'   `I(hour = time %/% 3600)` to name the mode. `.` stands for the other columns. `offset(log(x))`
#'   is no mode: it gives each cell the sum of `x` as its exposure, for [boxclust()], and the rows
#'   of a cell are then added up.
#' @param aggregate A string: how to merge the rows of one cell. One of `"sum"`, `"mean"`, `"max"`,
#'   `"min"` and `"count"`, all of which skip `NA`. With `NULL`, rows that disagree are an error.
#' @param transform A vectorised function to apply to the merged values, or `NULL`. Those such as
#'   [fuzzy_logistic()] bring them into \[0, 1\].
#' @param absent `0` if an absent cell is a zero, or `NA` if it is unobserved, as for ratings.
#' @param undirected The names (character) or positions (numeric) of two modes that are one set of
#'   vertices, or `NULL`. Each edge is then one cell, whichever way it is listed, self-loops are
#'   ignored, and a box is a community of at least two vertices. An array may give both triangles or
#'   leave one empty.
#' @param layout A string, `"long"` or `"wide"`: how to read a data frame without a `formula`. With
#'   `NULL`, it is inferred where one reading alone makes sense.
#' @param ordered The names (character) or positions (numeric) of more modes whose order matters,
#'   `NULL` for only those that the columns show, or `FALSE` for none.
#' @param ... Must be empty, so that a misspelt argument is an error.
#' @return A `box_tensor`, which is also a `fuzzy_tensor` if its values lie in \[0, 1\]. It is plain
#'   R data, which [saveRDS()] keeps whole. See [box_tensor-methods] for what can be done with it,
#'   and [boxclust-limits] for its size.
#' @seealso [read_tensor()] for files.
#' @examples
#' as_fuzzy_tensor(nyc_routes)
#'
#' # Counts, and baskets
#' as_box_tensor(nyc_routes, ~ carrier + dest)
#' as_box_tensor(list(c("tea", "milk"), "tea", c("milk", "jam")))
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
as_box_tensor <- function(
  x,
  formula = NULL,
  aggregate = NULL,
  transform = NULL,
  absent = 0,
  undirected = NULL,
  layout = NULL,
  ordered = NULL,
  ...
) {
  check_dots(...)
  check_given(x)
  build_tensor(x, formula, aggregate, transform, absent, undirected, layout, ordered, fuzzy = FALSE)
}

#' @rdname as_box_tensor
#' @export
as_fuzzy_tensor <- function(
  x,
  formula = NULL,
  aggregate = NULL,
  transform = NULL,
  absent = 0,
  undirected = NULL,
  layout = NULL,
  ordered = NULL,
  ...
) {
  check_dots(...)
  check_given(x)
  build_tensor(x, formula, aggregate, transform, absent, undirected, layout, ordered)
}

tensor_arguments <- c(
  "formula",
  "aggregate",
  "transform",
  "absent",
  "undirected",
  "layout",
  "ordered"
)

# The tensor that a fitting function's `x` and `...` describe.
tensor_argument <- function(x, ..., .fuzzy = TRUE, .threads = getOption("boxclust.threads", 2)) {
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
    return(build_tensor(x, ..., fuzzy = .fuzzy, threads = .threads))
  }
  from_formula <- function(data = NULL, ...) {
    if (is.null(data) || "formula" %in% ...names()) {
      fail(
        "A formula needs its data frame, once.",
        "Write the call as `f(value ~ a + b, data = ...)`."
      )
    }
    build_tensor(data, x, ..., fuzzy = .fuzzy, threads = .threads)
  }
  from_formula(...)
}

build_tensor <- function(x, ..., threads = getOption("boxclust.threads", 2)) {
  options <- tensor_options(...)
  if (is_tensor(x)) {
    x <- check_tensor(x)
    if (options$fuzzy && is.null(options$transform)) {
      x <- as_presence(x, threads)
    }
    if (identical(options, tensor_options(ordered = options$ordered, fuzzy = options$fuzzy))) {
      if (!is.null(options$ordered)) {
        x <- order_modes(x, options$ordered)
      }
      return(if (options$fuzzy) check_fuzzy(x) else x)
    }
  }
  native(finish_tensor(list_cells(x, options), options, threads))
}

# Rows that were counted by default, as the methods that need [0, 1] would have read them.
as_presence <- function(tensor, threads) {
  if (!tensor$recipe$counts_rows || inherits(tensor, "fuzzy_tensor")) {
    return(tensor)
  }
  hint_repeated_rows()
  presence <- build_tensor(tensor, transform = sign, threads = threads)
  presence$recipe$stages <- list()
  presence
}

# `fuzzy` says whether the values must end in [0, 1].
tensor_options <- function(
  formula = NULL,
  aggregate = NULL,
  transform = NULL,
  absent = 0,
  undirected = NULL,
  layout = NULL,
  ordered = NULL,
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
    ordered = ordered,
    fuzzy = fuzzy
  )
}
