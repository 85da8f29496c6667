# A table column for each mode: a box's size there, then as many labels as fit in `width` in all.
member_columns <- function(boxes, modes, width, ordered) {
  sizes <- lapply(modes, function(mode) {
    format(vapply(boxes, function(box) format_count(length(box[[mode]])), ""), justify = "right")
  })
  for (mode in intersect(modes, names(ordered))) {
    boxes <- lapply(boxes, function(box) {
      replace(box, mode, list(format_runs(box[[mode]], ordered[[mode]])))
    })
  }
  counted <- vapply(sizes, function(size) nchar(size[1]) + 2, 0)
  wanted <- vapply(
    modes,
    function(mode) {
      max(vapply(boxes, function(box) nchar(format_labels(box[[mode]], 200), "width"), 0))
    },
    0
  )
  # Modes with short labels leave their room to the others.
  room <- width - sum(counted + 2)
  widths <- wanted
  left <- length(modes)
  for (mode in order(wanted)) {
    widths[mode] <- max(0, min(wanted[mode], room %/% left))
    room <- room - widths[mode]
    left <- left - 1
  }
  lapply(seq_along(modes), function(mode) {
    labels <- vapply(boxes, function(box) format_labels(box[[modes[mode]]], widths[mode]), "")
    c(
      shorten(printable(modes[mode]), max(counted[mode] + widths[mode], 5)),
      paste0(sizes[[mode]], ifelse(nzchar(labels), ": ", ""), labels)
    )
  })
}

# Prints the first `n` boxes, each after its row of `figures`, a list of formatted columns.
# `ordered` has all the labels of each mode whose members are shown as ranges.
print_boxes <- function(boxes, modes, figures, n, ordered = list()) {
  shown <- seq_len(min(n, length(boxes)))
  figures <- c(list(box = as.character(seq_along(boxes))), figures)
  figures <- Map(function(name, column) c(name, column[shown]), names(figures), figures)
  used <- sum(vapply(figures, function(column) max(nchar(column)) + 2, 0)) - 2
  members <- member_columns(boxes[shown], modes, getOption("width") - used, ordered)
  writeLines(format_table(
    c(figures, members),
    rep(c("right", "left"), c(length(figures), length(members)))
  ))
  if (length(boxes) > n) {
    writeLines(paste0(
      "... and ",
      count_of(length(boxes) - n, "more box", "more boxes"),
      "; see them with print(n = Inf)"
    ))
  }
}

#' @export
print.box_list <- function(x, n = 10, ...) {
  n <- check_count(n)
  writeLines(paste("A list of", count_of(length(x), "box", "boxes")))
  if (length(x) > 0) {
    boxes <- as_boxes(x)
    print_boxes(boxes, setdiff(modes_of(boxes), attr(x, "undirected")[2]), list(), n)
  }
  invisible(x)
}
