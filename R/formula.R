# The right side's terms, in order. Only `+`, `-`, `.` and `offset()` mean what they do in models.
formula_terms <- function(formula, columns) {
  response <- if (length(formula) == 3) formula[[2]]
  collect <- function(side) {
    if (rlang::is_call(side, "+", 2)) {
      c(collect(side[[2]]), collect(side[[3]]))
    } else if (rlang::is_call(side, "-", 2)) {
      kept <- collect(side[[2]])
      dropped <- collect(side[[3]])
      if (!all(dropped %in% kept)) {
        refuse_term(side)
      }
      kept[!kept %in% dropped]
    } else if (identical(side, quote(.))) {
      lapply(setdiff(columns, c(all.vars(response), offset_columns(formula))), as.name)
    } else if (!is.language(side) || rlang::is_call(side, c("*", ":", "/", "^", "|"))) {
      refuse_term(side)
    } else {
      list(side)
    }
  }
  modes <- unique(collect(formula[[length(formula)]]))
  is_offset <- vapply(modes, rlang::is_call, NA, "offset", 1, c("", "stats"))
  offset <- Reduce(function(a, b) call("+", a, b), lapply(modes[is_offset], `[[`, 2))
  modes <- modes[!is_offset]
  names(modes) <- vapply(modes, term_name, "")
  modes <- lapply(modes, function(term) if (is_named_term(term)) call("I", term[[2]]) else term)
  list(response = response, modes = modes, offset = offset)
}

offset_columns <- function(code) {
  if (rlang::is_call(code, "offset")) {
    all.vars(code)
  } else if (is.call(code)) {
    unlist(lapply(as.list(code)[-1], offset_columns))
  }
}

refuse_term <- function(term) {
  fail(
    paste0("`formula` has the term `", term_name(term), "`, which is not a mode."),
    "Join modes with `+`, and wrap arithmetic in `I()`."
  )
}

# As in `I(hour = time %/% 3600)`.
is_named_term <- function(term) {
  rlang::is_call(term, "I", 1) && !is.null(names(term))
}

term_name <- function(term) {
  if (is.name(term)) {
    as.character(term)
  } else if (is_named_term(term)) {
    names(term)[2]
  } else {
    deparse1(term)
  }
}

evaluate_term <- function(term, data, env, rows) {
  name <- term_name(term)
  if (is.name(term) && sum(names(data) == name) > 1) {
    fail(paste0("The data has more than one column `", name, "`."), "Rename one of them.")
  }
  columns <- paste0("The columns are ", enumerate(quote_code(names(data)), most = 20), ".")
  load_integer64(as.list(data)[intersect(all.vars(term), names(data))])
  value <- explain_failure(
    eval(term, data, env),
    paste0("The term `", name, "` could not be computed."),
    columns
  )
  if (inherits(value, "AsIs")) {
    class(value) <- setdiff(oldClass(value), "AsIs")
  }
  if (is.function(value) || (length(value) != rows && !inherits(value, "numbered"))) {
    fail(
      paste0("The term `", name, "` must have one value for each of the ", rows, " rows."),
      columns
    )
  }
  value
}

# The columns that a formula picks or computes, and its `terms` as a recipe keeps them.
formula_columns <- function(terms, data, env, rows = nrow(data)) {
  env <- env %||% globalenv()
  evaluate <- function(term) if (!is.null(term)) evaluate_term(term, data, env, rows)
  modes <- lapply(terms$modes, evaluate)
  value <- evaluate(terms$response)
  # This fixes what a term such as `scale(x)` learnt from the data.
  settle <- function(term, value) if (is.call(term)) stats::makepredictcall(value, term) else term
  kept <- list(response = settle(terms$response, value), modes = Map(settle, terms$modes, modes))
  kept$offset <- terms$offset
  kept$scope <- term_scope(c(kept$response, kept$modes, kept$offset), data, env)
  list(
    modes = modes,
    value = value,
    value_name = if (!is.null(terms$response)) term_name(terms$response),
    exposure = if (!is.null(terms$offset)) as_exposure(evaluate(terms$offset)),
    terms = kept
  )
}

as_exposure <- function(offset) {
  exposure <- exp(as.double(check_values(offset, "The offset")))
  wrong <- match(FALSE, is.finite(exposure))
  if (!is.na(wrong)) {
    fail(
      paste0("The offset of row ", wrong, " is ", offset[wrong], ", which gives no exposure."),
      "Write it as `offset(log(x))`, where `x` is a finite number from 0 up."
    )
  }
  exposure
}
