test_that("the worked example holds, step by step", {
  stream <- dense_stream(c("row", "column"))
  events <- data.frame(
    row = strsplit("abbaaaab", "")[[1]],
    column = strsplit("xyxyxyxy", "")[[1]],
    weight = c(4, 1, 3, 2, 1, -2, -1, -1)
  )
  steps <- lapply(1:8, function(i) {
    score <- stream_push(stream, events[i, ], "weight")
    order <- stream_order(stream)
    list(
      score,
      paste0(order$labels, order$sums, collapse = " "),
      paste(unlist(stream_box(stream)$members), collapse = "")
    )
  })
  expect_identical(sapply(steps, `[[`, 1), c(2, 2, 7 / 3, 10 / 4, 11 / 4, 8 / 3, 7 / 3, 7 / 3))
  expect_identical(
    sapply(steps, `[[`, 2),
    c(
      "a4 x0",
      "b1 y0 a4 x0",
      "y1 b3 a4 x0",
      "y3 b3 a4 x0",
      "y3 b3 a5 x0",
      "y1 b3 a5 x0",
      "y1 b3 a4 x0",
      "b3 a4 x0"
    )
  )
  expect_identical(
    sapply(steps, `[[`, 3),
    c("ax", "ax", "abx", "abxy", "abxy", "abx", "abx", "abx")
  )
  alert <- dense_stream(c("row", "column"), window = 10)
  scores <- stream_push(
    alert,
    list(row = c("a", "b", "c"), column = c("x", "y", "z")),
    c(8, 1, 1),
    c(0, 10, 11)
  )
  expect_identical(scores, c(4, 4, 0.5))
})

test_that("every invariant holds after every increment and decrement", {
  withr::local_seed(1)
  for (draw in 1:9) {
    modes <- 2 + draw %% 3
    events <- random_events(24, modes, 10 %/% modes, if (draw > 6) c(0.1, 0.2, 0.7) else 1:4)
    undone <- transform(events, weight = -weight)
    events <- rbind(events, undone)[order(c(1:24, 1:24 + stats::runif(24, 0.1, 25))), ]
    stream <- dense_stream(letters[seq_len(modes)])
    broken <- lapply(seq_len(nrow(events)), function(i) {
      before <- stream_box(stream)
      stream_push(stream, events[i, ], "weight")
      after <- stream_box(stream)
      inside <- all(unlist(events[i, seq_len(modes)]) %in% unlist(before$members))
      searched <- if (events$weight[i] < 0) inside else !identical(after$members, before$members)
      c(
        broken_invariants(stream, cell_totals(events[1:i, ])),
        if (events$weight[i] > 0 && after$score < before$score) "an increment lowered the score",
        if (events$weight[i] < 0 && !inside && !identical(after, before)) {
          "a decrement outside changed the box"
        },
        if (searched && any(suffix_scores(stream_order(stream)) > after$score + 1e-9)) {
          "a denser suffix was missed"
        }
      )
    })
    expect_null(unlist(broken))
  }
})

test_that("a window holds its events, through many chunks", {
  withr::local_seed(2)
  for (modes in 2:3) {
    events <- random_events(1500, modes, 45, if (modes == 2) 1 else 1:9)
    time <- sort(sample(600, 1500, TRUE))
    stream <- dense_stream(letters[seq_len(modes)], window = 80)
    for (end in seq(250, 1500, 250)) {
      rows <- (end - 249):end
      stream_push(stream, events[rows, ], "weight", time[rows])
      held <- seq_along(time) <= end & time >= time[end] - 80
      expect_null(broken_invariants(stream, cell_totals(events[held, ]), exhaustive = FALSE))
    }
  }
})

test_that("after a decrement inside the box, it is the densest suffix of a long ordering", {
  withr::local_seed(3)
  events <- random_events(3000, 2, 400, c(1, 2.5))
  stream <- dense_stream(c("a", "b"))
  stream_push(stream, events, "weight")
  gaps <- vapply(
    1:2900,
    function(i) {
      inside <- all(unlist(events[i, 1:2]) %in% unlist(stream_box(stream)$members))
      score <- stream_push(stream, events[i, ], -events$weight[i])
      if (inside) score - max(suffix_scores(stream_order(stream))) else NA
    },
    0
  )
  expect_gt(sum(!is.na(gaps)), 100)
  expect_lt(max(abs(gaps), na.rm = TRUE), 1e-12)
})

test_that("batches, and saving and resuming, change nothing", {
  withr::local_seed(4)
  file <- withr::local_tempfile()
  events <- random_events(4000, 3, 150, c(0.1, 1, 2.7))
  for (window in c(Inf, 300)) {
    whole <- dense_stream(c("a", "b", "c"), window)
    expected <- stream_push(whole, events, "weight", seq_len(4000))
    stream <- dense_stream(c("a", "b", "c"), window)
    scores <- lapply(split(seq_len(4000), cumsum(stats::runif(4000) < 0.01)), function(rows) {
      stream_save(stream, file)
      stream <<- stream_load(file)
      stream_push(stream, events[rows, ], "weight", rows)
    })
    expect_identical(unlist(scores, use.names = FALSE), expected)
    expect_identical(stream_box(stream), stream_box(whole))
  }
})

