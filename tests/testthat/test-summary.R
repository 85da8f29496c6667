fit <- seeded(nclusterbox(nyc_routes))

test_that("a summary is a list of boxes", {
  expect_identical(lapply(fit, identity)[[2]], fit[[2]])
  expect_named(fit[[1]], c("carrier", "origin", "dest", "month"))
  expect_length(head(fit, 3), 3)
  expect_identical(c(fit[1], fit[2:3]), as.list(fit)[1:3])
  expect_refusal(fit[99], "picked by position")
  expect_refusal(fit["a"], "picked by position")
})

test_that("a subset has its own RSS", {
  x <- seeded(random_array(c(9, 8, 4)))
  whole <- nclusterbox(x, starts = Inf, baseline = "slices")
  for (i in list(3:2, -1, c(TRUE, FALSE), 0)) {
    expect_identical(as.list(whole[i]), as.list(whole)[i])
    expect_figures(whole[i], x, "slices")
  }
})

test_that("the table has a row a box", {
  table <- as.data.frame(fit)
  expect_named(
    table,
    c(
      "box",
      "size_carrier",
      "size_origin",
      "size_dest",
      "size_month",
      "area",
      "density",
      "expected",
      "excess",
      "effect",
      "gain",
      "rss",
      "explained"
    )
  )
  expect_equal(table$expected, rep(summary(fit)$data$mean, length(fit)))
  expect_identical(table$effect, table$excess)
  expect_equal(as.data.frame(box_fit(block_matrix(), list(2:5, 4:6)))$effect, 1 / 0.12)
  expect_identical(tidy(box_fit(block_matrix(), list(2:5, 4:6), baseline = 0))$effect, NA_real_)
  expect_equal(table$gain[1], table$area[1] * table$excess[1]^2)
  expect_equal(table$explained, cumsum(table$gain) / summary(fit)$null_rss)
})

test_that("printing fits one screen", {
  many <- seeded(nclusterbox(random_array(c(12, 12, 12)), starts = Inf))
  for (lines in list(capture.output(fit), capture.output(many), capture.output(summary(many)))) {
    expect_lte(length(lines), 24)
    expect_lte(max(nchar(lines)), 80)
  }
  expect_identical(
    capture.output(nclusterbox(block_matrix())),
    c(
      "NclusterBox summary: 1 box explains 88.0% of the RSS",
      "Data: 10 mode1 x 10 mode2; baseline: the mean",
      "",
      "box  density  explained  mode1          mode2",
      "  1    1.000      88.0%  4: 2, 3, 4, 5  3: 4, 5, 6",
      "",
      "Stopped because no candidate box was left."
    )
  )
  expect_output(print(nclusterbox(nyc_routes, starts = Inf, max_boxes = 2)), "max_boxes = 2")
})

test_that("the elbow is the bend, or the last box if there is none", {
  elbow_of <- function(sizes) {
    x <- diag(length(sizes))[rep(seq_along(sizes), sizes), ]
    box_elbow(nclusterbox(x, starts = Inf, baseline = 0))
  }
  expect_identical(elbow_of(c(300, 280, 260, 9, 8, 2)), 3L)
  expect_identical(elbow_of(c(10, 9, 8, 7, 6)), 5L)
  expect_identical(box_elbow(fit[0]), 0L)
})

test_that("a smooth curve is said to have no elbow", {
  fit_of <- function(sizes) {
    x <- diag(length(sizes))[rep(seq_along(sizes), sizes), ]
    nclusterbox(x, starts = Inf, baseline = 0)
  }
  bent <- fit_of(c(100, 95, 90, 10, 9))
  for (sizes in list(10:6, 200 * 0.7^(0:9), 256 / 2^(0:6), 300 / 1:12, 400 / (1:8)^2)) {
    smooth <- fit_of(round(sizes))
    expect_output(print(smooth), "no elbow")
    expect_output(print(summary(smooth)), "no\\s+elbow")
    expect_identical(c(summary(smooth)$elbow, glance(smooth)$elbow), rep(NA_integer_, 2))
    expect_identical(head(smooth, box_elbow(smooth)), smooth)
    expect_match(ggplot2::autoplot(smooth)$labels$subtitle, "no elbow")
  }
  both <- ggplot2::autoplot(smooth, "elbow", bent)
  expect_identical(both$data$boxes[both$data$elbow], 3L)
  expect_match(both$labels$subtitle, "no elbow")
  expect_output(print(bent), "elbow is at box 3")
  expect_identical(glance(bent)$elbow, 3L)
})

test_that("members come with their own means", {
  withr::local_seed(1)
  for (tie in list(NULL, 1:2)) {
    x <- random_array(c(6, 6, 4), filled = 0.3, missing = 0.2, tie = tie)
    boxes <- replicate(2, random_box(dim(x), tie), simplify = FALSE)
    members <- box_members(box_fit(x, boxes, undirected = tie))
    means <- lapply(boxes, function(box) {
      lapply(1:3, function(mode) apply(box_cells(x, box), mode, mean, na.rm = TRUE))
    })
    expect_identical(members$element, as.character(unlist(boxes)))
    expect_equal(members$mean, unlist(means))
    expect_identical(box_members(boxes), members[1:3])
  }
})
