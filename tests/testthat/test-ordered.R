cases <- new.env()
sys.source(system.file("benchmarks", "cases.R", package = "boxclust"), cases)

rows <- data.frame(
  id = c(3, 1, 2),
  grade = ordered(c("low", "high", "high"), c("low", "high")),
  day = as.Date("2024-02-27") + c(0, 1, 5),
  at = as.POSIXct("2024-10-27 00:30:00", "Europe/London") + 3600 * 0:2,
  seconds = c(10, 4000, 20000)
)

test_that("columns with a meaningful order give ordered modes, with their places", {
  tensor <- as_box_tensor(rows, ~ id + grade + day + at + I(seconds %/% 3600) + I(id > 1))
  expect_identical(tensor$ordered, 2:5)
  expect_identical(mode_positions(tensor, "grade"), 1:2)
  expect_identical(mode_positions(tensor, 3), rows$day)
  expect_equal(mode_positions(tensor, "at"), rows$at)
  expect_identical(mode_positions(tensor, 5), c(0, 1, 5))
  expect_output(print(tensor), "Ordered: grade, day")
  expect_identical(as_box_tensor(tensor, transform = sqrt)$ordered, 2:5)
  expect_identical(as_box_tensor(as.data.frame(tensor))$ordered, 2:5)
})

test_that("dates in a file are ordered as those of a data frame", {
  file <- withr::local_tempfile(fileext = ".csv")
  utils::write.csv(rows, file, row.names = FALSE)
  tensor <- read_tensor(file, ~ id + day, ordered = "id")
  expect_identical(tensor$ordered, 1:2)
  expect_identical(mode_positions(tensor, "day"), rows$day)
})

test_that("`ordered` adds modes, or leaves none", {
  expect_identical(as_box_tensor(rows, ~ id + day, ordered = "id")$ordered, 1:2)
  expect_null(as_box_tensor(rows, ~ id + day, ordered = FALSE)$ordered)
  exposed <- as_box_tensor(rows, ~ id + seconds + offset(log(id)))
  expect_identical(as_box_tensor(exposed, ordered = 2)$ordered, 2L)
  expect_null(as_box_tensor(rows, ~ day + I(day + 1), undirected = 1:2)$ordered)
  expect_refusal(as_box_tensor(diag(3), ordered = "day"), "`ordered` must name")
  expect_refusal(as_box_tensor(diag(3), ordered = TRUE), "`ordered` must name")
  expect_refusal(boxclust(diag(3), contiguous = sum), "`contiguous` must name")
  expect_refusal(boxclust(1 - diag(3), undirected = 1:2, contiguous = 1), "undirected")
  months <- data.frame(id = 1:12, month = month.abb)
  expect_refusal(as_box_tensor(months, ~ id + month, ordered = "month"), "calendar order")
  fiscal <- as_box_tensor(months, ~ id + factor(month, month.abb[c(4:12, 1:3)]), ordered = 2)
  expect_identical(fiscal$ordered, 2L)
  expect_refusal(print(replace(fiscal, "ordered", 3L)), "damaged")
})

test_that("members of an ordered mode print as ranges", {
  x <- matrix(0, 4, 12, dimnames = list(who = letters[1:4], month = month.abb))
  x[1:2, c(1, 6:9)] <- 1
  fit <- nclusterbox(x, ordered = "month")
  expect_output(print(fit), "5: Jan, Jun to Sep")
  skip_if_not(l10n_info()[["UTF-8"]])
  local_reproducible_output(unicode = TRUE)
  expect_output(print(fit), "5: Jan, Jun\u2013Sep")
})

test_that("a box's run is the best of all runs for its rows", {
  withr::local_seed(1)
  for (draw in 1:10) {
    x <- matrix(stats::runif(8 * 15), 8)^2
    fit <- boxclust(x, family = "fuzzy", baseline = 0.3, contiguous = 2, alpha = 1, max_boxes = 1)
    box <- lapply(fit[[1]], as.integer)
    gain <- function(from, to) max(sum(x[box[[1]], from:to] - 0.3), 0)^2 / (to - from + 1)
    runs <- which(upper.tri(diag(15), diag = TRUE), arr.ind = TRUE)
    expect_identical(box[[2]], min(box[[2]]):max(box[[2]]))
    expect_equal(gain(min(box[[2]]), max(box[[2]])), max(mapply(gain, runs[, 1], runs[, 2])))
  }
})

test_that("a planted run is found as one run", {
  withr::local_seed(2)
  for (draw in 1:3) {
    case <- cases$run_of_days(c(60, 100), c(12, 20), shift = 1.5)
    fit <- boxclust(case$x, contiguous = "mode2")
    days <- as.integer(fit[[1]]$mode2)
    expect_length(fit, 1)
    expect_identical(days, min(days):max(days))
    expect_lte(max(abs(range(days) - range(case$truth[[1]]$mode2))), 1)
  }
})

test_that("smooth series give boxes only if their order is ignored", {
  withr::local_seed(3)
  noise <- replicate(5, cases$series(c(60, 60), 0.8), simplify = FALSE)
  with_boxes <- function(...) sum(lengths(lapply(noise, boxclust, max_boxes = 2, ...)) > 0)
  expect_gte(with_boxes(), 4)
  expect_identical(with_boxes(ordered = 2), 0L)
  expect_identical(with_boxes(contiguous = 2), 0L)
})

test_that("dates in other spellings are in calendar order, or say that they are ambiguous", {
  days <- as.Date(c("2023-12-30", "2024-01-31", "2024-02-01"))
  read <- function(labels, ...) {
    read_text(c("id\tday", paste0("a\t", rev(labels))), ~ id + day, ...)
  }
  for (labels in list(
    format(days, "%Y/%m/%d"),
    format(days, "%d.%m.%Y"),
    c("12/30/2023", "1/31/2024", "2/1/2024"),
    c("30 Dec 2023", "31 JAN 2024", "1 February 2024"),
    c("Dec 30, 2023", "January 31, 2024", "Feb 1, 2024")
  )) {
    tensor <- expect_silent(read(labels))
    expect_identical(dimnames(tensor)$day, labels)
    expect_identical(tensor$ordered, 2L)
    expect_identical(mode_positions(tensor, "day"), days)
  }
  clocks <- c("31/01/2024 9:30", "31/01/2024 10:00", "01/02/2024")
  expect_identical(dimnames(read(clocks))$day, clocks)
  unclear <- c("05/01/2024", "01/02/2024", "03/02/2024")
  expect_message(tensor <- read(unclear), "day or the month first")
  expect_null(tensor$ordered)
  expect_refusal(quietly(read(unclear, ordered = "day")), "calendar order")
  expect_null(expect_silent(read(c("1-2-3000x", "40.40.2024")))$ordered)
})
