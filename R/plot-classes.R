# The strip of known classes beside an axis.

# For each mode, a factor of its elements' classes, or NULL. They belong to the one of `modes` with
# the most elements named, and to its twin if it is undirected.
classes_by_mode <- function(classes, tensor, modes) {
  found <- vector("list", length(tensor$dim))
  if (is.null(classes)) {
    return(found)
  }
  if (!is.atomic(classes) || is.null(names(classes))) {
    refuse_argument("classes", "a vector named by element", classes)
  }
  named <- lapply(tensor$dimnames[modes], match, names(classes))
  counts <- vapply(named, function(rows) sum(!is.na(classes[rows])), 0)
  if (max(counts) == 0) {
    fail(
      "`classes` gives no class to an element of the modes that are drawn.",
      paste0("Name it by the labels of ", enumerate(quote_code(names(named)), "or"), ".")
    )
  }
  # Modes that are both numbered share labels, so a tie goes to the one that is named more fully.
  best <- order(-counts, lengths(named))[1]
  twins <- if (modes[best] %in% tensor$undirected) tensor$undirected else modes[best]
  found[twins] <- list(lump_classes(factor(unname(classes[named[[best]]]))))
  found
}

# The eye tells only so many colours apart, so the rarest classes share one.
lump_classes <- function(classes, most = 12) {
  if (nlevels(classes) <= most) {
    return(classes)
  }
  kept <- levels(classes)[sort(order(-tabulate(classes))[seq_len(most - 1)])]
  rest <- paste(format_count(nlevels(classes) - length(kept)), "other classes")
  factor(ifelse(classes %in% c(kept, NA), as.character(classes), rest), union(kept, rest))
}

# A stretch for each class in each place of an axis, as long as the class's share of the place.
class_stretches <- function(classes, places, axis) {
  counts <- table(addNA(classes), factor(places, seq_along(axis$from)))
  shares <- proportions(counts, 2)
  widths <- (axis$to - axis$from)[col(counts)]
  to <- axis$from[col(counts)] + c(apply(shares, 2, cumsum)) * widths
  class <- factor(levels(classes), levels(classes))[row(counts)]
  pieces <- data.frame(from = to - c(shares) * widths, to, class)[c(counts) > 0 & !is.na(class), ]
  # Pieces that touch are joined, or a seam would show between them.
  last <- nrow(pieces)
  joined <- pieces$class[-1] == pieces$class[-last] &
    pieces$from[-1] - pieces$to[-last] < 1e-6 * min(widths)
  pieces$to[!c(FALSE, joined)[seq_len(last)]] <- pieces$to[!c(joined, FALSE)[seq_len(last)]]
  pieces[!c(FALSE, joined)[seq_len(last)], ]
}

# The fill is taken by the data, so strips are thick lines. `across` is their place on the other
# axis.
class_strip <- function(stretches, across, upright) {
  stretches$across <- rep(across, nrow(stretches))
  ends <- if (upright) {
    mapping(x = "across", xend = "across", y = "from", yend = "to", colour = "class")
  } else {
    mapping(y = "across", yend = "across", x = "from", xend = "to", colour = "class")
  }
  ggplot2::geom_segment(ends, stretches, linewidth = 3, inherit.aes = FALSE)
}

class_scale <- function(classes) {
  count <- max(vapply(classes, nlevels, 0L))
  if (count > 0) {
    ggplot2::scale_colour_manual(
      "Class",
      values = class_colours,
      labels = plot_text,
      drop = FALSE,
      guide = ggplot2::guide_legend(ncol = 1 + (count > 6), order = 2)
    )
  }
}

# Paul Tol's muted colours and three more. The first are unlike the red and blue of the data.
class_colours <- c(
  "#117733", "#DDCC77", "#AA4499", "#332288", "#44AA99", "#E69F00",
  "#882255", "#88CCEE", "#999933", "#CC6677", "#000000", "#999999"
)
