process <- new.env(parent = emptyenv())

.onLoad <- function(libname, pkgname) {
  process$id <- Sys.getpid()
}

# RcppParallel's own test, where it has one, also knows of a fork that came before we were loaded.
is_forked <- function() {
  theirs <- get0("isProcessForkedChild", asNamespace("RcppParallel"), inherits = FALSE)
  Sys.getpid() != process$id || (!is.null(theirs) && theirs())
}

# TBB does not survive a fork, and warns when asked for more threads than there are cores.
usable_threads <- function(threads = getOption("boxclust.threads", 2)) {
  threads <- check_count(threads)
  if (is_forked()) 1L else as.integer(min(threads, RcppParallel::defaultNumThreads()))
}

# Calls a `cpp_*()` function, whose last argument is the settings that src/runner.cpp reads.
engine <- function(routine, ..., threads = getOption("boxclust.threads", 2)) {
  progress <- new_progress()
  on.exit(progress$close())
  settings <- list(
    threads = usable_threads(threads),
    simd = !isFALSE(getOption("boxclust.simd")),
    progress = progress$show
  )
  list(...)
  cpp_check_interrupt()
  native(routine(..., settings))
}

# Turns the engine's refusals, and a lack of memory in it or in R, into our errors.
native <- function(expr) {
  tryCatch(expr, error = function(error) {
    if (inherits(error, "boxclust::Error")) {
      fail(conditionMessage(error))
    }
    exhausted <- inherits(error, c("std::bad_alloc", "std::length_error", "std::system_error")) ||
      grepl("^cannot allocate|^vector memory", conditionMessage(error))
    if (exhausted) {
      fail(
        "There is not enough memory for this call.",
        "Free some memory, or use less data or fewer starts, boxes or threads.",
        class = "boxclust_memory_error"
      )
    }
    stop(error)
  })
}

# `x[i]`, for long vectors: R itself may go through many such steps before it heeds an interrupt.
take <- function(x, i) {
  force(i)
  cpp_check_interrupt()
  x[i]
}
