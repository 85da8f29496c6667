#' Plot a summary
#'
#' @param x A summary.
#' @param ... Unused.
#' @export
plot.box_summary <- function(x, ...) {
  draw(plot_elbow(list(x)))
}

draw <- function(picture) {
  print(picture)
  invisible(picture)
}
