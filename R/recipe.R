# A recipe says how data became a tensor, so that new data can take the same way:
#
# * `formula`, without its environment, and its terms `response`, `modes` and `offset`. They are
#   NULL for an array.
# * `columns`, `variables` and `zones`: what the terms read. See term_scope().
# * `times`: for each mode of date-times, the instant of each element, and their `tzone`.
# * `absent`: what a cell is that the data does not list. Format 1 did not keep it.
# * `stages`: how values were merged and transformed. Converting a tensor again adds a stage.
# * `counts_rows`: whether rows were counted by default, so that presence may stand in for counts.
new_recipe <- function(cells, options) {
  terms <- cells[["terms"]]
  formula <- options$formula
  attributes(formula) <- NULL
  list(
    formula = formula,
    response = terms$response,
    modes = terms$modes,
    offset = terms$offset,
    columns = terms$scope$columns,
    variables = terms$scope$variables,
    zones = terms$scope$zones,
    times = element_times(cells),
    absent = options$absent,
    stages = list(),
    counts_rows = FALSE
  )
}

# Instants are named by label, which stays true when two modes become one set of vertices.
element_times <- function(cells) {
  times <- Filter(Negate(is.null), cells[["mode_values"]])
  if (length(times) > 0) {
    Map(
      function(instants, labels) {
        structure(as.double(instants), names = labels, tzone = attr(instants, "tzone"))
      },
      times,
      cells$dimnames[names(times)]
    )
  }
}

# `zero` is what a 0 stands for where the source could not list one, and otherwise NULL.
add_stage <- function(recipe, aggregate, undirected, transform, zero) {
  if (!is.null(aggregate) || !is.null(transform)) {
    recipe$stages <- c(
      recipe$stages,
      list(list(aggregate = aggregate, undirected = undirected, transform = transform, zero = zero))
    )
  }
  recipe
}

# A mode's column in new data. A term is computed whenever its columns are there, as in lm().
replay_mode <- function(recipe, mode, data, env) {
  term <- recipe$modes[[mode]]
  lacking <- lacking_columns(recipe, term, data)
  if (is.call(term) && length(lacking) == 0) {
    return(replay_term(recipe, term, data, env))
  }
  if (!mode %in% names(data)) {
    fail(
      paste0("`newdata` has no column `", c(lacking, mode)[1], "`."),
      "It needs one for each mode, or the columns that the mode is computed from."
    )
  }
  data[[mode]]
}

lacking_columns <- function(recipe, term, data) {
  used <- all.vars(term)
  read <- intersect(used, recipe$columns %||% names(data))
  setdiff(if (length(read) > 0) read else used, names(data))
}

# Only a tensor of format 1, which kept no variables, looks for them where the user called from.
replay_term <- function(recipe, term, data, env) {
  if (!is.null(recipe$variables)) {
    env <- list2env(recipe$variables, parent = globalenv())
  }
  columns <- as.list(data)
  for (name in intersect(names(recipe$zones), names(columns))) {
    if (inherits(columns[[name]], "POSIXt")) {
      columns[[name]] <- .POSIXct(as.double(columns[[name]]), recipe$zones[[name]])
    }
  }
  evaluate_term(term, columns, env, nrow(data))
}

# The value of each row's cell in the units that were fitted, or NULL if `data` does not tell.
# `labels` has each row's label in each mode.
replay_values <- function(tensor, data, labels, env) {
  recipe <- tensor$recipe
  listed <- data[[make.unique(c(names(tensor$dimnames), "value"))[length(tensor$dim) + 1]]]
  if (is.null(recipe$modes)) {
    listed <- listed %||% data[["Freq"]]
  }
  if (!is.numeric(listed) && !is.logical(listed)) {
    listed <- NULL
  }
  has_response <- !is.null(recipe$response) &&
    length(lacking_columns(recipe, recipe$response, data)) == 0
  values <- if (has_response) {
    replay_term(recipe, recipe$response, data, env)
  } else if (is.null(recipe$modes)) {
    listed
  } else if (is.null(recipe$response) && is.null(listed)) {
    rep(1, nrow(data))
  }
  # A `value` that is not the response is as as.data.frame() lists it: in the fitted units already.
  if (is.null(values)) {
    return(listed)
  }
  stages <- recipe$stages
  # A row with an exposure of its own is compared with its own value, not with its cell's sum.
  if (!is.null(tensor$exposure)) {
    stages <- lapply(stages, replace, "aggregate", list(NULL))
  }
  replay_stages(stages, as.double(check_values(values, "The response")), labels)
}

replay_stages <- function(stages, values, labels) {
  cell <- seq_along(values)
  for (stage in stages) {
    if (!is.null(stage$aggregate) && length(values) > 0) {
      merged <- number_cells(labels, stage$undirected)
      once <- !duplicated(cell)
      values <- aggregate_groups(values[once], merged[once], stage$aggregate)[merged]
      cell <- merged
    }
    absent <- if (!is.null(stage$zero)) which(values == 0)
    if (!is.null(stage$transform)) {
      values <- apply_transform(replace(values, absent, NA), stage$transform)
    }
    values[absent] <- stage$zero
  }
  values
}

# The same number for the rows of one cell.
number_cells <- function(labels, undirected) {
  if (!is.null(undirected)) {
    ends <- lapply(labels[undirected], match, unique(unlist(labels[undirected], use.names = FALSE)))
    labels[undirected] <- list(do.call(pmin, unname(ends)), do.call(pmax, unname(ends)))
  }
  data.table::frankv(unname(labels), ties.method = "dense")
}

aggregate_groups <- function(values, groups, aggregate) {
  cells <- new_cells(
    list(cell = as.character(seq_len(max(groups))), column = "value"),
    values,
    list(groups, rep(1L, length(groups)))
  )
  merge_cells(cells, aggregate, 1)$values
}
