test_that("two boxes against three give the figures worked by hand", {
  two <- list(list(a = 1:2, b = 1:2), list(a = 3, b = 3:4))
  three <- list(list(a = 1:2, b = 1:3), list(b = 4, a = 3:4), list(a = 9, b = 9))
  expected <- rbind(c(4 / 6, 0, 0), c(0, 1 / 3, 0))
  expect_equal(box_jaccard(two, three), expected)
  expect_equal(box_jaccard(three, two), t(expected))
  expect_equal(box_quality(two, three), 5 / 10)
  expect_equal(box_quality(three, two), 5 / 10)
  expect_equal(box_recovery(two, list(three, two)), c(5 / 6, 2 / 3))
})

test_that("an empty list compares", {
  one <- list(list(a = 1, b = 1))
  expect_identical(dim(box_jaccard(list(), one)), 0:1)
  expect_identical(
    c(box_quality(list(), one), box_quality(one, list()), box_quality(list(), list())),
    c(0, 0, 1)
  )
  expect_identical(box_recovery(one, list(list(), one)), 0.5)
})

test_that("quality is equation 7 on sets of cells", {
  withr::local_seed(1)
  ids <- array(1:120, 4:6)
  cells <- function(boxes) lapply(boxes, function(box) as.vector(box_cells(ids, box)))
  for (draw in 1:20) {
    found <- replicate(4, random_box(4:6), simplify = FALSE)
    truth <- replicate(3, random_box(4:6), simplify = FALSE)
    hits <- lapply(cells(truth), function(p) {
      indices <- vapply(cells(found), function(x) length(intersect(p, x)) / length(union(p, x)), 0)
      intersect(p, cells(found)[[which.max(indices)]])
    })
    expect_equal(
      box_quality(found, truth),
      length(unique(unlist(hits))) / length(unique(unlist(cells(c(found, truth)))))
    )
  }
})

test_that("communities are compared by their edges", {
  fit <- box_fit(1 - diag(4), list(list(1:3, 1:3), list(2:4, 2:4)), undirected = 1:2)
  expect_equal(box_jaccard(fit)[1, 2], 1 / 5)
  expect_equal(box_quality(fit[1], fit[2]), 1 / 5)
})

test_that("boxes of other modes are refused", {
  expect_refusal(box_jaccard(list(list(a = 1, b = 1)), list(list(a = 1, c = 1))), "Box 1 of `b`")
})

test_that("the boxes of an undirected summary stay undirected in a list", {
  boxes <- list(list(1:4, 1:4), list(3:6, 3:6))
  x <- seeded(random_array(c(7, 7), tie = 1:2))
  fit <- box_fit(x, boxes, undirected = 1:2)
  lists <- list(
    c(fit),
    as.list(fit),
    as.list(fit)[1:2],
    c(fit[1], fit[2]),
    c(as.list(fit)[1], list(fit[[2]])),
    unique(c(fit, fit))
  )
  for (listed in lists) {
    expect_equal(box_jaccard(listed), matrix(c(1, 1 / 11, 1 / 11, 1), 2))
    expect_identical(box_fit(x, listed, undirected = 1:2), fit)
  }
  expect_identical(lapply(fit, identity), list(fit[[1]], fit[[2]]))
})
