test_that("beta noise has the paper's moments", {
  planted <- seeded(box_simulate(
    c(row = 200, column = 200),
    boxes = 1,
    size = 100,
    observations = 2
  ))
  x <- as.array(planted$tensor)
  inside <- box_cells(x, planted$truth[[1]])
  expect_identical(lengths(planted$truth[[1]]), c(row = 100L, column = 100L))
  expect_equal(mean(inside), 3 / 4, tolerance = 0.01)
  expect_equal(mean(inside < 0.5), 1 / 8, tolerance = 0.1)
  expect_equal((sum(x) - sum(inside)) / 30000, 1 / 4, tolerance = 0.01)
})

test_that("Bernoulli factors reach their density, and cells flip at their rate", {
  planted <- seeded(box_simulate(c(500, 500), boxes = 5, density = 0.3, flip = 0.01))
  clean <- array(0, c(500, 500))
  for (box in positions(planted$truth)) {
    clean[box[[1]], box[[2]]] <- 1
  }
  expect_equal(mean(clean), 0.3, tolerance = 0.1)
  expect_equal(mean(as.array(planted$tensor) != clean) * 100, 1, tolerance = 0.1)
})

test_that("infinitely many observations leave no noise", {
  planted <- seeded(box_simulate(c(9, 8, 7), boxes = 1, size = 2:4, observations = Inf))
  expect_identical(sum(as.array(planted$tensor)), 24)
})

test_that("impossible settings are refused", {
  expect_refusal(box_simulate(10), "at least two modes")
  expect_refusal(box_simulate(c(5, 5), size = 6), "`size`")
  expect_refusal(box_simulate(c(5, 5), observations = 1, flip = 0.1), "Give one")
  expect_refusal(box_simulate(c(1e5, 1e5)), "80 GB")
})

test_that("each family has its mean, its variance and its effect", {
  cells <- function(family, ...) {
    planted <- seeded(box_simulate(c(200, 200), 1, 100, family = family, spread = 0, ...))
    x <- as.array(planted$tensor)
    box <- positions(planted$truth)[[1]]
    outside <- c(x[-box[[1]], ])
    c(mean(outside), stats::var(outside), mean(x[box[[1]], box[[2]]]))
  }
  expect_equal(cells("poisson"), c(5, 5, 15), tolerance = 0.02)
  expect_equal(cells("negbin", theta = 2, effect = 4), c(5, 17.5, 20), tolerance = 0.03)
  expect_equal(cells("binomial", mean = 0.2, effect = 4), c(0.2, 0.16, 0.5), tolerance = 0.03)
  expect_equal(cells("gaussian", mean = 2), c(2, 1, 3.5), tolerance = 0.02)
})

test_that("margins are as uneven as asked", {
  counts <- as.array(seeded(box_simulate(c(400, 50), 0, family = "poisson", mean = 50))$tensor)
  expect_equal(c(mean(counts), stats::sd(log(rowMeans(counts)))), c(50, 1), tolerance = 0.01)
  values <- as.array(seeded(box_simulate(c(400, 50), 0, family = "gaussian", spread = 2))$tensor)
  expect_equal(stats::sd(rowMeans(values)), 2, tolerance = 0.1)
})

test_that("an argument of another family is refused", {
  expect_refusal(box_simulate(c(5, 5), family = "poisson", flip = 0.1), "`flip` has no meaning")
  expect_refusal(box_simulate(c(5, 5), effect = 2), "`effect` has no meaning")
  expect_refusal(box_simulate(c(5, 5), family = "negbin", theta = 0), "`theta`")
})
