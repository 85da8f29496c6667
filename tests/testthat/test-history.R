reference_surprise <- function(held, past, exposure) {
  if (exposure == 0 || held <= exposure * past) {
    return(0)
  }
  counts <- c(held, past)
  expected <- sum(counts) * c(exposure, 1) / (1 + exposure)
  2 * sum((counts * log(counts / expected))[counts > 0])
}

# Each event's score from all the events before it, and the cells of the last window. The stream
# must be too short for its past to be halved.
reference_history <- function(events, time, window) {
  labels <- as.matrix(events[names(events) != "weight"])
  keys <- cbind(labels, apply(labels, 1, paste, collapse = " "))
  ages <- cumsum(c(0, pmin(diff(time), window))) / window
  scores <- ordinary <- numeric(nrow(events))
  for (row in seq_along(time)) {
    gone <- time + window < time[row]
    held <- events$weight * (!gone & seq_along(time) <= row)
    past <- ordinary * gone
    exposure <- if (sum(past) == 0) 0 else sum(held) / sum(past)
    if (exposure > 0 && ages[row] > 1) exposure <- max(exposure, 1 / (ages[row] - 1))
    counted <- held + (events$weight * gone - past) / 1000
    scores[row] <- sum(apply(keys, 2, function(key) {
      own <- c(sum(counted[key == key[row]]), sum(past[key == key[row]]))
      reference_surprise(own[1], own[2], exposure) * sqrt(own[1] / sum(own))
    }))
    surprise <- function(same) reference_surprise(sum(held[same]), sum(past[same]), exposure)
    surprises <- sum(apply(keys, 2, function(key) surprise(key == key[row])))
    limit <- 100 * mean(events$weight[seq_len(row)])
    ordinary[row] <- events$weight[row] * min(1, limit / surprises)^2
  }
  cell <- keys[, ncol(keys)]
  cells <- events[!duplicated(cell), ]
  cells$weight <- vapply(unique(cell), function(key) surprise(cell == key), 0)
  list(scores = scores, cells = cells, held = held, expected = exposure * past)
}

steady_events <- function(count, labels, until = 1000) {
  data.frame(
    time = stats::runif(count, 0, until),
    a = sample(labels, count, TRUE),
    b = sample(labels, count, TRUE)
  )
}

history_alerts <- function(events, window = 10, ...) {
  dense_alert(events, ~ a + b, "time", window, baseline = "history", ...)
}

test_that("scores and boxes against history are the reference's", {
  withr::local_seed(1)
  for (draw in 1:12) {
    modes <- 2 + draw %% 2
    bursts <- random_events(60, modes, 1 + draw %% 3)
    events <- rbind(random_events(120, modes, 4), bursts)
    time <- c(sort(sample(150, 120, TRUE)), rep(c(151, 160), c(45, 15)))
    window <- 1 + draw %% 4
    stream <- dense_stream(letters[seq_len(modes)], window, "history")
    reference <- reference_history(events, time, window)
    expect_equal(stream_push(stream, events, "weight", time), reference$scores)
    box <- stream_box(stream)
    members <- unlist(box$members)
    inside <- apply(cell_labels(events), 1, function(cell) all(cell %in% members))
    expect_equal(box$mass, sum(reference$held[inside]))
    expect_equal(box$expected, sum(reference$expected[inside]))
    expect_equal(box$score, mean(slice_sums(reference$cells, members)) / modes)
    expect_gte(box$score * modes, best_score(reference$cells))
  }
})

test_that("a burst beneath a denser steady block is the first alert, in any unit of weight", {
  withr::local_seed(2)
  burst <- expand.grid(time = c(600, 604), a = 101:108, b = 201:208)
  events <- rbind(steady_events(20000, 1:5), steady_events(3000, 6:100), burst)
  found <- history_alerts(events, top = 3)
  expect_identical(found$boxes[[1]]$members, lapply(list(a = 101:108, b = 201:208), as.character))
  expect_identical(
    as.list(tidy(found)[1, c("box", "start", "end", "mass", "expected", "size")]),
    list(box = 1L, start = 600, end = 604, mass = 128, expected = 0, size = 16L)
  )
  expect_identical(found$scores$time, events$time[found$scores$row])
  expect_gt(found$scores$row[which.max(found$scores$event_score)], 23000)
  expect_identical(glance(found)$max_score, found$alerts$score[1])
  expect_identical(sum(box_members(found)$box == 1), 16L)
  expect_output(print(found), "against their history.*expected")
  scaled <- dense_alert(cbind(events, w = 1024), w ~ a + b, "time", 10, baseline = "history")
  expect_equal(scaled$scores$event_score, 1024 * found$scores$event_score)
})

