#' Plant boxes in a noisy tensor
#'
#' Draws a tensor of zeros with boxes of ones, which may overlap, and adds noise. The defaults are
#' the experiment in section 6.1 of the NclusterBox paper. With `density` and `flip` it is the
#' experiment in the appendix of the GETF paper.
#'
#' @section Other families:
#' These draw from the models of [boxclust()], with uneven margins. For counts, a cell's mean is
#' `mean` times a weight for each of its elements, and times `effect` if it is in a box. The weights
#' of a mode are lognormal, with `spread` as their `sdlog`, and are scaled to a mean of 1. Poisson
#' counts come as a table would, so that [boxclust()] takes them as such. A binomial cell tells
#' whether such a count is above 0, and a box multiplies its odds.
#'
#' A Gaussian cell is `mean`, plus a normal effect of standard deviation `spread` for each of its
#' elements, plus normal noise. The noise's standard deviation is lognormal by element of the first
#' mode, with an `sdlog` of `spread / 2`. Odd boxes add `effect` times that, and even ones take it
#' away.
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
#' @param family A string: `"fuzzy"`, `"binomial"`, `"poisson"`, `"negbin"` or `"gaussian"`.
#'   `observations` and `flip` are for the first, and the arguments below for the others.
#' @param mean A number: the mean of a cell of average elements, outside the boxes. `NULL` is 0.1 if
#'   binomial, 5 for counts and 0 if Gaussian.
#' @param effect A number from 0 up: a ratio, or a number of standard deviations if Gaussian. `NULL`
#'   is 20 if binomial, 3 for counts and 1.5 if Gaussian.
#' @param spread A number from 0 to 5: how uneven the margins are. `NULL` is 1.
#' @param theta A positive number: the size of the negative binomial. `NULL` is 5.
#' @return A list with `tensor`, a `box_tensor`, and `truth`, the list of planted boxes.
#' @examples
#' set.seed(1)
#' planted <- box_simulate(c(user = 60, item = 40, week = 20), boxes = 3, size = c(10, 8, 4))
#' planted$truth
#' box_quality(head(nclusterbox(planted$tensor), 3), planted$truth)
#'
#' box_simulate(c(50, 50), boxes = 5, density = 0.1, flip = 0.01)$tensor
#'
#' counts <- box_simulate(c(100, 80), boxes = 2, size = 15, family = "negbin", effect = 4)
#' box_quality(boxclust(counts$tensor), counts$truth)
#' @export
box_simulate <- function(
  dim = c(1000, 1000),
  boxes = 10,
  size = NULL,
  observations = NULL,
  flip = NULL,
  density = NULL,
  family = "fuzzy",
  mean = NULL,
  effect = NULL,
  spread = NULL,
  theta = NULL
) {
  if (!is.numeric(dim) || anyNA(dim) || any(dim < 1 | dim != floor(dim))) {
    refuse_argument("dim", "a vector of positive whole numbers", dim)
  }
  check_dim(dim)
  check_array_size(dim, "Simulate a smaller tensor.")
  boxes <- check_count(boxes, 0, infinite = FALSE)
  family <- check_choice(family, names(family_titles))
  refuse_unused(
    list(
      observations = observations,
      flip = flip,
      mean = mean,
      effect = effect,
      spread = spread,
      theta = theta
    ),
    family
  )
  draw_values <- switch(
    family,
    fuzzy = fuzzy_model(observations, flip),
    gaussian = gaussian_model(mean %||% 0, effect %||% 1.5, spread %||% 1),
    binomial = binomial_model(mean %||% 0.1, effect %||% 20, spread %||% 1),
    count_model(mean %||% 5, effect %||% 3, spread %||% 1, if (family == "negbin") theta %||% 5)
  )
  draw_side <- side_model(dim, boxes, size, density)
  dimnames <- complete_dimnames(stats::setNames(vector("list", length(dim)), names(dim)), dim)
  truth <- lapply(seq_len(boxes), function(box) lapply(seq_along(dim), draw_side))
  values <- native(array(draw_values(dim, truth), dim, dimnames))
  list(
    tensor = as_box_tensor(if (family == "poisson") as.table(values) else values),
    truth = new_box_list(lapply(truth, function(box) Map(`[`, dimnames, box)))
  )
}

refuse_unused <- function(given, family) {
  used <- switch(
    family,
    fuzzy = c("observations", "flip"),
    c("mean", "effect", "spread", if (family == "negbin") "theta")
  )
  unused <- setdiff(names(Filter(Negate(is.null), given)), used)
  if (length(unused) > 0) {
    fail(
      paste0("`", unused[1], "` has no meaning for `family = \"", family, "\"`."),
      paste0("That family takes ", enumerate(quote_code(used)), ".")
    )
  }
}

# Each model checks its arguments, and gives a function that draws the cells for `dim` and `boxes`.
fuzzy_model <- function(observations, flip) {
  add_noise <- noise_model(observations, flip)
  function(dim, boxes) add_noise(is_planted(dim, boxes))
}

count_model <- function(mean, effect, spread, theta) {
  check_number(mean, 0, 1e9)
  check_number(effect, 0, 1e3)
  check_number(spread, 0, 5)
  if (!is.null(theta) && (!is_number(theta) || theta <= 0)) {
    refuse_argument("theta", "a positive number", theta)
  }
  function(dim, boxes) {
    means <- mean * draw_weights(dim, spread) * effect^is_planted(dim, boxes)
    if (is.null(theta)) {
      stats::rpois(length(means), means)
    } else {
      stats::rnbinom(length(means), theta, mu = means)
    }
  }
}

binomial_model <- function(mean, effect, spread) {
  check_number(mean, 0, 1)
  check_number(effect, 0)
  check_number(spread, 0, 5)
  function(dim, boxes) {
    odds <- expm1(pmin(-log1p(-mean) * draw_weights(dim, spread), 100))
    stats::runif(length(odds)) > 1 / (1 + odds * effect^is_planted(dim, boxes))
  }
}

gaussian_model <- function(mean, effect, spread) {
  check_number(mean)
  check_number(effect, 0)
  check_number(spread, 0, 5)
  function(dim, boxes) {
    margins <- Reduce(function(a, b) outer(a, b, `+`), lapply(dim, stats::rnorm, sd = spread))
    up <- seq_along(boxes) %% 2 == 1
    shifts <- effect * (is_planted(dim, boxes[up]) - is_planted(dim, boxes[!up]))
    mean + margins + stats::rlnorm(dim[1], 0, spread / 2) * (shifts + stats::rnorm(prod(dim)))
  }
}

is_planted <- function(dim, boxes) {
  planted <- array(FALSE, unname(dim))
  for (box in boxes) {
    planted <- do.call(`[<-`, c(list(quote(planted)), box, TRUE))
  }
  planted
}

draw_weights <- function(dim, spread) {
  weights <- lapply(dim, stats::rlnorm, sdlog = spread)
  Reduce(outer, lapply(weights, function(mode) mode / mean(mode)))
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
