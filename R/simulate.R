#' Plant boxes in a noisy tensor
#'
#' Draws a tensor of zeros with boxes of ones, which may overlap, and adds noise. The defaults are
#' the experiment in section 6.1 of the NclusterBox paper. With `density` and `flip` it is the
#' experiment in the appendix of the GETF paper.
#'
#' @param dim A numeric vector: the size of each mode. Its names, if any, name the modes.
#' @param boxes A whole number of boxes.
#' @param size A numeric vector: a box's number of elements in each mode, or one number for all.
#'   `NULL` is 25 for a matrix and 5 otherwise, or less to fit.
#' @param observations A positive number: how many correct observations stand behind each cell. A 1
#'   becomes a draw from Beta(`observations` + 1, 1) and a 0 from Beta(1, `observations` + 1), so
#'   fewer means noisier and `Inf` no noise. `NULL` is 4, or none of this noise with `flip`.
#' @param flip A number from 0 to 1, or `NULL`: for Boolean noise instead, the chance that a cell is
#'   flipped.
#' @param density A number from 0 to 1, or `NULL`: instead of `size`, each element joins each box by
#'   chance, so that this share of the cells is in a box on average. No side is left empty.
#' @return A list with `tensor`, a `fuzzy_tensor`, and `truth`, the list of planted boxes.
#' @examples
#' set.seed(1)
#' planted <- box_simulate(c(user = 60, item = 40, week = 20), boxes = 3, size = c(10, 8, 4))
#' planted$truth
#' box_quality(head(nclusterbox(planted$tensor), 3), planted$truth)
#'
#' box_simulate(c(50, 50), boxes = 5, density = 0.1, flip = 0.01)$tensor
#' @export
box_simulate <- function(
  dim = c(1000, 1000),
  boxes = 10,
  size = NULL,
  observations = NULL,
  flip = NULL,
  density = NULL
) {
  if (!is.numeric(dim) || anyNA(dim) || any(dim < 1 | dim != floor(dim))) {
    refuse_argument("dim", "a vector of positive whole numbers", dim)
  }
  check_dim(dim)
  check_array_size(dim, "Simulate a smaller tensor.")
  boxes <- check_count(boxes, 0, infinite = FALSE)
  add_noise <- noise_model(observations, flip)
  draw_side <- side_model(dim, boxes, size, density)
  dimnames <- complete_dimnames(stats::setNames(vector("list", length(dim)), names(dim)), dim)
  planted <- native(array(FALSE, dim, dimnames))
  truth <- lapply(seq_len(boxes), function(box) lapply(seq_along(dim), draw_side))
  for (box in truth) {
    planted <- native(do.call(`[<-`, c(list(quote(planted)), box, TRUE)))
  }
  list(
    tensor = as_fuzzy_tensor(native(add_noise(planted))),
    truth = new_box_list(lapply(truth, function(box) Map(`[`, dimnames, box)))
  )
}

noise_model <- function(observations, flip) {
  if (!is.null(flip)) {
    if (!is.null(observations) && !identical(observations, Inf)) {
      fail("`observations` and `flip` are two kinds of noise.", "Give one of them.")
    }
    flip <- check_number(flip, 0, 1)
    return(function(planted) {
      flipped <- sample.int(length(planted), stats::rbinom(1, length(planted), flip))
      replace(planted, flipped, !planted[flipped])
    })
  }
  observations <- observations %||% 4
  if (!is_number(observations) || observations <= 0) {
    refuse_argument("observations", "a positive number", observations)
  }
  function(planted) abs((!planted) - stats::runif(length(planted))^(1 / (observations + 1)))
}

side_model <- function(dim, boxes, size, density) {
  if (!is.null(density)) {
    if (!is.null(size)) {
      fail("`size` and `density` are two ways to size the boxes.", "Give one of them.")
    }
    chance <- (1 - (1 - check_number(density, 0, 1))^(1 / boxes))^(1 / length(dim))
    return(function(mode) sort(sample.int(dim[mode], max(1, stats::rbinom(1, dim[mode], chance)))))
  }
  size <- size %||% pmin(if (length(dim) == 2) 25 else 5, ceiling(dim / 2))
  if (
    !is.numeric(size) ||
      !length(size) %in% c(1, length(dim)) ||
      !isTRUE(all(size >= 1 & size <= dim & size == floor(size)))
  ) {
    refuse_argument("size", "one whole number, or one for each mode, from 1 to `dim`", size)
  }
  size <- rep_len(size, length(dim))
  function(mode) sort(sample.int(dim[mode], size[mode]))
}
