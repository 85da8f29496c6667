#' Plot a summary
#'
#' @description
#' * `"elbow"`: the RSS or the deviance after each box, with the [elbow][box_elbow()] marked.
#'   More summaries, given by name in `...`, are drawn beside it.
#' * `"heatmap"`: the data over two modes, with the elements reordered so that boxes show as blocks.
#'   The other modes are averaged, or one is faceted. Elements in no box are squeezed to the far
#'   end, and those of a long mode are averaged in bins. Outside the fuzzy family, the margins would
#'   hide the boxes, so red is above what the baseline expects and blue is below: as a difference
#'   if Gaussian, and otherwise as (observed - expected) / sqrt(expected), of a tile's means. Past
#'   two million cells of a sparse tensor whose absent cells are 0, or ten million of a dense one,
#'   the expected means are estimated from a sample of each tile. Grey is where there is no data.
#' * `"members"`: which elements are in which box and, if Gaussian, whether the box is up or down.
#' * `"timeline"`: a row for each box, with bars where it lies along an ordered mode. They are
#'   coloured by density or, outside the fuzzy family, by effect. A box without a name is labelled
#'   with a few of its members.
#' * `"map"`: the boxes as points, sized by area and coloured as in the timeline. Those that share
#'   cells are close and joined by a line. Other distances mean nothing.
#'
#' An ordered mode keeps its order in every plot. Dates, times and numbers are drawn to scale, so a
#' gap in the data is a gap in the picture. Labels are shortened, and left out where a mode has too
#' many to read.
#'
#' @param x,object A [box_summary].
#' @param type A string: `"elbow"`, `"heatmap"`, `"members"`, `"timeline"` or `"map"`.
#' @param ... For `"elbow"`, more summaries, or one list of them. Their names go in the legend.
#' @param modes For `"heatmap"`, the names (character) or positions (numeric) of the modes for the
#'   rows and the columns. `NULL` takes the two longest, with an ordered one as the columns. For
#'   `"timeline"`, one ordered mode; `NULL` takes the first.
#' @param facet For `"heatmap"`, the name or position of a third mode, with a panel for each of its
#'   elements, up to 24; or `NULL`.
#' @param n A whole number: how many of the first boxes to show, except in `"elbow"`. `NULL` is 10
#'   for `"heatmap"`, 20 for `"members"` and `"timeline"`, and 100 for `"map"`.
#' @param names Names to show beside the boxes' numbers: a character vector with one for each box,
#'   the data frame from [box_annotate()], or `NULL`. In `"elbow"`, they are of the first summary.
#' @param classes For `"heatmap"` and `"members"`, a character vector or factor named by element, or
#'   `NULL`. It is drawn as a strip along the mode that has the most of those elements. Past 12
#'   classes, the rarest share a colour.
#' @return A ggplot. `plot()` draws it and returns it invisibly; [ggplot2::autoplot()] only returns
#'   it, for you to add to.
#' @examples
#' set.seed(1)
#' fit <- boxclust(nyc_routes, max_boxes = 8)
#' plot(boxclust = fit, published = nclusterbox(nyc_routes))
#' plot(fit, type = "heatmap", modes = c("carrier", "dest"), facet = "origin")
#' plot(fit, type = "members")
#' ggplot2::autoplot(fit, type = "map") + ggplot2::ggtitle("Routes from New York")
#'
#' by_month <- boxclust(nyc_routes, ordered = "month", max_boxes = 8)
#' plot(by_month, type = "timeline")
#'
#' region <- c(BOS = "East", DCA = "East", MIA = "East", LAX = "West", SEA = "West", SFO = "West")
#' plot(fit, type = "heatmap", classes = region)
#' @export
plot.box_summary <- function(
  x,
  type = "elbow",
  ...,
  modes = NULL,
  facet = NULL,
  n = NULL,
  names = NULL,
  classes = NULL
) {
  draw(autoplot.box_summary(
    x,
    type,
    ...,
    modes = modes,
    facet = facet,
    n = n,
    names = names,
    classes = classes
  ))
}

#' @rdname plot.box_summary
#' @exportS3Method ggplot2::autoplot
autoplot.box_summary <- function( # nolint: object_name_linter.
  object,
  type = "elbow",
  ...,
  modes = NULL,
  facet = NULL,
  n = NULL,
  names = NULL,
  classes = NULL
) {
  if (!is.null(classes) && !isTRUE(is_string(type) && type %in% c("heatmap", "members"))) {
    fail("`classes` is drawn only with `type = \"heatmap\"` or `\"members\"`.")
  }
  if (is.list(type) || identical(type, "elbow")) {
    given <- c(if (!missing(object)) list(object), if (is.list(type)) list(type), list(...))
    return(plot_elbow(given, names))
  }
  most <- c(heatmap = 10, members = 20, timeline = 20, map = 100)
  type <- check_choice(type, c("elbow", base::names(most)))
  check_dots(...)
  n <- check_count(n %||% most[[type]], arg = "n")
  shown <- seq_len(min(n, length(object)))
  parts <- summary_parts(object)
  titles <- box_titles(object, names)[shown]
  picture <- switch(
    type,
    heatmap = plot_heatmap(parts, titles, modes, facet, classes),
    members = plot_members(parts, titles, classes),
    timeline = plot_timeline(parts, titles, modes),
    map = plot_map(parts, titles)
  )
  picture +
    ggplot2::labs(
      caption = if (length(object) > n) paste("The first", n, "of", length(object), "boxes")
    )
}

# Each box's number, and its name if it has one. A plot shows the first boxes, one for each title.
box_titles <- function(fit, names) {
  names <- box_names(fit, names)
  paste0(seq_along(fit), ifelse(nzchar(names), ": ", ""), plot_text(names, 24))
}

draw <- function(picture) {
  print(picture)
  invisible(picture)
}

# An aesthetic mapping to the columns so named.
mapping <- function(...) {
  do.call(ggplot2::aes, lapply(list(...), as.name))
}

# Labels that share a long beginning, as sequels do, keep their ends instead.
plot_text <- function(labels, width = 20) {
  labels <- printable(labels)
  short <- shorten(labels, width)
  alike <- short %in% short[duplicated(short) & !duplicated(labels)] & short != labels
  start <- shorten(labels[alike], width %/% 3)
  short[alike] <- paste0(start, substring(labels[alike], nchar(labels[alike]) - width %/% 1.5))
  short
}

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
safe_colours <- function(n) {
  okabe_ito <- c("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
  if (n <= length(okabe_ito)) okabe_ito[seq_len(n)] else grDevices::hcl.colors(n, "viridis")
}

no_data_colour <- "grey85"

# Blue below 0 and red above it. Values past `reach` take the colour of the end.
diverging_fill <- function(name, reach, ...) {
  ggplot2::scale_fill_gradientn(
    name,
    colours = c("#2166AC", "#92C5DE", "white", "#F4A582", "#B2182B"),
    limits = c(-1, 1) * max(reach, .Machine$double.xmin, na.rm = TRUE),
    oob = clamp,
    na.value = no_data_colour,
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
