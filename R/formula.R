# The right side's terms, in order. Only `+`, `-` and `.` have their meaning from models.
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
      lapply(setdiff(columns, all.vars(response)), as.name)
    } else if (!is.language(side) || rlang::is_call(side, c("*", ":", "/", "^", "|"))) {
      refuse_term(side)
    } else {
      list(side)
    }
  }
  modes <- unique(collect(formula[[length(formula)]]))
  names(modes) <- vapply(modes, term_name, "")
  modes <- lapply(modes, function(term) if (is_named_term(term)) call("I", term[[2]]) else term)
  list(response = response, modes = modes)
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

# The columns that a formula picks or computes. `terms` has those that are computed.
formula_columns <- function(terms, data, env, rows = nrow(data)) {
  env <- env %||% globalenv()
  computed <- Filter(is.call, terms$modes)
  list(
    modes = lapply(terms$modes, evaluate_term, data, env, rows),
    value = if (!is.null(terms$response)) evaluate_term(terms$response, data, env, rows),
    value_name = if (!is.null(terms$response)) term_name(terms$response),
    terms = if (length(computed) > 0) computed
  )
}
