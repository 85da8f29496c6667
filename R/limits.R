#' Limits
#'
#' Past one of these, a call stops at once with an error that names it. Below them, time and memory
#' follow the number of stored values, not of cells, and running out of memory is an error too.
#'
#' | What | Limit |
#' | --- | --- |
#' | Modes | 32 |
#' | Elements in a mode | 100 million |
#' | Cells | 1e100 |
#' | Stored values: the rows of the data, or all cells if few are 0 | 2,147,483,647 |
#' | The size of a value that is fitted | 1e100 |
#' | Cells of an array that is returned, as by `as.array()` or `fitted()` | 500 million |
#' | Cells that one line of a file in the nclusterbox format stands for | 100 million |
#' | Elements in a mode of a `.mtx` or `.tns` file, beyond two for each entry | 5 million |
#' | `max_boxes` in [boxclust()] and [box_factorize()] | 1,000 |
#' | Modes with `exhaustive = TRUE` in [getf()] | 8 |
#' | The size of an event's weight, unless it is 0 | from 1e-15 |
#' | The total weight that a stream holds | 1e18 |
#'
#' Streams add weights exactly, in steps of \eqn{2^{-64}}. A cell that decrements bring within
#' rounding error of zero is empty.
#'
#' @section Saved objects:
#' Tensors, summaries and saved streams carry a format number. Later versions of the package open
#' them, and an earlier version says that it is too old.
#' @examples
#' huge <- data.frame(a = factor(1, 1:1e4), b = factor(1, 1:1e4), c = factor(1, 1:1e4))
#' try(as.array(as_fuzzy_tensor(huge)))
#' @name boxclust-limits
NULL

limits <- list(
  modes = 32,
  elements = 1e8,
  cells = 1e100,
  stored = 2^31 - 1,
  value = 1e100,
  array = 5e8,
  line_product = 1e8,
  spare_elements = 5e6,
  refined_boxes = 1000,
  exhaustive_modes = 8
)

check_limit <- function(size, limit, what, remedy) {
  if (size > limits[[limit]]) {
    fail(
      paste0(
        sprintf(what, format_count(size)),
        ", and the limit is ",
        format_count(limits[[limit]]),
        "."
      ),
      remedy
    )
  }
}

check_dim <- function(dim) {
  if (length(dim) < 2) {
    fail(
      paste0("A tensor needs at least two modes, and this has ", length(dim), "."),
      "Give a matrix or an array, or a data frame with two or more columns of labels."
    )
  }
  check_limit(length(dim), "modes", "The tensor has %s modes", "Drop or combine some.")
  if (any(dim == 0)) {
    fail(
      paste0("Mode ", which(dim == 0)[1], " has no elements, so there is nothing to summarize."),
      "Check the step that filtered or built the data."
    )
  }
  check_limit(max(dim), "elements", "A mode has %s elements", "Drop the unused ones.")
  check_limit(prod(dim), "cells", "The tensor has %s cells", "Drop or combine some modes.")
}

check_stored <- function(count) {
  check_limit(count, "stored", "The tensor would store %s values", "Summarize a part of it.")
}

# A fit adds the squares of the values, which must stay finite.
check_value_size <- function(tensor) {
  if (!inherits(tensor, "fuzzy_tensor")) {
    size <- max(abs(describe_tensor(tensor)$range))
    check_limit(size, "value", "A value has the size %s", "Scale the values with `transform`.")
  }
}

check_array_size <- function(dim, remedy) {
  size <- format(structure(8 * prod(dim), class = "object_size"), units = "auto", standard = "SI")
  what <- paste0("As an array, ", format_dim(dim), " would be %s cells (", size, ")")
  check_limit(prod(dim), "array", what, remedy)
}
