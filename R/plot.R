#' Plot a summary
#'
#' @description
#' * `"elbow"`: the RSS or the deviance after each box, with the [elbow][box_elbow()] marked.
#'   More summaries, given by name in `...`, are drawn beside it.
#' * `"heatmap"`: the data over two modes, with the elements reordered so that boxes show as blocks.
#'   The other modes are averaged, or one is faceted. Elements in no box are squeezed to the far
#'   end, and those of a long mode are averaged in bins. Outside the fuzzy family, the margins would
#'   hide the boxes, so colour shows how far the data is from its baseline. That takes a tensor of
#'   up to 10 million cells; a larger one shows its means.
#' * `"members"`: which elements are in which box and, if Gaussian, whether the box is up or down.
#' * `"map"`: the boxes as points, close if they share cells, sized by area and coloured by density
#'   or, outside the fuzzy family, by effect.
#'
#' Labels are shortened, and left out where a mode has too many to read.
#'
#' @param x,object A [box_summary].
#' @param type A string: `"elbow"`, `"heatmap"`, `"members"` or `"map"`.
#' @param ... For `"elbow"`, more summaries, or one list of them. Their names go in the legend.
#' @param modes For `"heatmap"`, the names (character) or positions (numeric) of the modes for the
#'   rows and the columns. `NULL` takes the two longest.
#' @param facet For `"heatmap"`, the name or position of a third mode, with a panel for each of its
#'   elements, up to 24; or `NULL`.
#' @param n A whole number: how many of the first boxes to show, except in `"elbow"`. `NULL` is 10
#'   for `"heatmap"`, 20 for `"members"` and 100 for `"map"`.
#' @return A ggplot. `plot()` draws it and returns it invisibly; [ggplot2::autoplot()] only returns
#'   it, for you to add to.
#' @examples
#' set.seed(1)
#' fit <- boxclust(nyc_routes, max_boxes = 8)
#' plot(boxclust = fit, published = nclusterbox(nyc_routes))
#' plot(fit, type = "heatmap", modes = c("carrier", "dest"), facet = "origin")
#' plot(fit, type = "members")
#' ggplot2::autoplot(fit, type = "map") + ggplot2::ggtitle("Routes from New York")
#' @export
plot.box_summary <- function(x, type = "elbow", ..., modes = NULL, facet = NULL, n = NULL) {
  draw(autoplot.box_summary(x, type, ..., modes = modes, facet = facet, n = n))
}

#' @rdname plot.box_summary
#' @exportS3Method ggplot2::autoplot
autoplot.box_summary <- function( # nolint: object_name_linter.
  object,
  type = "elbow",
  ...,
  modes = NULL,
  facet = NULL,
  n = NULL
) {
  if (is.list(type) || identical(type, "elbow")) {
    return(plot_elbow(c(
      if (!missing(object)) list(object),
      if (is.list(type)) list(type),
      list(...)
    )))
  }
  type <- check_choice(type, c("elbow", "heatmap", "members", "map"))
  check_dots(...)
  n <- check_count(n %||% c(heatmap = 10, members = 20, map = 100)[[type]], arg = "n")
  shown <- seq_len(min(n, length(object)))
  parts <- summary_parts(object)
  picture <- switch(
    type,
    heatmap = plot_heatmap(parts, parts$boxes[shown], modes, facet),
    members = plot_members(
      parts$tensor,
      parts$boxes[shown],
      if (parts$family == "gaussian") parts$model$effects[shown] < 0
    ),
    map = plot_map(parts, shown)
  )
  picture +
    ggplot2::labs(
      caption = if (length(object) > n) paste("The first", n, "of", length(object), "boxes")
    )
}

draw <- function(picture) {
  print(picture)
  invisible(picture)
}

# An aesthetic mapping to the columns so named.
mapping <- function(...) {
  do.call(ggplot2::aes, lapply(list(...), as.name))
}

plot_text <- function(labels, width = 20) {
  shorten(printable(labels), width)
}

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
safe_colours <- function(n) {
  okabe_ito <- c("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
  if (n <= length(okabe_ito)) okabe_ito[seq_len(n)] else grDevices::hcl.colors(n, "viridis")
}

# Blue below 0 and red above it. Values past `reach` take the colour of the end.
diverging_fill <- function(name, reach, ...) {
  ggplot2::scale_fill_gradientn(
    name,
    colours = c("#2166AC", "#92C5DE", "white", "#F4A582", "#B2182B"),
    limits = c(-1, 1) * max(reach, .Machine$double.xmin, na.rm = TRUE),
    oob = clamp,
    na.value = "grey80",
    ...
  )
}

clamp <- function(x, range) {
  pmin(pmax(x, range[1]), range[2])
}

plot_no_boxes <- function() {
  ggplot2::ggplot() +
    ggplot2::annotate("text", 0, 0, label = "No boxes") +
    ggplot2::theme_void()
}

# The elements that some box holds, those of the first box first. Within a box, those that a later
# box shares go last, so that the later box is in one piece as often as can be.
order_members <- function(boxes, mode, labels) {
  sides <- lapply(boxes, function(box) match(box[[mode]], labels))
  members <- sort(unique(unlist(sides)))
  inside <- lapply(sides, function(side) members %in% side)
  seen <- FALSE
  keys <- lapply(inside, function(held) {
    key <- held == seen
    seen <<- xor(seen, held)
    key
  })
  as.integer(members[do.call(order, c(keys, list(seq_along(members))))])
}

# The first and last of each run of consecutive numbers.
find_runs <- function(positions) {
  positions <- sort(unique(positions))
  breaks <- which(diff(positions) > 1)
  list(first = positions[c(1, breaks + 1)], last = positions[c(breaks, length(positions))])
}
