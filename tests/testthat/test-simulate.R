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
