tensor_format <- 2L

# A tensor of format 1 has only the class `fuzzy_tensor`.
is_tensor <- function(x) {
  inherits(x, c("box_tensor", "fuzzy_tensor"))
}

check_format <- function(format, current, what) {
  if (is_number(format) && format > current) {
    fail(
      paste0("This ", what, " was saved by a newer version of boxclust (format ", format, ")."),
      "Update boxclust to open it."
    )
  }
  identical(format, current)
}

# The tensor in the current format. The engine checks the cells themselves, in its first pass.
check_tensor <- function(x) {
  sound <- is_tensor(x) && is.list(x)
  if (sound && identical(x[["format"]], 1L)) {
    x <- migrate_tensor(x)
  }
  sound <- sound && check_format(x[["format"]], tensor_format, "tensor") && has_sound_fields(x)
  if (!sound) {
    fail("The tensor is damaged.", "Build it again from its data with `as_box_tensor()`.")
  }
  x
}

# Of its recipe, format 1 kept only the computed terms.
migrate_tensor <- function(x) {
  recipe <- new_recipe(list(terms = list(modes = x[["terms"]])), list())
  # It does not say that rows had no value, so their values are in a column `value`, if anywhere.
  if (!is.null(recipe$modes)) {
    recipe$response <- quote(value)
  }
  x <- unclass(x)
  x$terms <- NULL
  x[c("format", "counted", "exposure", "recipe")] <- list(tensor_format, FALSE, NULL, recipe)
  x["ordered"] <- list(NULL)
  structure(x, class = c("fuzzy_tensor", "box_tensor"))
}

has_sound_fields <- function(x) {
  fields <- c("dim", "dimnames", "values", "index", "absent", "undirected", "counted", "exposure")
  all(fields %in% names(x)) &&
    has_sound_labels(x) &&
    is_sound_recipe(x[["recipe"]]) &&
    is_sound_exposure(x$exposure) &&
    is_sound_order(x) &&
    (identical(x$absent, 0) || identical(x$absent, NA_real_))
}

is_sound_exposure <- function(exposure) {
  is.null(exposure) || is.list(exposure) && identical(names(exposure), c("index", "values"))
}

is_sound_recipe <- function(recipe) {
  is.list(recipe) &&
    rlang::is_bool(recipe[["counts_rows"]]) &&
    is.list(recipe[["modes"]] %||% list()) &&
    is.list(recipe[["stages"]]) &&
    all(vapply(recipe[["stages"]], is.list, NA))
}

check_fuzzy <- function(tensor) {
  if (!inherits(tensor, "fuzzy_tensor")) {
    refuse_range(describe_tensor(tensor)$range, FALSE)
  }
  refuse_exposure(tensor$exposure)
  tensor
}

refuse_range <- function(range, transformed) {
  shown <- vapply(range, function(end) format(end, digits = if (abs(end - 1) < 1e-3) 15 else 6), "")
  fail(
    paste0(
      "Values must be within [0, 1], but ",
      if (transformed) "after `transform` ",
      "they range from ",
      shown[1],
      " to ",
      shown[2],
      "."
    ),
    "Map them with `transform`, for example `transform = fuzzy_linear()` or `fuzzy_rank()`.",
    "Or give counts and other numbers to `boxclust()` as they are."
  )
}

refuse_exposure <- function(exposure) {
  if (!is.null(exposure)) {
    fail(
      "This method cannot use the exposure that `offset()` gives.",
      "Drop it from the formula, or use `boxclust()`."
    )
  }
}

has_sound_labels <- function(x) {
  labels <- x[["dimnames"]]
  is.list(labels) &&
    !is.null(names(labels)) &&
    all(vapply(labels, is.character, NA)) &&
    identical(lengths(labels, use.names = FALSE), x[["dim"]]) &&
    !anyNA(names(labels))
}
