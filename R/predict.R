#' Use a summary as a model
#'
#' A summary fits each cell with its baseline plus the greatest excess among the boxes that hold it.
#' With a baseline by cell, that can pass 1. The other families of [boxclust()] fit a cell with its
#' mean under their model, in the data's units. On a log scale, that is its geometric mean.
#'
#' @section Exposure:
#' If the data's formula had an `offset()`, it is computed on `newdata` as in [glm()], and each row
#' has its own fitted count and residual. Without `newdata`, a cell has the exposure that it had in
#' the fit, and is `NA` if it had none.
#'
#' @section Residuals of new data:
#' Fitted values and residuals are in the units of the tensor, after `aggregate` and `transform`.
#' A residual is the value less the fitted one, in every family.
#' `augment()` applies both to the response, so each row gets the residual of its cell. Where the
#' tensor came from an array, the response is a column `value` or `Freq`. Otherwise, a column
#' `value` that stands in for the response is taken to be in the tensor's units already.
#'
#' A `transform` that depends on all the values, such as `function(x) x / max(x)`, maps each value
#' as it did in the fit. One of your own is interpolated between those values; beyond them it is
#' extended if it is a straight line, and otherwise gives `NA`.
#'
#' @param object,x A [box_summary].
#' @param newdata,data A data frame with a column for each mode, or with the columns that a computed
#'   term needs. If those are there, the term is computed, with the variables that it had in the
#'   fit. Date-times are matched by instant. A label that the tensor does not have is in no box, and
#'   gives a message. A row with a missing label, or a self-loop of undirected modes, is fitted as
#'   `NA`. Give `augment()` at most one of the two.
#' @param type A string: `"response"` for fitted values, or `"boxes"` for the boxes that hold each
#'   row. For elements that the tensor does not have, see [box_assign()].
#' @param ... Unused.
#' @return
#' * `predict()` gives a number for each row of `newdata`, or without it the same as `fitted()`.
#'   With `type = "boxes"`, it gives a logical matrix of rows by boxes. Without `newdata`, the rows
#'   are then those of `augment()`.
#' * `fitted()` and `residuals()` give arrays, up to [the limit][boxclust-limits]. The residual of
#'   an unobserved cell is `NA`.
#' * `deviance()` gives the residual sum of squares in the fuzzy family, and otherwise the deviance.
#'   `nobs()` gives the number of observed cells.
#' * `tidy()` gives the table of boxes, as [as.data.frame()][box_summary] does.
#' * `glance()` gives one row: `method`, `boxes`, `elbow`, `null_rss`, `rss`, `explained`, `nobs`,
#'   `family` and `baseline` (as they were settled), `null_deviance` and `deviance`. `null_rss` and
#'   `rss` are `NA` outside the fuzzy family.
#' * `augment()` gives `newdata`, or the tensor's [listed cells][box_tensor-methods], with
#'   `.fitted`, `.box` (the box that fits the row, or `NA`) and, if the rows' values are known,
#'   `.resid`. A tibble stays one.
#' @examples
#' set.seed(1)
#' fit <- boxclust(nyc_routes)
#' predict(fit, data.frame(carrier = "B6", origin = c("JFK", "EWR"), dest = "SFO", month = "May"))
#' glance(fit)
#' head(augment(fit))
#' range(residuals(fit))
#' @export
predict.box_summary <- function(object, newdata = NULL, type = "response", ...) {
  check_dots(...)
  if (check_choice(type, c("response", "boxes")) == "boxes") {
    return(predict_boxes(summary_parts(object), newdata, parent.frame()))
  }
  if (is.null(newdata)) {
    return(predict_array(model_of(object), FALSE))
  }
  model <- model_of(object)
  tensor <- model$tensor
  fitted <- predict_rows(model, locate_rows(tensor, newdata, parent.frame()))$fitted
  if (is.null(tensor$exposure)) {
    return(fitted)
  }
  fitted * replay_exposure(tensor$recipe, newdata, parent.frame())
}

predict_boxes <- function(parts, newdata, env) {
  tensor <- parts$tensor
  index <- if (is.null(newdata)) listed_cells(tensor)$index else locate_rows(tensor, newdata, env)
  index <- lapply(index, as.integer)
  size <- c(length(index[[1]]), length(parts$boxes))
  check_array_size(size, "Give fewer rows at a time, or take fewer boxes with `head()`.")
  inside <- matrix(FALSE, size[1], size[2])
  pair <- tensor$undirected
  is_cell <- if (is.null(pair)) TRUE else index[[pair[1]]] != index[[pair[2]]]
  for (box in seq_along(parts$boxes)) {
    members <- Map(match, parts$boxes[[box]], tensor$dimnames)
    inside[, box] <- Reduce(`&`, Map(`%in%`, index, members), is_cell)
  }
  inside
}

# A summary as src/glue_model.cpp reads it.
model_of <- function(fit, parts = summary_parts(fit)) {
  list(
    tensor = parts$tensor,
    baseline = parts$baseline,
    model = parts$model,
    mean = parts$figures$density[1] - parts$figures$excess[1],
    excess = parts$figures$excess,
    boxes = index_boxes(parts$boxes, parts$tensor$dimnames, "object")
  )
}

