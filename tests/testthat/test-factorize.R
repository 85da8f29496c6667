covered_by <- function(fit, dim, boxes = seq_along(fit)) {
  factors <- box_factors(fit)
  Reduce(
    function(covered, box) covered | Reduce(outer, lapply(factors, function(f) f[, box])) > 0,
    boxes,
    array(FALSE, dim)
  )
}

count_wrong <- function(covered, x) {
  c(sum(covered & x == 0, na.rm = TRUE), sum(!covered & x == 1, na.rm = TRUE))
}

random_bits <- function(dim, density = 0.4, unobserved = 0) {
  x <- array(stats::rbinom(prod(dim), 1, density), dim)
  replace(x, stats::runif(length(x)) < unobserved, NA)
}

expect_true_counts <- function(fit, x) {
  table <- as.data.frame(fit)
  wrong <- vapply(
    seq_along(fit),
    function(k) count_wrong(covered_by(fit, dim(x), seq_len(k)), x),
    numeric(2)
  )
  testthat::expect_equal(table$false_ones, wrong[1, ])
  testthat::expect_equal(table$false_zeros, wrong[2, ])
  testthat::expect_equal(table$error, colSums(wrong) / sum(!is.na(x)))
}

# Tries every pair of column sets, and gives each row the best of their four unions.
least_cost_of_two <- function(x, price) {
  sets <- as.matrix(expand.grid(rep(list(0:1), ncol(x))))
  costs <- (x %in% 1 + 0 * row(x)) %*% t(1 - sets) + price * (x %in% 0 + 0 * row(x)) %*% t(sets)
  codes <- seq_len(nrow(sets)) - 1L
  pair_cost <- function(a, b) sum(apply(costs[, c(0, a, b, bitwOr(a, b)) + 1], 1, min))
  min(outer(codes, codes, Vectorize(pair_cost)))
}

test_that("small matrices get the least cost that there is", {
  set.seed(1)
  for (price in c(0.5, 1, 1, 3, Inf)) {
    x <- random_bits(c(9, 5), 0.5, unobserved = 0.1)
    wrong <- count_wrong(covered_by(box_factorize(x, max_boxes = 2, zero_price = price), dim(x)), x)
    price <- min(price, 100)
    expect_equal(sum(wrong * c(price, 1)), least_cost_of_two(x, price))
  }
})

test_that("the counts are true, and never above GETF's, in any order and storage", {
  set.seed(2)
  for (dim in list(c(70, 130), c(1, 9), c(9, 66, 5), c(4, 5, 3, 6), rep(3, 5), rep(2, 14))) {
    for (shares in list(c(0.4, 0), c(0.6, 0.2), c(0.03, 0), c(0.5, 0.95))) {
      x <- random_bits(dim, shares[1], shares[2])
      x[1] <- 1
      fit <- box_factorize(x, max_boxes = 5, effort = 0.02)
      expect_true_counts(fit, x)
      expect_lte(
        sum(count_wrong(covered_by(fit, dim), x)),
        sum(count_wrong(covered_by(getf(x, max_boxes = 5), dim), x))
      )
      strict <- box_factorize(x, max_boxes = 5, zero_price = Inf, effort = 0.02)
      expect_equal(count_wrong(covered_by(strict, dim), x)[1], 0)
    }
  }
})

test_that("planted boxes come back whole, also from a tensor too large to pack", {
  set.seed(3)
  planted <- box_simulate(c(40, 30, 20), boxes = 4, density = 0.3, flip = 0.01)
  fit <- box_factorize(planted$tensor, max_boxes = 4, effort = 0.1)
  expect_equal(box_quality(fit, planted$truth), 1)

  block <- function(from) expand.grid(a = from + 1:6, b = from + 1:5, c = from + 1:4)
  cells <- unique(rbind(block(0), block(3), data.frame(a = 21:2000, b = 21:2000, c = 21:2000)))
  for (price in c(1, Inf)) {
    fit <- box_factorize(~ a + b + c, data = cells, max_boxes = 2, zero_price = price, effort = 0.1)
    expect_equal(as.data.frame(fit)$false_ones, c(0, 0))
    expect_equal(as.data.frame(fit)$false_zeros, c(2094, 1980))
  }
})

test_that("the result depends on the seed, and not on threads or kernels", {
  set.seed(4)
  x <- random_bits(c(150, 70), unobserved = 0.05)
  run <- function(seed, threads, simd) {
    old <- options(boxclust.simd = simd)
    on.exit(options(old))
    set.seed(seed)
    as.list(box_factorize(x, max_boxes = 8, zero_price = 1.1, effort = 0.1, threads = threads))
  }
  expect_identical(run(1, 2, TRUE), run(1, 1, TRUE))
  expect_identical(run(1, 2, FALSE), run(1, 1, TRUE))
  expect_false(identical(run(2, 1, TRUE), run(1, 1, TRUE)))
})

test_that("a factorization prints, subsets, refits and saves as a summary", {
  set.seed(5)
  x <- random_bits(c(20, 15), unobserved = 0.1)
  fit <- box_factorize(x, max_boxes = 4)
  wrong <- sum(count_wrong(covered_by(fit, dim(x)), x))
  expect_output(print(fit), paste("4 boxes leave", wrong, "wrong cells.*false 1s +false 0s"))
  expect_output(print(summary(fit)), "false_ones +false_zeros")
  expect_true_counts(fit[c(4, 2)], x)
  expect_identical(as.data.frame(unserialize(serialize(fit, NULL))), as.data.frame(fit))

  exact <- box_factorize(diag(2) %x% matrix(1, 3, 4), max_boxes = 2)
  expect_output(print(exact), "the fit is exact")
  expect_equal(box_stability(exact, 2, "none"), c(1, 1))
  expect_length(box_factorize(x, max_boxes = 0), 0)
  expect_length(box_factorize(matrix(0, 3, 3)), 0)
})

test_that("what cannot be factorized is refused", {
  refused <- function(text, ...) expect_error(box_factorize(...), text, class = "boxclust_error")
  refused("needs 0 or 1", diag(3) / 2)
  refused("`zero_price`", diag(3), zero_price = 0)
  refused("`zero_price`", diag(3), zero_price = NA)
  refused("`max_boxes`", diag(3), max_boxes = 1001)
  refused("`effort`", diag(3), effort = 0)
  refused("does not take undirected", as_fuzzy_tensor(1 - diag(3), undirected = 1:2))
})
