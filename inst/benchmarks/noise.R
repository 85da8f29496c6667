# How many of 200 draws of noise give any box in boxclust(), at the default alpha of 0.05.
source("common.R")

bernoulli <- function(chances) chances > stats::runif(length(chances))
symmetric <- function(x) replace(x, lower.tri(x), t(x)[lower.tri(x)])
margins <- function(dim, draw) Reduce(outer, lapply(dim, draw))
uneven <- function(n) stats::runif(n, 0.05, 0.95)

cases <- list(
  uniform_matrix = function() boxclust(matrix(stats::runif(8000), 100)),
  uniform_cube = function() boxclust(array(stats::runif(8000), rep(20, 3))),
  uniform_tiny = function() boxclust(matrix(stats::runif(30), 5)),
  skewed = function() boxclust(matrix(stats::rbeta(8000, 0.1, 5), 100)),
  bernoulli = function() boxclust(bernoulli(array(0.3, c(30, 20, 10)))),
  sparse = function() boxclust(bernoulli(array(0.002, c(200, 100, 20)))),
  unobserved = function() {
    boxclust(ifelse(bernoulli(margins(c(100, 80), uneven)), stats::runif(8000), NA))
  },
  symmetric = function() boxclust(symmetric(bernoulli(matrix(0.1, 100, 100))), undirected = 1:2),
  symmetric_uniform = function() {
    boxclust(symmetric(matrix(stats::runif(3600), 60)), undirected = 1:2)
  },
  margins_matrix = function() {
    boxclust(bernoulli(margins(c(150, 100), uneven)), baseline = "independence")
  },
  margins_cube = function() {
    boxclust(bernoulli(margins(c(30, 30, 20), uneven)), baseline = "independence")
  },
  margins_fuzzy = function() {
    boxclust(margins(c(150, 100), uneven) * stats::runif(15000, 0.6, 1), baseline = "independence")
  },
  margins_power_law = function() {
    boxclust(
      bernoulli(margins(c(400, 300), function(n) seq_len(n)^-0.5)),
      baseline = "independence"
    )
  },
  margins_saturated = function() {
    boxclust(
      bernoulli(margins(c(200, 150), function(n) stats::rlnorm(n, -1.5))),
      baseline = "independence"
    )
  },
  margins_graph = function() {
    weights <- uneven(120)
    boxclust(
      symmetric(bernoulli(outer(weights, weights))),
      baseline = "independence",
      undirected = 1:2
    )
  }
)
set.seed(1)
report(lapply(cases[chosen(names(cases))], function(case) {
  list(with_a_box = sum(replicate(200, length(case()) > 0)))
}))