test_that("a long attack stays unusual, and is one alert", {
  withr::local_seed(3)
  attack <- expand.grid(time = 500:999, a = 101:104, b = 101:104)
  found <- history_alerts(rbind(steady_events(10000, 1:20), attack))
  first <- found$alerts[1, ]
  expect_identical(c(first$start, first$end, first$mass), c(500, 999, 8000))
  attacks <- found$scores$row > 10000
  late <- found$scores$event_score[attacks & found$scores$time > 990]
  expect_gt(min(late), max(found$scores$event_score[!attacks]))
})

test_that("a burst in the school's contacts outranks its break times", {
  withr::local_seed(4)
  contacts <- stats::setNames(read_shared("data", "school_contacts.tsv.gz"), c("time", "a", "b"))
  people <- sample(unique(contacts$a), 16)
  truth <- list(a = people[1:8], b = people[9:16])
  burst <- expand.grid(c(list(time = 50000 + 20 * 1:5), truth), stringsAsFactors = FALSE)
  found <- history_alerts(rbind(contacts, burst), 300)
  expect_same_boxes(list(found$boxes[[1]]$members), list(truth))
})

test_that("old cells and labels are forgotten", {
  stream <- dense_stream(c("a", "b"), 1, "history")
  sizes <- vapply(0:9, FUN.VALUE = 0, function(round) {
    time <- 8192 * round + 1:8192
    stream_push(stream, data.frame(a = time, b = time), time = time)
    length(cpp_stream_save(stream$pointer))
  })
  expect_lt(max(sizes), 1.5 * sizes[1])
})

test_that("batches and saving change no score", {
  withr::local_seed(5)
  file <- withr::local_tempfile()
  events <- steady_events(4000, 1:40)
  events <- events[order(events$time), ]
  events$w <- stats::runif(4000)
  for (baseline in c("history", "none")) {
    for (undirected in list(NULL, 1:2)) {
      whole <- dense_stream(c("a", "b"), 0.15, baseline, undirected)
      parts <- dense_stream(c("a", "b"), 0.15, baseline, undirected)
      scores <- NULL
      for (batch in split(events, events$time %/% 90)) {
        scores <- c(scores, stream_push(parts, batch, "w", "time"))
        parts <- stream_load(stream_save(parts, file))
      }
      expect_identical(scores, stream_push(whole, events, "w", "time"))
      expect_identical(utils::capture.output(parts), utils::capture.output(whole))
    }
  }
})

test_that("a bad batch or window is refused, and nothing changes", {
  expect_refusal(dense_stream(c("a", "b"), baseline = "history"), "finite `window`")
  expect_refusal(dense_stream(c("a", "b"), 1, "mean"), "baseline")
  expect_refusal(dense_stream(c("a", "b"), undirected = c("a", "c")), "undirected")
  events <- data.frame(a = 1:3, b = 4)
  for (undirected in list(NULL, 1:2)) {
    stream <- dense_stream(c("a", "b"), 1, "history", undirected)
    stream_push(stream, events, time = 1:3)
    before <- cpp_stream_save(stream$pointer)
    expect_refusal(stream_push(stream, events, time = c(4, 6, 5)), "Row 3 .*back in time")
    expect_refusal(stream_push(stream, events, c(1, -1, 1), 4), "Row 2 .*negative")
    expect_refusal(stream_push(stream, events, c(1, NA, 1), 4), "Row 2 .*NA")
    expect_refusal(stream_push(stream, events), "needs the `time`")
    expect_identical(cpp_stream_save(stream$pointer), before)
  }
  expect_identical(nrow(tidy(history_alerts(cbind(events, time = 1)[0, ]))), 0L)
})

test_that("it plays no part which way an undirected event is written", {
  withr::local_seed(6)
  clique <- subset(expand.grid(time = 500, a = 101:108, b = 101:108), a <= b)
  events <- rbind(steady_events(1000, 1:100), clique)
  turned <- events
  rows <- sample(nrow(events), 500)
  turned[rows, c("a", "b")] <- events[rows, c("b", "a")]
  for (baseline in c("history", "none")) {
    found <- dense_alert(events, ~ a + b, "time", 10, 3, baseline, c("a", "b"))
    expect_identical(dense_alert(turned, ~ a + b, "time", 10, 3, baseline, 1:2), found)
    expect_identical(unname(found$boxes[[1]]$members), rep(list(as.character(101:108)), 2))
    expect_identical(found$alerts$mass[1], 28)
  }
})

# The fixture was written by the first version of its format. Never write it again.
test_that("a history of format 2 goes on where it stopped", {
  stream <- stream_load(test_path("fixtures", "format-2-history.stream"))
  expect_output(print(stream), "undirected, against its history")
  scores <- stream_push(stream, data.frame(a = "x", b = c("y", "y", "z")), time = 21)
  expect_equal(scores, c(2.00018591152814, 3.58175498492579, 0.158746503887005))
})

test_that("a file with a sound checksum and a cell that holds nothing is refused", {
  expect_refusal(stream_load(test_path("fixtures", "empty-cell.damaged")), "damaged")
})
