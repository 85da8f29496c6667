test_that("fitted values and residuals are the reference's", {
  withr::local_seed(1)
  for (draw in 1:24) {
    case <- random_case(draw, c(6, 6, 4), 1:2, 0.1, c(1, 0.1), c(0, 0.1, 0.8))
    x <- case$x
    tie <- case$tie
    baseline <- case$baseline
    boxes <- replicate(if (draw == 1) 70 else 3, random_box(dim(x), tie), simplify = FALSE)
    fit <- box_fit(x, boxes, baseline = baseline, undirected = tie)
    expected <- reference_baseline(x, baseline)
    expected <- expected + reference_levels(x - expected, boxes)
    if (!is.null(tie)) {
      expected[slice.index(x, 1) == slice.index(x, 2)] <- NA
    }
    expect_equal(unname(fitted(fit)), expected)
    expect_equal(unname(residuals(fit)), x - expected)
    rows <- expand.grid(mode1 = 1:6, mode2 = 1:6, mode3 = 1:4)
    shuffle <- order(sin(seq_len(nrow(rows))))
    expect_equal(predict(fit, rows[shuffle, 3:1]), expected[shuffle])
    expect_equal(deviance(fit), reference_rss(x, boxes, baseline, tie))
    expect_equal(nobs(fit), sum(!is.na(x)) / (1 + !is.null(tie)))
  }
})

test_that("new rows are matched by label, not by position or factor code", {
  x <- matrix(1:6 / 8, 3, dimnames = list(a = c("3", "1", "2"), b = c("v", "u")))
  cells <- expand.grid(dimnames(x), stringsAsFactors = FALSE)
  fit <- box_fit(x, unname(Map(list, a = cells$a, b = cells$b)), baseline = 0)
  rows <- data.frame(b = factor(c("u", "v", "u")), a = c(1, 2, 3))
  expect_equal(predict(fit, rows), c(5, 3, 4) / 8)
  expect_identical(augment(fit, rows)$.box, c(5L, 3L, 4L))
})

test_that("a cell in several boxes goes to the densest, whatever their order", {
  x <- block_matrix(0.5)
  x[2:3, 4:5] <- 1
  boxes <- list(list(2:5, 4:6), list(2:3, 4:5))
  rows <- data.frame(mode1 = c(2, 5, 9), mode2 = 4)
  for (order in list(1:2, 2:1)) {
    found <- augment(box_fit(x, boxes[order]), rows)
    expect_equal(found$.fitted, c(1, 8 / 12, 0.08))
    expect_identical(found$.box, c(rev(order), NA))
  }
})

test_that("computed terms are computed for new rows", {
  log <- expand.grid(at = as.POSIXct("2024-01-01", "UTC") + 3600 * 0:1, n = c(10, 11, 25))
  fit <- box_fit(
    ~ at + I(tens = n %/% 10),
    data = log[-6, ],
    aggregate = "max",
    list(at = "2024-01-01 00:00:00", tens = 1:2)
  )
  expect_identical(predict(fit, log), rep(c(1, 0.75), 3))
  expect_identical(predict(fit, data.frame(at = log$at[2], tens = c(2, NA))), c(0.75, NA))
  expect_message(
    expect_identical(predict(fit, data.frame(at = log$at[1], n = 99)), 0.75),
    "does not have \"9\""
  )
  expect_refusal(predict(fit, data.frame(tens = 1)), "no column `at`")
})

test_that("a tiny excess is still fitted", {
  x <- block_matrix(1e-14)
  expect_equal(unname(fitted(box_fit(x, list(list(2:5, 4:6)), baseline = 0))) * 1e14, x * 1e14)
})

test_that("the tidiers describe the fit", {
  fit <- nclusterbox(block_matrix())
  expect_identical(tidy(fit), as.data.frame(fit))
  expect_equal(
    glance(fit)[c("boxes", "explained", "nobs")],
    data.frame(boxes = 1, explained = 0.88, nobs = 100)
  )
  expect_equal(
    lapply(augment(fit), function(column) as.numeric(as.character(column))),
    c(
      expand.grid(mode1 = 2:5, mode2 = 4:6),
      lapply(c(value = 1, .fitted = 1, .resid = 0, .box = 1), rep, 12)
    )
  )
  rows <- data.frame(mode1 = 1:2, mode2 = 4, value = 0)
  expect_equal(
    augment(fit, rows),
    cbind(rows, .fitted = c(0.12, 1), .resid = c(-0.12, -1), .box = c(NA, 1))
  )
})

test_that("an array too large is refused before it is made", {
  fit <- nclusterbox(data.frame(
    a = factor(1, 1:15000),
    b = factor(2, 1:15000),
    c = factor(1, 1:10000)
  ))
  expect_refusal(fitted(fit), "18 TB")
  expect_refusal(residuals(fit), "18 TB")
  expect_equal(augment(fit)$.fitted, 1)
})
