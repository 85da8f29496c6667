# Messages are pasted, never interpolated, so a label can hold any character.
fail <- function(problem, ..., class = NULL) {
  remedies <- c(...)
  if (length(remedies) > 0) {
    names(remedies) <- rep("i", length(remedies))
  }
  rlang::abort(c(problem, remedies), class = c(class, "boxclust_error"), call = user_call())
}

hint <- function(...) {
  condition <- simpleMessage(paste0(..., "\n"))
  class(condition) <- c("boxclust_message", class(condition))
  message(condition)
}

# The outermost call into this package, which is the one that the user wrote.
user_call <- function() {
  package <- environment(user_call)
  for (frame in seq_len(sys.nframe())) {
    if (identical(environment(sys.function(frame)), package)) {
      return(sys.call(frame))
    }
  }
}

# Runs code that is not ours, and says what we were doing if it fails.
explain_failure <- function(expr, problem, ...) {
  tryCatch(expr, error = function(error) {
    if (inherits(error, "boxclust_error")) {
      stop(error)
    }
    fail(problem, conditionMessage(error), ...)
  })
}

quote_text <- function(x) {
  encodeString(shorten(as.character(x), 60), quote = "\"")
}

quote_code <- function(x) {
  paste0("`", x, "`")
}

enumerate <- function(x, last = "and", most = 8) {
  if (length(x) > most) {
    x <- c(x[seq_len(most - 1)], paste(length(x) - most + 1, "more"))
  }
  if (length(x) < 2) {
    return(paste(x, collapse = ""))
  }
  paste(paste(x[-length(x)], collapse = ", "), last, x[length(x)])
}

describe_value <- function(x) {
  if (is.null(x)) {
    "NULL"
  } else if (is.atomic(x) && length(x) == 1 && !is.object(x)) {
    if (is.character(x)) quote_text(x) else format(x)
  } else {
    paste(with_article(class(x)[1]), "of length", length(x))
  }
}

with_article <- function(noun) {
  paste(if (grepl("^[aeiou]", noun, ignore.case = TRUE)) "an" else "a", noun)
}

refuse_argument <- function(arg, wanted, x, ...) {
  fail(paste0("`", arg, "` must be ", wanted, ", not ", describe_value(x), "."), ...)
}
