#' Boolean factorization with the fewest wrong cells
#'
#' Seeks at most `max_boxes` boxes whose union matches a 0/1 matrix or tensor in as many cells as
#' possible. A cell is wrong if it is a zero in some box (a *false one*) or a one in no box (a
#' *false zero*). Unobserved cells count for nothing.
#'
#' Use it when the reconstruction is the aim, as in role mining or in compressing a presence table.
#' It spends every box that helps, on noise too. [getf()] is quicker and stops at noise, and
#' [boxclust()] tests its boxes and finds fainter ones.
#'
#' The search takes a few boxes away, grows others from uncovered ones and refits their neighbours,
#' and accepts the result as in simulated annealing. It starts from the boxes of [getf()], from
#' boxes that cover no zero, from a matrix's fullest rows or columns, and from nothing. So with
#' `zero_price = 1` it never has more wrong cells than `getf()` with the same `max_boxes` and its
#' other defaults. It does not prove that no better boxes exist, nor that an exact fit needs all of
#' its boxes.
#'
#' The search is random. After [set.seed()], the result is the same for any number of threads.
#' Undirected tensors are refused.
#'
#' @param max_boxes A whole number up to 1,000: the most boxes to return, which is the rank.
#' @param zero_price A number from 0.001 up, or `Inf`: the cost of a false one, where a false zero
#'   costs 1. At `Inf` no box covers a zero.
#' @param effort A number from 0.01 to 1,000. The search makes that many times as many moves.
#' @inheritParams nclusterbox
#' @return A [box_summary], with the boxes that add the most first. For the boxes up to each, its
#'   table also has the counts `false_ones` and `false_zeros`, and `error`, their share of the
#'   observed cells. [box_factors()] gives the factor matrices. The RSS and [predict()] use the
#'   boxes' densities over the mean, as for any summary.
#' @examples
#' set.seed(1)
#' planted <- box_simulate(c(60, 50), boxes = 4, density = 0.3, flip = 0.02)
#' fit <- box_factorize(planted$tensor, max_boxes = 4)
#' fit
#'
#' # Roles that grant nobody a permission that they lack.
#' box_factorize(planted$tensor, max_boxes = 6, zero_price = Inf)
#' @export
box_factorize <- function(
  x,
  ...,
  max_boxes = 20,
  zero_price = 1,
  effort = 1,
  threads = getOption("boxclust.threads", 2)
) {
  if (!is_number(zero_price) || zero_price < 0.001) {
    refuse_argument("zero_price", "a number from 0.001 up, or Inf", zero_price)
  }
  settings <- list(
    max_boxes = check_number(check_count(max_boxes, 0, infinite = FALSE), 0, 1000, "max_boxes"),
    zero_price = as.double(zero_price),
    effort = check_number(effort, 0.01, 1000),
    baseline = "mean"
  )
  tensor <- tensor_argument(x, ..., .threads = threads)
  check_boolean(tensor, "`box_factorize()`")
  if (!is.null(tensor$undirected)) {
    fail(
      "`box_factorize()` does not take undirected modes.",
      "Use `getf()`, or give it `as.array()` of the tensor, which has each edge in both directions."
    )
  }
  result <- engine(cpp_factorize, tensor, settings, threads = threads)
  new_summary(result, tensor, "box_factorize", settings, result[boolean_figures$box_factorize])
}

# The methods that count wrong cells, and the columns that each adds to its table.
boolean_figures <- list(getf = "error", box_factorize = c("false_ones", "false_zeros", "error"))
