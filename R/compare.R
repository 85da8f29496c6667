#' Compare lists of boxes
#'
#' Boxes are compared as sets of cells, by label, so they may come from different tensors with the
#' same modes. If either list comes from undirected modes, the cells are edges.
#'
#' * `box_jaccard()` gives the cells that two boxes share over the cells in either.
#' * `box_quality()` is equation 7 of the NclusterBox paper: the cells that each true box shares
#'   with its most similar found box, over the cells in any box. Missed and spurious cells both
#'   lower it.
#' * `box_recovery()` gives, for each box, its greatest Jaccard index within each of several
#'   summaries, on average.
#'
#' @param a,b,found,truth,boxes A summary or a list of boxes.
#' @param fits A list of summaries, or of lists of boxes.
#' @return `box_jaccard()` gives a matrix with a row for each box of `a` and a column for each of
#'   `b`. `box_quality()` gives a number from 0 to 1, which is 1 for two empty lists.
#'   `box_recovery()` gives such a number for each box.
#' @examples
#' set.seed(1)
#' planted <- box_simulate(c(40, 40, 40), boxes = 3, size = 5, observations = 2)
#' fit <- nclusterbox(planted$tensor, max_boxes = 3)
#' box_jaccard(fit, planted$truth)
#' box_quality(fit, planted$truth)
#' box_recovery(planted$truth, lapply(c(1, 10, 100), \(n) nclusterbox(planted$tensor, starts = n)))
#' @name compare
NULL

# Two lists of boxes, indexed by the labels that they use between them.
align_boxes <- function(a, b, args) {
  sides <- list(as_boxes(a, args[1]), as_boxes(b, args[2]))
  modes <- modes_of(c(sides[[1]], sides[[2]]))
  check_dim(rep(1, length(modes)))
  flat <- Map(flatten_boxes, sides, list(modes), args)
  dimnames <- Map(
    function(a, b) unique(stats::na.omit(c(a$labels, b$labels, ""))),
    flat[[1]],
    flat[[2]]
  )
  undirected <- undirected_of(a) %||% undirected_of(b)
  pair <- if (!is.null(undirected) && all(undirected %in% modes)) sort(match(undirected, modes))
  dimnames[pair] <- list(unique(unlist(dimnames[pair], use.names = FALSE)))
  list(
    dim = lengths(dimnames, use.names = FALSE),
    undirected = pair,
    counts = lengths(sides),
    a = index_boxes(dimnames = dimnames, arg = args[1], flat = flat[[1]]),
    b = index_boxes(dimnames = dimnames, arg = args[2], flat = flat[[2]])
  )
}

jaccard_matrix <- function(a, b, args) {
  pair <- align_boxes(a, b, args)
  check_array_size(pair$counts, "Compare fewer boxes at a time.")
  matrix(engine(cpp_jaccard, pair), pair$counts[1], pair$counts[2])
}

#' @rdname compare
#' @export
box_jaccard <- function(a, b = a) {
  jaccard_matrix(a, b, c("a", "b"))
}

#' @rdname compare
#' @export
box_quality <- function(found, truth) {
  engine(cpp_quality, align_boxes(found, truth, c("found", "truth")))
}

#' @rdname compare
#' @export
box_recovery <- function(boxes, fits) {
  check_given(fits)
  if (inherits(fits, c("box_summary", "box_list"))) {
    fits <- list(fits)
  }
  if (!is.list(fits) || length(fits) == 0) {
    refuse_argument("fits", "a list of at least one summary", fits)
  }
  best <- lapply(seq_along(fits), function(i) {
    indices <- jaccard_matrix(boxes, fits[[i]], c("boxes", paste0("fits[[", i, "]]")))
    vapply(seq_len(nrow(indices)), function(box) max(indices[box, ], 0), 0)
  })
  Reduce(`+`, best) / length(fits)
}