test_that("a bad batch names its row and changes nothing", {
  stream <- dense_stream(c("a", "b"))
  events <- data.frame(a = c("x", "new", "x"), b = "u")
  stream_push(stream, events[1, ], 2, 5)
  state <- function() list(stream_order(stream), stream_box(stream), capture.output(stream))
  before <- state()
  expect_refusal(stream_push(stream, events, c(1, 1, -4)), "Row 3 .*below zero")
  expect_refusal(stream_push(stream, events, c(1, NA, 1)), "Row 2 .*NA")
  expect_refusal(stream_push(stream, events, time = c(6, 7, 6)), "Row 3 .*back in time")
  expect_refusal(stream_push(stream, events, time = 4), "Row 1 .*back in time")
  expect_refusal(stream_push(stream, events, time = Sys.Date()), "one kind of time")
  expect_refusal(stream_push(stream, events, c(1, 1e300, 1)), "Row 2 .*limit")
  expect_refusal(stream_push(stream, replace(events, "b", list(c("u", NA, "u")))), "row 2")
  expect_refusal(stream_push(stream, events, time = mean), "`time` must be a vector")
  expect_refusal(stream_push(stream, events, mean), "`weight` must be a vector")
  expect_refusal(stream_push(stream, events["a"]), "no column `b`")
  expect_identical(state(), before)
  expect_refusal(stream_push(dense_stream(c("a", "b"), 5), events), "`time`")
  expect_refusal(stream_push(dense_stream(c("a", "b"), 5), events, -1, 1), "Row 1 .*negative")
})

test_that("huge and fractional weights leave no trace", {
  stream <- dense_stream(c("a", "b"))
  scores <- stream_push(
    stream,
    data.frame(a = rep("x", 7), b = "u"),
    c(0.3, -0.1, -0.2, 1e15, 0.25, -1e15, -0.25)
  )
  expect_identical(scores[c(3, 6, 7)], c(0, 0.125, 0))
  expect_output(print(stream), "7 events taken, 0 cells held")
})

test_that("labels that left the window are forgotten", {
  stream <- dense_stream(c("a", "b"), window = 10)
  stream_push(stream, list(a = 1:5000, b = 1:5000), time = 1:5000)
  expect_identical(stream_order(stream)$known, 22)
})

test_that("a stream that lost its state, or a damaged file, says what to do", {
  stream <- dense_stream(c("a", "b"))
  stream_push(stream, list(a = "x", b = "u"))
  expect_refusal(stream_box(unserialize(serialize(stream, NULL))), "stream_load")
  expect_refusal(stream_box(structure(list(pointer = 1), class = "dense_stream")), "damaged")
  file <- stream_save(stream, withr::local_tempfile())
  bytes <- readBin(file, raw(), 1000)
  load <- function(bytes) {
    writeBin(bytes, file)
    stream_load(file)
  }
  expect_refusal(load(bytes[-60]), "damaged")
  expect_refusal(load(replace(bytes, 17, as.raw(99))), "newer version")
  expect_refusal(load(charToRaw("hello")), "not a saved stream")
})

test_that("spans of time are converted, whatever their units", {
  event <- data.frame(a = "x", b = "u")
  masses <- function(window, times) {
    stream <- dense_stream(c("a", "b"), window)
    vapply(
      times,
      function(time) {
        stream_push(stream, event, time = time)
        stream <<- stream_load(stream_save(stream, withr::local_tempfile()))
        stream_box(stream)$mass
      },
      0
    )
  }
  spans <- Map(as.difftime, c(1, 120, 121), units = c("hours", "mins", "mins"))
  expect_identical(masses(1, spans), c(1, 2, 2))
  expect_identical(masses(as.difftime(60, units = "mins"), spans), c(1, 2, 2))
  refused <- dense_stream(c("a", "b"), 1)
  expect_refusal(stream_push(refused, event, -1, spans[[1]]), "negative")
  expect_output(print(refused), "window of 1:")

  withr::local_envvar(TZ = "UTC")
  skip_if_not_installed("lubridate")
  instants <- as.list(as.POSIXct("2024-01-01", "UTC") + c(0, 3600, 3601))
  expect_identical(masses(lubridate::hours(1), instants), c(1, 2, 2))
  dates <- as.list(as.Date("2024-01-01") + c(0, 2, 3))
  expect_identical(masses(lubridate::ddays(2), dates), c(1, 2, 2))
  periods <- list(lubridate::hours(1), lubridate::dminutes(120), lubridate::minutes(121))
  expect_identical(masses(lubridate::hours(1), periods), c(1, 2, 2))
  expect_refusal(dense_stream(c("a", "b"), lubridate::years(1)), "no fixed length")
})

test_that("only the weight that a window holds counts towards the limit", {
  events <- data.frame(a = "x", b = "u", at = 1:20)
  stream <- dense_stream(c("a", "b"), 1)
  stream_push(stream, events[1:10, ], 4e17, "at")
  for (row in 11:20) {
    stream_push(stream, events[row, ], 4e17, "at")
  }
  expect_identical(stream_box(stream)$mass, 8e17)
  expect_refusal(stream_push(stream, events[1:2, ], 4e17, 21), "Row 2 .*limit")
  expect_identical(max(dense_alert(events, I(0 * at + 4e17) ~ a + b, "at", 1)$scores$score), 4e17)
})
