tensor_format <- 1L

check_format <- function(format, current, what) {
  if (is_number(format) && format > current) {
    fail(
      paste0("This ", what, " was saved by a newer version of boxclust (format ", format, ")."),
      "Update boxclust to open it."
    )
  }
  identical(format, current)
}

# The engine checks the cells themselves, in its first pass over them.
check_tensor <- function(x) {
  fields <- c("dim", "dimnames", "values", "index", "absent", "undirected")
  sound <- inherits(x, "fuzzy_tensor") &&
    is.list(x) &&
    check_format(x[["format"]], tensor_format, "tensor") &&
    all(fields %in% names(x)) &&
    has_sound_labels(x) &&
    (identical(x$absent, 0) || identical(x$absent, NA_real_))
  if (!sound) {
    fail("The tensor is damaged.", "Build it again from its data with `as_fuzzy_tensor()`.")
  }
  x
}

has_sound_labels <- function(x) {
  labels <- x[["dimnames"]]
  is.list(labels) &&
    !is.null(names(labels)) &&
    all(vapply(labels, is.character, NA)) &&
    identical(lengths(labels, use.names = FALSE), x[["dim"]]) &&
    !anyNA(names(labels))
}
