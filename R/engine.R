process <- new.env(parent = emptyenv())

.onLoad <- function(libname, pkgname) {
  process$id <- Sys.getpid()
}

# Only other packages know of a fork that came before we were loaded. Their tests are not in every
# version or on every platform.
is_forked <- function() {
  says_so <- function(package, name) {
    test <- if (isNamespaceLoaded(package)) get0(name, asNamespace(package), inherits = FALSE)
    !is.null(test) && isTRUE(test())
  }
  Sys.getpid() != process$id ||
    says_so("parallel", "isChild") ||
    says_so("RcppParallel", "isProcessForkedChild")
}

# Neither TBB nor the reader's OpenMP survives a fork. TBB warns when asked for more threads than
# there are cores.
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
      says_out_of_memory(conditionMessage(error))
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

# R gives these errors no class, so they are known by their text in the session's language.
says_out_of_memory <- function(message) {
  templates <- c(
    "cannot allocate vector of size %0.1f Gb",
    "cannot allocate vector of size %0.1f Mb",
    "cannot allocate vector of size %0.f Kb",
    "cannot allocate memory block of size %0.1f Gb",
    "cannot allocate memory block of size %0.f Tb",
    "vector memory exhausted (limit reached?)",
    "vector memory limit of %0.1f %s reached, see mem.maxVSize()",
    "cons memory exhausted (limit reached?)",
    "memory exhausted (limit reached?)",
    "memory exhausted"
  )
  wordings <- strsplit(gettext(templates, domain = "R"), "%[0-9$.]*[a-z]")
  is_said <- function(pieces) all(vapply(pieces, grepl, NA, message, fixed = TRUE, useBytes = TRUE))
  any(vapply(wordings, is_said, NA))
}

# `x[i]`, for long vectors: R itself may go through many such steps before it heeds an interrupt.
take <- function(x, i) {
  force(i)
  cpp_check_interrupt()
  x[i]
}