predict_array <- function(model, residuals) {
  check_array_size(
    model$tensor$dim,
    "Use `predict()` with `newdata`, or `augment()`, for the cells that you need."
  )
  if (is.null(model$tensor$exposure)) {
    return(engine(cpp_predict_array, model, residuals))
  }
  fitted <- engine(cpp_predict_array, model, FALSE) * exposure_array(model$tensor)
  if (residuals) as.array(model$tensor) - fitted else fitted
}

# For each mode, a factor of the rows' labels. Its first levels are the mode's own, in their order.
locate_rows <- function(tensor, newdata, env) {
  if (!is.data.frame(newdata)) {
    refuse_argument("newdata", "a data frame with a column for each mode", newdata)
  }
  modes <- names(tensor$dimnames)
  lapply(seq_along(modes), function(mode) {
    labels <- tensor$dimnames[[mode]]
    seen <- number_values(replay_mode(tensor$recipe, modes[mode], newdata, env), modes[mode])
    position <- match_elements(seen$values, tensor, mode)
    unknown <- is.na(position) & !is.na(seen$labels)
    new_labels <- unique(seen$labels[unknown])
    if (any(unknown)) {
      hint(
        "Mode `",
        modes[mode],
        "` does not have ",
        enumerate(quote_text(new_labels), "or", 4),
        "; such rows are in no box, and are fitted by the baseline."
      )
    }
    position[unknown] <- length(labels) + match(seen$labels[unknown], new_labels)
    levels <- if (any(unknown)) make.unique(c(labels, new_labels)) else labels
    structure(take(position, seen$codes), levels = levels, class = "factor")
  })
}

# The position of each of `values` among the elements of a mode, or NA.
match_elements <- function(values, tensor, mode) {
  same_elements <- if (mode %in% tensor$undirected) tensor$undirected else mode
  instants <- unlist(unname(tensor$recipe$times[names(tensor$dimnames)[same_elements]]))
  match_labels(values, tensor$dimnames[[mode]], instants)
}

predict_rows <- function(model, index) {
  # The mean would take a pass over the tensor, and any box tells it.
  if (identical(model$baseline, "mean") && !is.na(model$mean)) {
    model$baseline <- model$mean
  }
  rows <- engine(cpp_predict_cells, model, index)
  rows$fitted[!stats::complete.cases(index)] <- NA
  rows$box[rows$box == 0] <- NA
  rows
}

#' @rdname predict.box_summary
#' @export
fitted.box_summary <- function(object, ...) {
  check_dots(...)
  predict_array(model_of(object), FALSE)
}

#' @rdname predict.box_summary
#' @export
residuals.box_summary <- function(object, ...) {
  check_dots(...)
  predict_array(model_of(object), TRUE)
}

#' @rdname predict.box_summary
#' @export
deviance.box_summary <- function(object, ...) {
  parts <- summary_parts(object)
  c(parts$null_rss, parts$figures$rss)[length(object) + 1]
}

#' @rdname predict.box_summary
#' @export
nobs.box_summary <- function(object, ...) {
  describe_tensor(summary_parts(object)$tensor)$observed
}

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment

#' @rdname predict.box_summary
#' @export
tidy.box_summary <- function(x, ...) {
  as.data.frame(x)
}

#' @rdname predict.box_summary
#' @export
glance.box_summary <- function(x, ...) {
  parts <- summary_parts(x)
  fuzzy <- parts$family == "fuzzy"
  new_data_frame(list(
    method = parts$method,
    boxes = length(x),
    elbow = find_elbow(parts),
    null_rss = if (fuzzy) parts$null_rss else NA_real_,
    rss = if (fuzzy) deviance(x) else NA_real_,
    explained = explained(deviance(x), parts),
    nobs = nobs(x),
    family = parts$family,
    baseline = format_baseline(parts),
    null_deviance = parts$null_rss,
    deviance = deviance(x)
  ))
}

#' @rdname predict.box_summary
#' @export
augment.box_summary <- function(x, newdata = NULL, data = NULL, ...) {
  check_dots(...)
  if (!is.null(newdata) && !is.null(data)) {
    fail("`newdata` and `data` are both given.", "Give one of them.")
  }
  model <- model_of(x)
  exposed <- !is.null(model$tensor$exposure)
  data <- newdata %||% data
  if (is.null(data)) {
    data <- as.data.frame(model$tensor)
    index <- as.list(data)[-ncol(data)]
    values <- data[[ncol(data)]]
    exposure <- if (exposed) cell_exposure(model$tensor, index) else 1
  } else {
    index <- locate_rows(model$tensor, data, parent.frame())
    values <- replay_values(model$tensor, data, lapply(index, as.character), parent.frame())
    exposure <- if (exposed) replay_exposure(model$tensor$recipe, data, parent.frame()) else 1
  }
  rows <- predict_rows(model, index)
  fitted <- rows$fitted * exposure
  data$.fitted <- fitted
  data$.resid <- if (!is.null(values)) values - fitted
  data$.box <- rows$box
  data
}
