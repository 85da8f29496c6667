new_box_list <- function(boxes, undirected = NULL) {
  structure(boxes, undirected = undirected, class = "box_list")
}

# The boxes in whatever stands for some, as a bare list. One box alone counts as a list of one.
as_boxes <- function(x, arg = deparse(substitute(x))) {
  check_given(x, arg)
  if (inherits(x, "box_summary")) {
    return(summary_parts(x)$boxes)
  }
  if (inherits(x, "dense_alert")) {
    x <- x$boxes
  }
  if (!is.list(x) || is.data.frame(x) || is_tensor(x)) {
    refuse_argument(
      arg,
      "a summary or a list of boxes",
      x,
      "A box is a list with a vector of labels for each mode."
    )
  }
  if (inherits(x, "dense_box") || (length(x) > 0 && !any(vapply(x, is.list, NA)))) {
    x <- list(x)
  }
  boxes <- unname(bare_vector(x))
  special <- vapply(boxes, is.object, NA)
  boxes[special] <- lapply(boxes[special], function(box) {
    if (inherits(box, "dense_box")) box$members else box
  })
  boxes
}

# The names of the undirected modes that boxes came from, if they say.
undirected_of <- function(x) {
  if (!inherits(x, "box_summary")) {
    return(attr(x, "undirected"))
  }
  # An edited summary must still give up its boxes, so it is not checked here.
  tensor <- attr(x, "parts", exact = TRUE)$tensor
  if (!is.null(tensor$undirected)) names(tensor$dimnames)[tensor$undirected]
}

# Each box with its modes in the order of `modes`. An unnamed box is taken to be in that order.
arrange_modes <- function(boxes, modes, arg) {
  arranged <- vapply(boxes, function(box) is.list(box) && identical(names(box), modes), NA)
  for (i in which(!arranged)) {
    box <- boxes[[i]]
    if (
      !is.list(box) ||
        length(box) != length(modes) ||
        !(is.null(names(box)) || setequal(names(box), modes))
    ) {
      has <- if (!is.list(box)) {
        paste("is", describe_value(box))
      } else if (is.null(names(box))) {
        paste("has", count_of(length(box), "mode"))
      } else {
        paste("has the modes", enumerate(quote_code(names(box))))
      }
      fail(
        paste0("Box ", i, " of `", arg, "` ", has, "."),
        paste0(
          "A box here is a list with a vector of labels for each of ",
          enumerate(quote_code(modes), most = 32),
          "."
        )
      )
    }
    boxes[[i]] <- if (is.null(names(box))) stats::setNames(box, modes) else box[modes]
  }
  boxes
}

# For each mode, the labels of all boxes end to end, and how many each box has.
flatten_boxes <- function(boxes, modes, arg) {
  boxes <- arrange_modes(boxes, modes, arg)
  lapply(stats::setNames(seq_along(modes), modes), function(mode) {
    sides <- lapply(boxes, .subset2, mode)
    sizes <- lengths(sides)
    other <- which(!vapply(sides, is.character, NA))
    unusable <- c(which(sizes == 0), other[!vapply(sides[other], is.atomic, NA)])
    if (length(unusable) > 0) {
      fail(
        paste0("Box ", min(unusable), " of `", arg, "` has no labels in mode `", modes[mode], "`."),
        "Give it a vector of at least one label there, or drop the box."
      )
    }
    sides[other] <- lapply(sides[other], as_labels)
    list(labels = as.character(unlist(sides, use.names = FALSE)), sizes = sizes)
  })
}

# Boxes as src/convert.cpp reads them: positions in `dimnames` in place of labels.
index_boxes <- function(boxes, dimnames, arg, flat = flatten_boxes(boxes, names(dimnames), arg)) {
  elements <- Map(
    function(side, labels, mode) {
      found <- match(side$labels, labels, incomparables = NA)
      if (anyNA(found)) {
        first <- which(is.na(found))[1]
        fail(
          paste0(
            "Box ",
            findInterval(first - 1, cumsum(side$sizes)) + 1,
            " of `",
            arg,
            "` has the label ",
            quote_text(side$labels[first]),
            ", which is not in mode `",
            mode,
            "`."
          ),
          paste0(
            "Its labels are ",
            enumerate(c(quote_text(utils::head(labels, 5)), if (length(labels) > 5) "so on")),
            "."
          )
        )
      }
      found
    },
    flat,
    dimnames,
    names(dimnames)
  )
  list(elements = elements, sizes = lapply(flat, `[[`, "sizes"))
}

# The mode names that a list of boxes implies, with none but the boxes to go by.
modes_of <- function(boxes) {
  for (box in boxes) {
    if (is.list(box) && !is.null(names(box))) return(names(box))
  }
  paste0("mode", seq_len(max(2, if (length(boxes) > 0) length(boxes[[1]]))))
}

#' @export
`[.box_list` <- function(x, i) {
  new_box_list(bare_vector(x)[pick_boxes(i, length(x))], attr(x, "undirected"))
}

#' @export
c.box_list <- function(...) {
  sources <- list(...)
  bare <- lapply(sources, function(x) {
    if (inherits(x, c("box_summary", "box_list"))) bare_vector(x) else x
  })
  keep_undirected(do.call(c, bare), sources)
}

#' @export
unique.box_list <- function(x, ...) {
  keep_undirected(unique(bare_vector(x), ...), list(x))
}

# Boxes stay a plain list unless one of the lists that they were taken from is undirected.
keep_undirected <- function(boxes, sources) {
  undirected <- Find(length, lapply(sources, undirected_of))
  if (is.null(undirected)) boxes else new_box_list(boxes, undirected)
}

pick_boxes <- function(i, count) {
  if (missing(i)) {
    return(seq_len(count))
  }
  picked <- if (is.numeric(i) || is.logical(i) || is.null(i)) {
    tryCatch(seq_len(count)[i], error = function(error) NA)
  }
  if (is.null(picked) || anyNA(picked)) {
    fail(
      paste0(
        "Boxes must be picked by position, and there ",
        if (count == 1) "is " else "are ",
        count,
        "."
      ),
      "To take up to the first few, use `head()`."
    )
  }
  picked
}
