# A table column for each mode: a box's size there, then as many labels as fit in `width` in all.
# `cramped` tells whether some box lacks room even for its first label.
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
  spare <- max(0, room %/% length(modes))
  needed <- vapply(
    modes,
    function(mode) max(nchar(printable(vapply(boxes, function(box) box[[mode]][1], "")), "width")),
    0
  )
  columns <- lapply(seq_along(modes), function(mode) {
    labels <- vapply(boxes, function(box) format_labels(box[[modes[mode]]], widths[mode]), "")
    c(
      shorten(printable(modes[mode]), max(counted[mode] + widths[mode] + spare, 5)),
      paste0(sizes[[mode]], ifelse(nzchar(labels), ": ", ""), labels)
    )
  })
  list(columns = columns, cramped = any(widths < pmin(wanted, needed + nchar(", .."))))
}

# Prints the first `n` boxes, each after its row of `figures`, a list of formatted columns.
# `ordered` has all the labels of each mode whose members are shown as ranges.
print_boxes <- function(boxes, modes, figures, n, ordered = list()) {
  shown <- seq_len(min(n, length(boxes)))
  figures <- c(list(box = as.character(seq_along(boxes))), figures)
  figures <- Map(function(name, column) c(name, column[shown]), names(figures), figures)
  members_beside <- function(columns) {
    used <- sum(vapply(columns, function(column) max(nchar(column, "width")) + 2, 0)) - 2
    member_columns(boxes[shown], modes, getOption("width") - used, ordered)
  }
  members <- members_beside(figures)
  # As with a wide data frame, what does not fit goes below.
  if (members$cramped && length(figures) > 1) {
    writeLines(c(format_table(figures, "right"), ""))
    figures <- figures["box"]
    members <- members_beside(figures)
  }
  writeLines(format_table(
    c(figures, members$columns),
    rep(c("right", "left"), c(length(figures), length(modes)))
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
