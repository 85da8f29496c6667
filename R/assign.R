#' Place new elements in boxes
#'
#' Tells which boxes the new elements of one mode, such as samples, customers or days, would join.
#' The boxes keep their effects and their members in the other modes.
#'
#' An element joins a box if that lowers the fit's loss by more than a member had to in
#' [boxclust()]. Its own margin, and its variance if those of its mode differ, are fitted jointly
#' with its memberships, so an element that is merely busy joins nothing. In the fuzzy family, its
#' baseline follows from its mean, and each box is judged alone: the element must be over half way
#' from the baseline to the box. `min_size`, `max_size` and `contiguous` play no part.
#'
#' With three modes or more, a tested box that holds every element of `mode` also takes each new
#' one, unless the evidence against it is strong.
#'
#' @section New data:
#' `newdata` is given as the fit's data was, and goes through the same formula, `aggregate`,
#' `transform` and `absent`. A tensor is taken to be in the fitted units already.
#'
#' The other modes are matched by label. Labels that the fit does not have are left out, with a
#' message. Those that `newdata` lacks are unobserved if it is an array, and otherwise absent. Every
#' label of `mode` counts as new, except in undirected modes: there the new vertices are those that
#' the fit does not have, and they are placed by their edges to those that it has.
#'
#' @param fit A [box_summary].
#' @param newdata A matrix, array or data frame, or anything else that [as_box_tensor()] takes.
#' @param mode The name (a string) or position (a number) of the mode whose elements are new.
#' @inheritParams nclusterbox
#' @return A logical matrix with a row for each new element, named by its label, and a column for
#'   each box.
#' @seealso [box_factors()] for the same matrix of the fit's own elements.
#' @examples
#' set.seed(1)
#' planted <- box_simulate(c(gene = 200, sample = 60), 2, 20, family = "gaussian", effect = 3)
#' expression <- as.matrix(planted$tensor)
#' fit <- boxclust(expression[, 1:50])
#' box_assign(fit, expression[, 51:60], "sample")
#' @export
box_assign <- function(fit, newdata, mode, threads = getOption("boxclust.threads", 2)) {
  parts <- summary_parts(fit, "fit")
  check_given(newdata)
  check_given(mode)
  mode <- check_modes(mode, names(parts$tensor$dimnames), 1)
  slices <- new_slices(parts, newdata, mode, parent.frame(), threads)
  labels <- slices$dimnames[[mode]]
  check_array_size(c(length(labels), length(fit)), "Give fewer elements at a time.")
  baseline <- parts$baseline
  has_margin <- identical(baseline, "independence") ||
    (is.list(baseline) && mode %in% unlist(baseline))
  dispersion <- if (!isTRUE(parts$settings$alpha < 1)) {
    0
  } else if (parts$family == "fuzzy") {
    deviance(fit) / nobs(fit)
  } else {
    1
  }
  model <- model_of(fit, parts)
  members <- engine(cpp_assign, model, slices, mode, has_margin, dispersion, threads = threads)
  joins <- matrix(FALSE, length(labels), length(fit), dimnames = list(labels, NULL))
  replace(joins, cbind(as.integer(unlist(members)), rep(seq_along(fit), lengths(members))), TRUE)
}

# A tensor of the new elements of `mode` by the fit's own elements of the other modes.
new_slices <- function(parts, newdata, mode, env, threads) {
  tensor <- parts$tensor
  absent <- tensor$recipe$absent %||% tensor$absent
  modes <- names(tensor$dimnames)
  is_long <- is.data.frame(newdata) &&
    (!is.null(tensor$recipe$modes) || all(modes %in% names(newdata)))
  cells <- if (is_long) {
    replay_rows(tensor, newdata, absent, env)
  } else {
    replay_cells(tensor, newdata, absent, threads)
  }
  if (mode %in% tensor$undirected) {
    cells <- face_new_vertices(cells, tensor, mode)
  }
  cells <- match_other_modes(cells, tensor, mode)
  undirected <- if (!mode %in% tensor$undirected) tensor$undirected
  exposure <- sum_exposure(cells, undirected, threads)
  cells <- merge_cells(tie_modes(cells, undirected), if (!is.null(exposure)) "sum", threads)
  cells$values <- check_new_values(cells, parts)
  slices <- pack_cells(cells, list(fuzzy = FALSE), threads)
  slices["exposure"] <- list(exposure)
  slices
}

# The cells of a long data frame. `elements` keeps the labels as they came, such as date-times.
replay_rows <- function(tensor, data, absent, env) {
  modes <- stats::setNames(nm = names(tensor$dimnames))
  if (nrow(data) == 0) {
    fail("`newdata` has no rows.")
  }
  seen <- lapply(modes, function(mode) {
    number_values(replay_mode(tensor$recipe, mode, data, env), mode)
  })
  labels <- lapply(seen, function(side) take(side$labels, side$codes))
  incomplete <- match(FALSE, stats::complete.cases(labels))
  if (!is.na(incomplete)) {
    fail(paste0("Row ", incomplete, " of `newdata` has a missing label."), "Drop such rows.")
  }
  values <- replay_values(tensor, data, labels, env)
  if (is.null(values)) {
    lacking <- lacking_columns(tensor$recipe, tensor$recipe$response, data)
    fail(paste0("`newdata` has no column `", c(lacking, "value")[1], "`, for the values."))
  }
  index <- unname(lapply(seen, `[[`, "codes"))
  cells <- new_cells(lapply(seen, `[[`, "labels"), values, index, absent)
  cells$elements <- lapply(seen, `[[`, "values")
  cells$exposure <- if (!is.null(tensor$exposure)) replay_exposure(tensor$recipe, data, env)
  cells
}

