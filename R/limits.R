limits <- list(
  modes = 32,
  elements = 1e8,
  cells = 1e100,
  stored = 2^31 - 1,
  array = 5e8,
  line_product = 1e8,
  refined_boxes = 1000,
  exhaustive_modes = 8
)

check_limit <- function(size, limit, what, remedy) {
  if (size > limits[[limit]]) {
    fail(
      paste0(sprintf(what, format_count(size)), ", and the limit is ", format_count(limits[[limit]]), "."),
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

check_array_size <- function(dim, remedy) {
  size <- format(structure(8 * prod(dim), class = "object_size"), units = "auto", standard = "SI")
  what <- paste0("As an array, ", format_dim(dim), " would be %s cells (", size, ")")
  check_limit(prod(dim), "array", what, remedy)
}
