#' Plot a summary
#'
#' @param x A summary.
#' @param ... Unused.
#' @export
plot.box_summary <- function(x, ...) {
  picture <- plot_elbow(list(x))
  print(picture)
  invisible(picture)
}
