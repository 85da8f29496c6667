# Each fixture was written by the first version of its format. Never write one again.
saved <- readRDS(test_path("fixtures", "format-1.rds"))

test_that("tensors of format 1 open whole", {
  x <- block_matrix()
  expect_identical(unname(as.array(saved$tensors$boolean)), x)
  expect_identical(unname(as.array(saved$tensors$fuzzy))[c(1, 6, 32)], c(NA, 0.125, 0.75))
  expect_identical(dimnames(saved$tensors$fuzzy), list(who = letters[1:10], what = LETTERS[1:10]))
  fit <- nclusterbox(saved$tensors$graph, starts = Inf)
  expect_identical(fit[[1]], list(from = letters[1:3], to = letters[1:3], hour = "0"))
  expect_identical(predict(fit, data.frame(from = "b", to = "a", t = 30)), 1)
})

test_that("every method takes a tensor of format 1, and migration keeps its cells", {
  for (old in saved$tensors) {
    expect_s3_class(old, "fuzzy_tensor", exact = TRUE)
    new <- as_box_tensor(old)
    expect_identical(new$format, tensor_format)
    expect_s3_class(new, c("fuzzy_tensor", "box_tensor"), exact = TRUE)
    for (method in list(dim, dimnames, summary, as.array, as.data.frame, utils::capture.output)) {
      expect_identical(method(old), method(new))
    }
  }
  expect_identical(as.matrix(saved$tensors$fuzzy), as.array(saved$tensors$fuzzy))
  fit <- nclusterbox(saved$tensors$graph, starts = Inf)
  rows <- data.frame(from = "b", to = "a", t = 30)
  expect_null(augment(fit, rows)$.resid)
  expect_identical(augment(fit, cbind(rows, value = 0))$.resid, -1)
})

test_that("a summary of format 2 replays its recipe", {
  fit <- readRDS(test_path("fixtures", "format-2.rds"))
  at <- as.POSIXct("2024-01-01 09:00:00", "Asia/Tokyo")
  rows <- augment(fit, data.frame(at = at, n = c(11, 19), spent = c(1, 2)))
  expect_equal(rows$.fitted, c(0.75, 0.75))
  expect_equal(rows$.resid, c(0, 0))
})

test_that("summaries of format 1 print, plot, predict and refit", {
  withr::local_pdf(NULL)
  for (fit in saved$summaries) {
    expect_identical(fit[[1]], list(who = letters[2:5], what = LETTERS[4:6]))
    expect_output(print(fit), "explain")
    expect_s3_class(plot(fit, "heatmap"), "ggplot")
    expect_equal(sum(residuals(fit)^2, na.rm = TRUE), deviance(fit))
    expect_identical(box_stability(fit, 2)[1], 1)
  }
  expect_lt(as.data.frame(saved$summaries$boxclust)$p_value, 1e-4)
})

test_that("streams of format 1 go on where they stopped", {
  scores <- c("format-1.stream" = 12 / 4, "format-1-window.stream" = 4 / 2)
  for (file in names(scores)) {
    stream <- stream_load(test_path("fixtures", file))
    expect_identical(stream_box(stream)$mass, 10)
    expect_identical(stream_push(stream, list(user = "a", host = "y"), 2, 14), scores[[file]])
  }
})

test_that("a newer format says so", {
  tensor <- saved$tensors$fuzzy
  tensor$format <- 99L
  expect_refusal(print(tensor), "newer version")
  fit <- saved$summaries$getf
  attr(fit, "parts")$format <- 99L
  expect_refusal(print(fit), "newer version")
})

damages <- list(
  function(x) NULL,
  function(x) "a",
  function(x) list(),
  function(x) x[-1],
  function(x) c(x, x),
  function(x) NA,
  function(x) if (is.numeric(x)) x + 1000L else rev(x),
  function(x) if (is.numeric(x)) -x else unname(x),
  function(x) {
    if (is.list(x)) lapply(x, function(part) replace(part, 1, NA)) else replace(x, 1, x[2])
  },
  function(x) if (is.list(x)) lapply(x, rev) else as.integer(x)
)

# Whether the call ends well or in one of our errors.
survives <- function(code) {
  tryCatch(
    is.list(list(suppressWarnings(quietly(code)))),
    boxclust_error = function(error) TRUE,
    error = conditionMessage
  )
}

test_that("a damaged tensor gives an error, never a crash", {
  outcomes <- lapply(c(saved$tensors, list(as_box_tensor(block_matrix(0.5)))), function(tensor) {
    lapply(names(tensor), function(field) {
      lapply(damages, function(damage) {
        tensor[field] <- list(suppressWarnings(damage(tensor[[field]])))
        calls <- list(nclusterbox, boxclust, getf, as.array, as.data.frame, summary)
        lapply(calls, function(call) survives(call(tensor)))
      })
    })
  })
  expect_identical(unique(unlist(outcomes, use.names = FALSE)), TRUE)
  graph <- saved$tensors$graph
  graph$index[[1]][1] <- 99L
  expect_refusal(nclusterbox(graph), "damaged")
})

test_that("a damaged or edited summary gives an error, never a crash", {
  fit <- saved$summaries$nclusterbox
  outcomes <- lapply(names(attr(fit, "parts")), function(field) {
    lapply(damages, function(damage) {
      attr(fit, "parts")[field] <- list(suppressWarnings(damage(attr(fit, "parts")[[field]])))
      calls <- list(as.data.frame, fitted, augment, box_members, glance, rev, function(x) {
        utils::capture.output(x)
      })
      lapply(calls, function(call) survives(call(fit)))
    })
  })
  expect_identical(unique(unlist(outcomes, use.names = FALSE)), TRUE)
  fit[[1]]$who <- "j"
  expect_refusal(deviance(fit), "edited")
})
