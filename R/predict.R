#' Use a summary as a model
#'
#' A summary fits each cell with its baseline plus the greatest excess among the boxes that hold it.
#' With a baseline by cell, that can pass 1.
#'
#' @param object,x A [box_summary].
#' @param newdata A data frame with a column for each mode, or with the columns that a computed term
#'   needs. A label that the tensor does not have is in no box, and gives a message. A row with a
#'   missing label, or a self-loop of undirected modes, is fitted as `NA`.
#' @param ... Unused.
#' @return
#' * `predict()` gives a number for each row of `newdata`, or without it the same as `fitted()`.
#' * `fitted()` and `residuals()` give arrays, up to [the limit][boxclust-limits]. The residual of
#'   an unobserved cell is `NA`.
#' * `deviance()` gives the residual sum of squares, and `nobs()` the number of observed cells.
#' * `tidy()` gives the table of boxes, as [as.data.frame()][box_summary] does.
#' * `glance()` gives one row: `method`, `boxes`, `elbow`, `null_rss`, `rss`, `explained` and
#'   `nobs`.
#' * `augment()` gives `newdata`, or the tensor's [listed cells][fuzzy_tensor-methods], with
#'   `.fitted`, `.box` (the box that fits the row, or `NA`) and, if there is a column `value`,
#'   `.resid`.
#' @examples
#' set.seed(1)
#' fit <- boxclust(nyc_routes)
#' predict(fit, data.frame(carrier = "B6", origin = c("JFK", "EWR"), dest = "SFO", month = "May"))
#' glance(fit)
#' head(augment(fit))
#' range(residuals(fit))
#' @export
predict.box_summary <- function(object, newdata = NULL, ...) {
  check_dots(...)
  if (is.null(newdata)) {
    predict_array(object, FALSE)
  } else {
    predict_rows(object, newdata, parent.frame())$fitted
  }
}

# A summary as src/glue_model.cpp reads it.
model_of <- function(fit) {
  parts <- summary_parts(fit)
  list(
    tensor = parts$tensor,
    baseline = parts$settings$baseline,
    excess = parts$figures$excess,
    boxes = index_boxes(parts$boxes, parts$tensor$dimnames, "object")
  )
}

predict_array <- function(fit, residuals) {
  model <- model_of(fit)
  check_array_size(
    model$tensor$dim,
    "Use `predict()` with `newdata`, or `augment()`, for the cells that you need."
  )
  engine(cpp_predict_array, model, residuals)
}

predict_rows <- function(fit, newdata, env) {
  model <- model_of(fit)
  if (!is.data.frame(newdata)) {
    refuse_argument("newdata", "a data frame with a column for each mode", newdata)
  }
  dimnames <- model$tensor$dimnames
  found <- Map(
    function(labels, mode) {
      seen <- number_values(mode_column(newdata, mode, model$tensor$terms[[mode]], env), mode)
      position <- match_labels(seen$values, labels)
      unknown <- is.na(position) & !is.na(seen$labels)
      if (any(unknown)) {
        hint(
          "Mode `",
          mode,
          "` does not have ",
          enumerate(quote_text(seen$labels[unknown]), "or", 4),
          "; such rows are in no box, and are fitted by the baseline."
        )
      }
      take(replace(position, unknown, length(labels) + 1L), seen$codes)
    },
    dimnames,
    names(dimnames)
  )
  rows <- engine(cpp_predict_cells, model, found)
  rows$fitted[!stats::complete.cases(found)] <- NA
  rows$box[rows$box == 0] <- NA
  rows
}

mode_column <- function(newdata, mode, term, env) {
  if (mode %in% names(newdata)) {
    return(newdata[[mode]])
  }
  if (!is.call(term)) {
    fail(paste0("`newdata` has no column `", mode, "`."), "It needs one for each mode.")
  }
  evaluate_term(term, newdata, env, nrow(newdata))
}

#' @rdname predict.box_summary
#' @export
fitted.box_summary <- function(object, ...) {
  check_dots(...)
  predict_array(object, FALSE)
}

#' @rdname predict.box_summary
#' @export
residuals.box_summary <- function(object, ...) {
  check_dots(...)
  predict_array(object, TRUE)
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
  new_data_frame(list(
    method = parts$method,
    boxes = length(x),
    elbow = box_elbow(x),
    null_rss = parts$null_rss,
    rss = deviance(x),
    explained = explained(deviance(x), parts),
    nobs = nobs(x)
  ))
}

#' @rdname predict.box_summary
#' @export
augment.box_summary <- function(x, newdata = NULL, ...) {
  check_dots(...)
  tensor <- summary_parts(x)$tensor
  data <- newdata %||% as.data.frame(tensor)
  rows <- predict_rows(x, data, parent.frame())
  value <- data[[make.unique(c(names(tensor$dimnames), "value"))[length(tensor$dim) + 1]]]
  data$.fitted <- rows$fitted
  if (is.numeric(value) || is.logical(value)) {
    data$.resid <- value - rows$fitted
  }
  data$.box <- rows$box
  data
}
