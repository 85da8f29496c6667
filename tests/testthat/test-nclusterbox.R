test_that("maxima and selections are those of the plain transcription", {
  withr::local_seed(1)
  shapes <- list(c(7, 9), c(12, 4), c(4, 5, 3), c(3, 3, 2, 4), c(2, 3, 2, 2, 2), rep(2, 6))
  for (dim in shapes) {
    expect_reference(random_array(dim))
    expect_reference(random_array(dim, boolean = TRUE))
    expect_reference(random_array(dim, filled = 0.15))
  }
  x <- random_array(rep(2, 8), filled = 0.1)
  expect_reference(x)
})

test_that("sizes around a block of 64, and one long mode, give the reference's result", {
  withr::local_seed(2)
  for (size in 63:65) {
    x <- random_array(c(size, 5), boolean = size == 64)
    expect_reference(x, starts = sample(reference_starts(x), 4))
    expect_reference(t(x), starts = sample(reference_starts(t(x)), 4))
  }
  x <- random_array(c(12481, 24), filled = 0.002)
  x[1:6, 1:4] <- 0.9
  for (y in list(x, t(x))) {
    fit <- nclusterbox(y, starts = Inf, max_boxes = 3)
    expect_figures(fit, y)
    expect_null(reference_step(y - mean(y), positions(fit)[[1]], reference_moves(y, NULL), NULL))
  }
})

test_that("threads, kernels and back ends change nothing", {
  withr::local_seed(3)
  tensors <- list(
    random_array(c(150, 90)),
    random_array(c(30, 40, 20), boolean = TRUE),
    random_array(c(3000, 40, 50), filled = 0.002),
    random_array(c(70, 80), missing = 0.3),
    kronecker(diag(2), matrix(1, 3, 4))
  )
  for (x in lapply(tensors, as_fuzzy_tensor)) {
    fit <- function(threads) seeded(nclusterbox(x, starts = 200, threads = threads))
    serial <- fit(1)
    expect_identical(fit(2), serial)
    expect_identical(withr::with_options(list(boxclust.simd = FALSE), fit(2)), serial)
    expect_identical(withr::with_envvar(c(RCPP_PARALLEL_BACKEND = "tinythread"), fit(2)), serial)
  }
})

test_that("one block is found exactly", {
  fit <- nclusterbox(block_matrix())
  expect_identical(
    as.list(fit),
    list(list(mode1 = c("2", "3", "4", "5"), mode2 = c("4", "5", "6")))
  )
  expect_equal(as.data.frame(fit)$rss, 88 * 0.12^2)
})

test_that("three rows give one box", {
  rows <- data.frame(
    a = c("a", "a", "b"),
    b = c("u", "v", "u"),
    c = c("x", "x", "z"),
    value = c(1, 1, 0.1)
  )
  expect_identical(as.list(nclusterbox(rows)), list(list(a = "a", b = c("u", "v"), c = "x")))
})

test_that("sums past 32 bits and tiny values are climbed alike", {
  withr::local_seed(4)
  x <- matrix(round(stats::runif(2e5, 0, 0.2), 3), 50000)
  x[1:30000, 1:2] <- 1
  expect_identical(positions(nclusterbox(x, starts = 3)), list(list(1:30000, 1:2)))
  y <- random_array(c(9, 8))
  expect_same_boxes(nclusterbox(y / 2^20, starts = Inf), nclusterbox(y, starts = Inf))
})

test_that("the generator is used for ties alone", {
  withr::local_seed(5)
  x <- matrix(stats::runif(100), 10)
  before <- .Random.seed
  nclusterbox(x, starts = 5)
  nclusterbox(x > 0.5, starts = Inf)
  expect_identical(.Random.seed, before)
  picks <- replicate(300, box_keys(box_starts(rbind(c(1, 0.5, 0.5, 0.5), 0), 2))[2])
  expect_true(all(table(picks) > 70) && length(unique(picks)) == 3)
})

test_that("planted boxes are the first ten", {
  for (dim in list(c(1000, 1000), c(100, 100, 100))) {
    planted <- seeded(box_simulate(dim, observations = 2))
    fit <- seeded(nclusterbox(planted$tensor))
    expect_equal(box_quality(head(fit, 10), planted$truth), 1)
    expect_identical(box_elbow(fit), 10L)
  }
})

test_that("wrong arguments are named", {
  x <- block_matrix()
  expect_refusal(nclusterbox(x, starts = 0), "`starts` must be a whole number")
  expect_refusal(nclusterbox(x, max_boxes = 1.5), "`max_boxes`")
  expect_refusal(nclusterbox(x, criterion = "mdl"), "\"bic\", \"aic\" or \"rss\"")
  expect_refusal(nclusterbox(x, baseline = 2), "`baseline`")
  expect_refusal(nclusterbox(x, grow = NA), "`grow` must be TRUE or FALSE")
  expect_refusal(nclusterbox(x, threads = 0), "`threads`")
  expect_refusal(nclusterbox(x, max_box = 3), "Did you mean `max_boxes`")
  expect_refusal(nclusterbox(x, 3), "must be named")
  expect_refusal(nclusterbox(value ~ a + b), "data = ")
  expect_refusal(nclusterbox(), "`x` is missing")
})
