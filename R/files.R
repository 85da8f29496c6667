check_file <- function(file) {
  check_given(file)
  if (!is_string(file) || !nzchar(file)) {
    refuse_argument("file", "the path of a file", file)
  }
  path.expand(file)
}

# An absolute path, so that no reader takes it for a URL, a command or the standard input.
existing_file <- function(file) {
  file <- check_file(file)
  if (dir.exists(file) || file.access(file, 4) != 0) {
    fail(
      paste0("There is no file to read at ", encodeString(file, quote = "\""), "."),
      "Check the path, and the working directory."
    )
  }
  normalizePath(file)
}

# R only warns of many a failure to read or write, and goes on with part of the data.
strictly <- function(expr, problem, ...) {
  explain_failure(
    withCallingHandlers(expr, warning = function(warning) {
      fail(problem, conditionMessage(warning), ...)
    }),
    problem,
    ...
  )
}