# The cells of any other source, with coordinates, and with the modes in the fit's order.
replay_cells <- function(tensor, data, absent, threads) {
  if (!is.null(tensor$exposure)) {
    fail("The fit has an `offset()`, so `newdata` must be a data frame with its columns.")
  }
  options <- tensor_options(absent = if (is_tensor(data)) 0 else absent, fuzzy = FALSE)
  cells <- native(list_cells(data, options))
  modes <- names(tensor$dimnames)
  if (length(cells$dim) != length(modes)) {
    fail(
      paste0("`newdata` has ", length(cells$dim), " modes, and the fit has ", length(modes), "."),
      "To keep a mode of one element, subset with `drop = FALSE`."
    )
  }
  cells <- aggregate_cells(cells, options, threads)
  if (is.null(cells$index)) {
    cells <- spell_out_cells(cells)
    cells$absent <- NA_real_
  }
  values <- as.double(cells$values)
  if (!is_tensor(data)) {
    stages <- lapply(tensor$recipe$stages, replace, "aggregate", list(NULL))
    values <- replay_stages(stages, values, NULL)
    # The fit took such rows as present or not.
    if (cells$counts_rows && is.raw(tensor$values)) values <- sign(values)
  }
  given <- names(cells$dimnames)
  order <- if (setequal(given, modes)) match(modes, given) else seq_along(modes)
  dimnames <- stats::setNames(cells$dimnames[order], modes)
  new_cells(dimnames, values, cells$index[order], cells$absent)
}

# Lists each edge between a new and a known vertex with the new one in `mode`.
face_new_vertices <- function(cells, tensor, mode) {
  pair <- c(mode, setdiff(tensor$undirected, mode))
  known <- tensor$dimnames[[mode]]
  new <- setdiff(unlist(cells$dimnames[pair]), known)
  if (length(new) == 0) {
    fail("`newdata` has no new vertex.", "For those of the fit, use `box_factors()`.")
  }
  ends <- Map(take, cells$dimnames[pair], cells$index[pair])
  rows <- rep(seq_along(cells$values), 2)
  cells$index <- lapply(cells$index, take, rows)
  cells$index[pair] <- list(
    match(c(ends[[1]], ends[[2]]), new),
    match(c(ends[[2]], ends[[1]]), known)
  )
  cells$values <- cells$values[rows]
  cells$exposure <- cells$exposure[rows]
  cells$dimnames[pair] <- list(new, known)
  if (!is.null(cells$elements)) {
    cells$elements[pair] <- list(new, known)
  }
  cells
}

# Numbers the elements of the other modes as the fit does, and drops the cells that it cannot place.
match_other_modes <- function(cells, tensor, mode) {
  modes <- names(tensor$dimnames)
  for (other in seq_along(modes)[-mode]) {
    labels <- cells$dimnames[[other]]
    position <- match_elements(cells$elements[[other]] %||% labels, tensor, other)
    unknown <- quote_text(labels[is.na(position)])
    if (all(is.na(position))) {
      fail(
        paste0("`newdata` has none of the fit's labels in mode `", modes[other], "`."),
        paste0("It has ", enumerate(unknown, most = 4), "."),
        "Only the elements of `mode` may be new."
      )
    }
    if (length(unknown) > 0) {
      unknown <- enumerate(unknown, "or", 4)
      hint("Mode `", modes[other], "` does not have ", unknown, "; such cells are left out.")
    }
    cells$index[[other]] <- take(position, cells$index[[other]])
    cells$dimnames[[other]] <- tensor$dimnames[[other]]
  }
  kept <- which(stats::complete.cases(cells$index))
  cells$dim <- lengths(cells$dimnames, use.names = FALSE)
  cells$index <- lapply(cells$index, take, kept)
  cells$values <- cells$values[kept]
  cells$exposure <- cells$exposure[kept]
  cells
}

# The values, if the fit's family can hold them. Binomial values stop at the fit's cap.
check_new_values <- function(cells, parts) {
  values <- cells$values
  model <- parts$model
  is_fuzzy <- inherits(parts$tensor, "fuzzy_tensor") && parts$family %in% c("fuzzy", "binomial")
  unusable <- if (is_fuzzy) {
    values < -rounding | values > 1 + rounding
  } else if (isTRUE(model$logged)) {
    values + model$shift <= 0
  } else {
    values < 0 & !parts$family %in% c("fuzzy", "gaussian")
  }
  first <- match(TRUE, unusable)
  if (!is.na(first)) {
    fail(
      paste0("The cell ", describe_cell(cells, first), " of `newdata` is ", values[first], "."),
      paste0("The fit cannot hold that. Its model is ", describe_model(parts), ".")
    )
  }
  if (parts$family == "binomial") pmin(values, model$unit) else values
}
