pick <- function(...) {
  ...elt(sample(...length(), 1))
}

# What is wrong with the call being drawn. A refusal must match one of the patterns in `causes`, and
# a call must be refused if `fatal` is set.
faults <- new.env()

note_fault <- function(pattern, fatal = FALSE) {
  faults$causes <- c(faults$causes, pattern)
  faults$fatal <- faults$fatal || fatal
}

# The value of the call, or NULL if it was rightly refused. A wrong outcome is an error.
judge <- function(call) {
  faults$causes <- character()
  faults$fatal <- FALSE
  result <- tryCatch(call, boxclust_error = identity)
  if (!inherits(result, "boxclust_error")) {
    if (faults$fatal) stop("accepted in spite of ", toString(faults$causes))
    return(result)
  }
  if (!any(vapply(faults$causes, grepl, NA, conditionMessage(result)))) {
    stop("refused with \"", conditionMessage(result), "\" for: ", toString(faults$causes))
  }
  NULL
}

# A good value, or now and then an odd one, which a refusal must name by `cause`.
or_odd <- function(value, cause) {
  if (stats::runif(1) > 0.025) {
    return(value)
  }
  note_fault(cause)
  pick(NULL, NA, -1, 0, 0.5, 1e300, Inf, TRUE, factor("a"), no_setting())
}

no_setting <- function() {
  pick(NaN, "x", c(1, 2), list(), list(mean), character(), mean, Sys.Date())
}

# An argument of one number, flag or choice, as a list. Some values can never be right for one.
setting <- function(name, value) {
  cause <- paste0("`", name, "`")
  if (stats::runif(1) < 0.015) {
    note_fault(cause, fatal = TRUE)
    return(stats::setNames(list(no_setting()), name))
  }
  stats::setNames(list(or_odd(value, cause)), name)
}

odd_array <- function(tie) {
  dim <- sample(c(1, 1, 2, 3, 5, 9), if (is.null(tie)) sample(2:4, 1) else 3, TRUE)
  dim[1] <- pick(dim[1], dim[1], dim[1], 33, 65)
  dim[tie] <- max(min(dim[1], 9), 2)
  x <- random_array(dim, pick(TRUE, FALSE), pick(1, 0.5, 0.05, 0), pick(0, 0, 0.1, 0.9), tie)
  pick(x, x, x, 1 - x, x * 1e-9, x * 1e-300, 0.5 + x * 1e-4)
}

# Each of `checks` gives "refused", NULL for a correct result, or what is wrong. Set BOXCLUST_CALLS
# for more than a quick sample.
expect_sound_calls <- function(checks, calls) {
  seeds <- seq_len(as.integer(Sys.getenv("BOXCLUST_CALLS", calls)))
  outcomes <- vapply(
    seeds,
    function(seed) {
      check <- checks[[1 + seed %% length(checks)]]
      toString(tryCatch(seeded(check(), seed), condition = conditionMessage) %||% "correct")
    },
    ""
  )
  expect_identical(paste(seeds, outcomes)[!outcomes %in% c("correct", "refused")], character())
  expect_gt(mean(outcomes == "correct"), 0.5)
  expect_gt(mean(outcomes == "refused"), 0.05)
}
