# Ones at random, element i of each mode in proportion to i^-skew, and a box of ones.
ones_with_box <- function(n, dim, box, skew = 0) {
  noise <- Map(function(size, skew) sample.int(size, n, TRUE, seq_len(size)^-skew), dim, skew)
  rows <- rbind(as.data.frame(stats::setNames(noise, names(box))), expand.grid(box))
  as_box_tensor(rows, ~., aggregate = "max")
}

best_match <- function(fit, box) {
  max(0, box_jaccard(fit, list(box)))
}

test_that("a ring is found in sparse data, even or skewed, in two modes or three", {
  withr::local_seed(1)
  for (draw in 1:3) {
    ring <- list(a = sample(5000, 5), b = sample(5000, 5))
    expect_same_boxes(boxclust(ones_with_box(4e4, c(5000, 5000), ring)), list(ring))
    ring <- list(a = sample(100:2000, 9), b = sample(100:2000, 9))
    expect_gt(best_match(boxclust(ones_with_box(1e4, c(2000, 2000), ring, 0.8)), ring), 0.8)
    ring <- list(a = sample(5000, 4), b = sample(5000, 4), c = sample(30, 3))
    expect_same_boxes(boxclust(ones_with_box(4e4, c(5000, 5000, 30), ring)), list(ring))
  }
})

test_that("a small community is found in an undirected graph, in each family", {
  withr::local_seed(2)
  clique <- sample(3000, 9)
  edges <- rbind(
    data.frame(from = sample(3000, 15000, TRUE), to = sample(3000, 15000, TRUE)),
    subset(expand.grid(from = clique, to = clique), from < to)
  )
  for (family in c("fuzzy", "binomial", "poisson")) {
    fit <- boxclust(edges, ~., aggregate = "max", undirected = 1:2, family = family)
    expect_same_boxes(fit, list(list(from = clique, to = clique)))
  }
})

test_that("a module of five genes is found, up or down", {
  withr::local_seed(3)
  module <- list(mode1 = sample(3000, 5), mode2 = sample(80, 15))
  for (shift in c(2.5, -2.5)) {
    x <- matrix(stats::rnorm(240000), 3000)
    x[module[[1]], module[[2]]] <- x[module[[1]], module[[2]]] + shift
    expect_gt(best_match(boxclust(x), module), 0.8)
  }
})

test_that("large faint boxes do not crowd out a small sharp one", {
  withr::local_seed(4)
  chances <- matrix(0.01, 1000, 1000)
  for (k in 0:5) {
    chances[k * 150 + 1:150, k * 150 + 1:150] <- 0.1
  }
  ring <- list(mode1 = 951:957, mode2 = 961:967)
  chances[ring[[1]], ring[[2]]] <- 1
  x <- chances > stats::runif(1e6)
  for (family in c("fuzzy", "binomial")) {
    fit <- boxclust(x, max_boxes = 4, family = family)
    expect_length(fit, 4)
    expect_gt(best_match(fit, ring), 0.8)
    expect_equal(sum(as.data.frame(fit)$area > 1e4), 3)
  }
})

test_that("limits on sizes are met inside the search, in each family", {
  withr::local_seed(5)
  x <- matrix(stats::rbinom(12000, 1, 0.02), 120)
  x[1:30, 1:20] <- stats::rbinom(600, 1, 0.6)
  x[1:10, 1:20] <- 1
  x[101:106, 81:92] <- 1
  for (family in c("fuzzy", "binomial", "poisson", "gaussian")) {
    for (alpha in c(0.05, 1)) {
      fit <- function(...) {
        boxclust(x, family = family, baseline = "mean", alpha = alpha, max_boxes = 4, ...)
      }
      # No box that is found without the limit would pass it as a filter.
      narrow <- fit(max_size = c(mode2 = 8))
      expect_gt(length(narrow), 0)
      expect_lte(max(as.data.frame(narrow)$size_mode2), 8)
      wide <- as.data.frame(fit(min_size = 22))
      expect_gt(nrow(wide), 0)
      expect_gte(min(wide$size_mode1, wide$size_mode2), 22)
    }
  }
  graph <- boxclust(1 - diag(30), undirected = 1:2, baseline = 0.1, max_size = 6, alpha = 1)
  expect_equal(unique(as.data.frame(graph)$size_mode1), 6)
})

test_that("wrong limits are named", {
  expect_refusal(boxclust(diag(3), min_size = 0), "`min_size`")
  expect_refusal(boxclust(diag(3), max_size = 1:2), "named by mode")
  expect_refusal(boxclust(diag(3), max_size = c(gene = 2)), "The modes are")
  expect_refusal(boxclust(diag(3), min_size = c(mode1 = 4)), "It has 3 elements")
  expect_refusal(boxclust(diag(3), min_size = 3, max_size = 2), "No box can meet both")
})

test_that("printing names effort only where the search was cut short", {
  withr::local_seed(6)
  expect_output(print(boxclust(matrix(stats::rbinom(4e5, 1, 0.5), 2000))), "greater\\s+effort")
  calm <- utils::capture.output(boxclust(matrix(stats::rbinom(4e5, 1, 0.01), 2000)))
  expect_no_match(paste(calm, collapse = " "), "effort")
})
