# A bar that appears after two seconds, and only for a person at the console.
new_progress <- function(delay = 2) {
  started <- proc.time()[[3]]
  bar <- NULL
  showing <- NULL
  close <- function() {
    if (!is.null(bar)) {
      cli::cli_progress_done(bar)
    }
    bar <<- NULL
  }
  show <- function(stage, done, total) {
    if (proc.time()[[3]] - started < delay || !rlang::is_interactive()) {
      return(invisible())
    }
    if (!identical(showing, list(stage, total))) {
      close()
      showing <<- list(stage, total)
      bar <<- cli::cli_progress_bar(
        stage,
        total = if (total > 0) total else NA,
        current = FALSE,
        auto_terminate = FALSE,
        .auto_close = FALSE
      )
    }
    cli::cli_progress_update(id = bar, set = done, force = TRUE)
  }
  list(show = show, close = close)
}
