# Small boxes in large data, with default arguments. A box is found if a returned one has a Jaccard
# index of 0.8 or more with it.
source("common.R")
source("cases.R")

is_found <- function(draw, ...) {
  max(0, box_jaccard(boxclust(draw$x, ...), draw$truth)) >= 0.8
}

if (length(chosen(names(small_cases))) > 0) {
  report(lapply(small_cases[chosen(names(small_cases))], function(case) {
    set.seed(1)
    list(
      of_20 = sum(replicate(20, is_found(case()))),
      less_a_fifth = sum(replicate(20, is_found(case(removed = 0.2))))
    )
  }))
}

# The detection boundary: for each density of ones in 1,000 x 1,000, the side of the smallest square
# of ones that the test would accept, and of the smallest that is found in 4 of 5 draws.
if ("boundary" %in% chosen("boundary")) {
  side <- 1000
  densities <- c(0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3)
  rows <- lapply(stats::setNames(densities, densities), function(density) {
    set.seed(1)
    sizes <- 2:60
    log_p <- sizes^2 * log(density) + 2 * (log(side) + lchoose(side, sizes))
    accepted <- min(sizes[log_p <= log(0.05)])
    draw <- function(size) {
      truth <- random_boxes(c(side, side), 1, size)
      list(x = covered(c(side, side), truth) + density > stats::runif(side^2), truth = truth)
    }
    smallest <- function(effort) {
      found <- function(size) {
        hits <- function(draws) sum(replicate(draws, is_found(draw(size), effort = effort)))
        first <- hits(2)
        first > 0 && first + hits(3) >= 4
      }
      Find(found, sizes[sizes >= accepted])
    }
    list(density = density, accepted = accepted, found = smallest(1), at_effort_4 = smallest(4))
  })
  report(rows)
  table <- t(sapply(rows, unlist))
  grDevices::png("boundary.png", 700, 450, res = 90)
  graphics::matplot(
    densities, table[, -1], "b",
    log = "x", pch = 1:3, lty = 1:3, col = 1,
    xlab = "Density of the noise", ylab = "Side of the box"
  )
  legend <- c("Smallest that the test accepts", "Smallest found", "Smallest found with effort = 4")
  graphics::legend("topleft", legend, pch = 1:3, lty = 1:3, bty = "n")
  invisible(grDevices::dev.off())
}
