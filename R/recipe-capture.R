# What a recipe copies from the user's session. It holds no environment of theirs, which could keep
# any amount of data alive and put it in every saved tensor.

# What the terms read: the `columns` of the data, the time `zones` of those that are date-times, and
# the `variables` and functions from outside the data.
term_scope <- function(terms, data, env) {
  columns <- intersect(unlist(lapply(terms, all.vars)), names(data))
  # A term that reads no column is itself one, kept outside the data, so new data must bring it.
  computed <- Filter(function(term) is.call(term) && any(all.vars(term) %in% columns), terms)
  times <- Filter(function(column) inherits(column, "POSIXt"), as.list(data)[columns])
  list(
    columns = columns,
    zones = lapply(times, function(column) attr(column, "tzone")[1]),
    variables = capture_names(as.expression(computed), columns, env, new.env())
  )
}

# The objects that `code` names, but for the variables in `bound` and for base R.
capture_names <- function(code, bound, env, copies) {
  variables <- setdiff(all.vars(code), bound)
  called <- setdiff(all.names(code), all.vars(code))
  # Column `t` does not hide the function in `t(t)`.
  uses <- all.names(code)
  also_called <- Filter(
    function(name) sum(uses == name) > sum(all.vars(code, unique = FALSE) == name),
    intersect(bound, uses)
  )
  found <- list()
  for (name in c(variables, called, also_called)) {
    mode <- if (name %in% variables) "any" else "function"
    # A name may be that of a missing argument, which the code never reads.
    value <- tryCatch(list(get(name, env, mode = mode)), error = function(error) NULL)
    is_base <- exists(name, baseenv()) && identical(value[[1]], get(name, baseenv()))
    if (!is.null(value) && !is_base) {
      found[name] <- list(detach_function(value[[1]], copies))
    }
  }
  found
}

# A function whose environment has only what it names. `copies` has those made so far, since
# functions may call each other.
detach_function <- function(f, copies = new.env()) {
  if (typeof(f) != "closure" || isS4(f) || isNamespace(environment(f))) {
    return(f)
  }
  for (copy in copies$made) {
    if (identical(copy$of, f)) return(copy$detached)
  }
  code <- as.expression(c(as.list(formals(f)), list(body(f))))
  # The `...` of an enclosing call cannot be copied.
  if ("..." %in% setdiff(all.names(code), names(formals(f)))) {
    return(f)
  }
  detached <- utils::removeSource(f)
  environment(detached) <- new.env(parent = topenv(environment(f)))
  copies$made <- c(copies$made, list(list(of = f, detached = detached)))
  bound <- c(names(formals(f)), local_names(body(f)))
  list2env(capture_names(code, bound, environment(f), copies), environment(detached))
  detached
}

# The variables that a function's body surely assigns before it reads them.
local_names <- function(body) {
  locals <- read <- character()
  for (statement in if (rlang::is_call(body, "{")) as.list(body)[-1]) {
    assigns <- rlang::is_call(statement, c("<-", "=")) && is.name(statement[[2]])
    read <- c(read, all.vars(if (assigns) statement[[3]] else statement))
    locals <- c(locals, if (assigns) setdiff(as.character(statement[[2]]), read))
  }
  locals
}

# A function that maps each value as `transform` did among the values `given`, whatever other values
# come with it. `result` is what it gave them.
settle_transform <- function(transform, given, result) {
  settle <- attr(transform, "settle")
  if (is.function(settle)) {
    return(detach_function(settle(given)))
  }
  detached <- detach_function(transform)
  if (maps_each_alone(detached, given, result)) {
    return(detached)
  }
  knots <- which(!duplicated(given))
  knots <- knots[order(given[knots], method = "radix")]
  interpolation(given[knots], result[knots])
}

# Tries the extremes and a few other values, each by itself.
maps_each_alone <- function(transform, given, result) {
  extremes <- c(which.min(given), which.max(given))
  tried <- unique(c(extremes, round(seq(1, length(given), length.out = 16))))
  alone <- tryCatch(
    suppressMessages(suppressWarnings(vapply(given[tried], \(x) as.double(transform(x)), 0))),
    error = function(error) NULL
  )
  extremes[1] != extremes[2] && identical(alone, result[tried])
}

# The line through some points. Only a straight one is known beyond its ends, and needs only those.
interpolation <- function(from, to) {
  last <- length(from)
  slope <- (to[last] - to[1]) / (from[last] - from[1])
  if (isTRUE(all(abs(to[1] + slope * (from - from[1]) - to) <= rounding * max(abs(to))))) {
    origin <- c(from[1], to[1])
    return(detach_function(function(x) origin[2] + slope * (x - origin[1])))
  }
  detach_function(function(x) interpolate(x, from, to))
}

interpolate <- function(x, from, to) {
  if (any(x < from[1] | x > from[length(from)])) {
    hint(
      "`transform` depends on all the values, and some new ones lie outside their range. ",
      "Their residuals are NA."
    )
  }
  if (length(from) == 1) {
    return(to[match(x, from)])
  }
  stats::approx(from, to, x, ties = "ordered", na.rm = FALSE)$y
}
