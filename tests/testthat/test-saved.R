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
    expect_null(new$ordered)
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

test_that("a summary with a tensor of format 2 replays its recipe", {
  fit <- readRDS(test_path("fixtures", "format-2.rds"))
  at <- as.POSIXct("2024-01-01 09:00:00", "Asia/Tokyo")
  rows <- augment(fit, data.frame(at = at, n = c(11, 19), spent = c(1, 2)))
  expect_equal(rows$.fitted, c(0.75, 0.75))
  expect_equal(rows$.resid, c(0, 0))
  tensor <- summary_parts(fit)$tensor
  expect_identical(tensor$ordered, 1:2)
  expect_s3_class(mode_positions(tensor, 1), "POSIXct")
})

test_that("summaries of format 1 print, plot, predict and refit", {
  withr::local_pdf(NULL)
  for (fit in saved$summaries) {
    expect_identical(fit[[1]], list(who = letters[2:5], what = LETTERS[4:6]))
    expect_output(print(fit), "explain")
    expect_s3_class(plot(fit, "heatmap"), "ggplot")
    expect_equal(sum(residuals(fit)^2, na.rm = TRUE), deviance(fit))
    expect_identical(box_stability(fit, 2, "none")[1], 1)
  }
  expect_lt(as.data.frame(saved$summaries$boxclust)$p_value, 1e-4)
})

test_that("a summary of format 1 is of the fuzzy family, and keeps its figures", {
  for (fit in saved$summaries) {
    old <- attr(fit, "parts")
    expect_identical(old$format, 1L)
    expect_identical(as.list(as.data.frame(fit))[names(old$figures)], old$figures)
    expect_identical(glance(fit)$family, "fuzzy")
    expect_identical(summary_parts(fit)$baseline, old$settings$baseline)
    expect_identical(attr(fit[0], "parts")$format, summary_format)
  }
})

test_that("summaries of format 2 predict what they did when they were saved", {
  for (kept in readRDS(test_path("fixtures", "summary-format-2.rds"))) {
    expect_identical(attr(kept$fit, "parts")$format, 2L)
    expect_equal(fitted(kept$fit), kept$fitted)
    expect_equal(as.data.frame(kept$fit)[names(kept$table)], kept$table)
    expect_output(print(kept$fit[1]), "Model: ")
  }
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
  dropped = function(x) NULL,
  text = function(x) "a",
  emptied = function(x) list(),
  shortened = function(x) x[-1],
  doubled = function(x) c(x, x),
  missing = function(x) NA,
  raised = function(x) if (is.numeric(x)) x + 1000L else rev(x),
  negated = function(x) if (is.numeric(x)) -x else unname(x),
  overwritten = function(x) {
    if (is.list(x)) lapply(x, function(part) replace(part, 1, NA)) else replace(x, 1, x[2])
  },
  recast = function(x) if (is.list(x)) lapply(x, rev) else as.integer(x)
)

# "accepted", "damaged", or else the message of the error. Errors that are not ours fail the test.
verdict <- function(code) {
  tryCatch(
    {
      suppressWarnings(quietly(code))
      "accepted"
    },
    boxclust_error = function(error) {
      message <- conditionMessage(error)
      if (grepl("is damaged|newer version", message)) "damaged" else message
    }
  )
}

# Every damage that changes a field, named as in "dim doubled".
damaged_copies <- function(fields) {
  copies <- list()
  for (field in names(fields)) {
    for (damage in names(damages)) {
      copy <- fields
      copy[field] <- list(suppressWarnings(damages[[damage]](fields[[field]])))
      if (!identical(copy, fields)) copies[[paste(field, damage)]] <- copy
    }
  }
  copies
}

test_that("every method refuses a damaged tensor, unless the damage leaves a sound one", {
  other_cells <- c(
    paste("dimnames", c("raised", "overwritten", "recast")),
    paste("values", c("raised", "overwritten")),
    "absent overwritten",
    "undirected dropped"
  )
  cell_fields <- "^(format|dim|dimnames|values|index|absent|undirected) "
  calls <- list(nclusterbox, boxclust, getf, as.array, as.data.frame, summary)
  for (tensor in c(saved$tensors, list(as_box_tensor(block_matrix(0.5))))) {
    copies <- damaged_copies(tensor)
    verdicts <- lapply(copies, function(copy) {
      unique(vapply(calls, function(call) verdict(call(copy)), ""))
    })
    unrefused <- names(copies)[!vapply(verdicts, identical, NA, "damaged")]
    expect_identical(
      setdiff(grep(cell_fields, unrefused, value = TRUE), other_cells),
      character()
    )
    for (name in unrefused) {
      copy <- copies[[name]]
      expect_match(verdicts[[name]], "^accepted$|^GETF needs 0 or 1|exposure", info = name)
      x <- as.array(copy)
      if (name %in% other_cells) {
        expect_equal(summary(copy)$mean, mean(x, na.rm = TRUE), info = name)
      } else {
        expect_identical(x, as.array(tensor), info = name)
      }
    }
  }
  graph <- saved$tensors$graph
  graph$index[[1]][1] <- 99L
  expect_refusal(nclusterbox(graph), "damaged")
})

test_that("every method refuses a damaged summary, unless the damage spares its model", {
  fit <- saved$summaries$nclusterbox
  spared <- c(
    paste("settings", c("shortened", "doubled", "raised")),
    paste("null_rss", c("raised", "negated", "recast")),
    paste("figures", c("doubled", "raised")),
    paste("candidates", names(damages)),
    "stop text"
  )
  calls <- list(as.data.frame, fitted, augment, box_members, glance, rev, function(x) {
    utils::capture.output(x)
  })
  copies <- damaged_copies(attr(fit, "parts"))
  for (name in names(copies)) {
    copy <- fit
    attr(copy, "parts") <- copies[[name]]
    verdicts <- unique(vapply(calls, function(call) verdict(call(copy)), ""))
    if (name %in% spared && identical(verdicts, "accepted")) {
      expect_identical(fitted(copy), fitted(fit), info = name)
    } else {
      expect_match(verdicts, "^damaged$|^`baseline` must be", info = name)
    }
  }
  fit[[1]]$who <- "j"
  expect_refusal(deviance(fit), "edited")
})

test_that("a damaged model is refused", {
  fit <- readRDS(test_path("fixtures", "summary-format-2.rds"))$poisson$fit
  for (field in c("family", "baseline", "model")) {
    copy <- fit
    attr(copy, "parts")[[field]] <- "a"
    expect_refusal(print(copy), "damaged")
  }
  for (field in c("family", "weights", "interactions", "effects", "unit")) {
    for (damage in damages[c("dropped", "text", "missing")]) {
      copy <- fit
      attr(copy, "parts")$model[[field]] <- damage(NULL)
      expect_refusal(fitted(copy), "damaged")
    }
  }
})
