test_that("batch peeling gives the reference's box", {
  withr::local_seed(1)
  for (draw in 1:20) {
    modes <- 2 + draw %% 3
    events <- random_events(40, modes, if (draw > 17) 9 else 12 %/% modes)
    order <- reference_peel(cell_totals(events))
    scores <- suffix_scores(order)
    box <- box_densest(events, weight ~ .)
    expect_setequal(unlist(box$members), order$labels[which.max(scores):length(scores)])
    expect_equal(box$score, max(scores))
  }
  expect_refusal(
    box_densest(data.frame(a = 1:2, b = 1, w = c(1, -1)), w ~ a + b),
    "Row 2 .*below zero"
  )
  expect_identical(box_densest(events[0, ], weight ~ .)$score, 0)
})

test_that("a dense box goes wherever a box goes", {
  rows <- expand.grid(mode1 = 2:5, mode2 = 4:6)
  box <- box_densest(rows, ~.)
  expect_identical(as.data.frame(box_fit(block_matrix(), box))$density, 1)
  expect_identical(box_jaccard(list(box), nclusterbox(block_matrix(), starts = box)), matrix(1))
  expect_output(print(box), "score 1.71 and mass 12")
})

test_that("alerts are the highest peaks, whatever the order of the rows and the kind of time", {
  withr::local_seed(2)
  events <- data.frame(
    day = sample(300, 900, TRUE),
    a = sample(90, 900, TRUE),
    b = sample(90, 900, TRUE)
  )
  events <- rbind(
    events,
    expand.grid(day = 100, a = 1:5, b = 1:5),
    expand.grid(day = 200, a = 6:12, b = 6:12)
  )
  found <- dense_alert(events, ~ a + b, "day", window = 5, top = 4)
  expect_identical(found$alerts$time[1:2], c(200, 100))
  expect_identical(found$boxes[[2]]$members, list(a = as.character(1:5), b = as.character(1:5)))
  expect_identical(found$alerts$score, sapply(found$boxes, `[[`, "score"))
  expect_gt(min(stats::dist(found$alerts$time)), 5)
  shuffled <- dense_alert(events[sample(nrow(events)), ], ~., day, 5, 4)
  shuffled$scores$row <- found$scores$row
  expect_identical(shuffled, found)
  for (time in list(
    as.Date("2024-01-01") + events$day,
    as.POSIXct("2024-01-01", "UTC") + 86400 * events$day
  )) {
    dated <- dense_alert(
      replace(events, "day", list(time)),
      ~ a + b,
      "day",
      as.difftime(5, units = "days"),
      4
    )
    expect_identical(dated$scores, replace(found$scores, "time", list(sort(time))))
    expect_identical(dated$alerts$time, time[match(found$alerts$time, events$day)])
    marks <- ggplot2::ggplot_build(ggplot2::autoplot(dated))$data[[2]]
    expect_equal(marks$x, as.numeric(dated$alerts$time))
    expect_equal(marks$y, found$alerts$score)
  }
  expect_output(print(found), "4 alerts in 974 events")
  expect_refusal(
    dense_alert(replace(events, "day", list(replace(events$day, 7, NA))), ~ a + b, "day", 5),
    "Row 7 "
  )
  expect_identical(nrow(dense_alert(events[0, ], ~ a + b, "day", 5)$alerts), 0L)
})

# A peak is the first of a run of equal scores with lower ones on both sides.
reference_alerts <- function(scores, window, top) {
  runs <- rle(scores$score)
  rises <- diff(c(0, runs$values, -Inf))
  firsts <- cumsum(runs$lengths) - runs$lengths + 1
  peaks <- firsts[utils::head(rises, -1) > 0 & rises[-1] < 0]
  chosen <- integer()
  for (peak in peaks[order(-scores$score[peaks])]) {
    if (all(abs(scores$time[peak] - scores$time[chosen]) > window)) chosen <- c(chosen, peak)
  }
  scores[utils::head(chosen, top), ]
}

test_that("scores are a stream's, alerts the reference's, and boxes hold their window's mass", {
  withr::local_seed(4)
  for (draw in 1:20) {
    events <- random_events(50, 2, 4)
    time <- as.numeric(sort(sample(70, 50)))
    window <- 1 + draw %% 5
    top <- c(3, 50)[1 + draw %% 2]
    found <- dense_alert(events, weight ~ a + b, time, window, top)
    stream <- dense_stream(c("a", "b"), window)
    expect_equal(found$scores$score, stream_push(stream, events, events$weight, time))
    expected <- reference_alerts(found$scores, window, top)
    expect_identical(as.list(found$alerts[c("time", "score")]), as.list(expected[1:2]))
    masses <- mapply(
      function(box, now) {
        held <- time <= now & time >= now - window
        sum(events$weight[held & events$a %in% box$members$a & events$b %in% box$members$b])
      },
      found$boxes,
      found$alerts$time
    )
    expect_equal(found$alerts$mass, masses)
  }
})

test_that("ten bursts in the school's contacts are the top ten alerts", {
  withr::local_seed(3)
  contacts <- read_shared("data", "school_contacts.tsv.gz")
  people <- unique(contacts$from)
  truth <- replicate(10, list(from = sample(people, 8), to = sample(people, 8)), simplify = FALSE)
  starts <- stats::quantile(contacts$time, seq(0.05, 0.95, 0.1), type = 1)
  bursts <- Map(
    function(box, start) {
      expand.grid(c(list(time = start + 0:9 * 5), box), stringsAsFactors = FALSE)
    },
    truth,
    starts
  )
  found <- dense_alert(do.call(rbind, c(list(contacts), bursts)), ~ from + to, "time", window = 300)
  expect_same_boxes(lapply(found$boxes, `[[`, "members"), truth)
})

test_that("a window is converted to the unit of the times", {
  withr::local_envvar(TZ = "UTC")
  skip_if_not_installed("lubridate")
  days <- c(0, 1, 2, 5, 6)
  scores <- function(time, window) {
    dense_alert(data.frame(a = "x", b = "u", time), ~ a + b, "time", window)$scores$score
  }
  expect_identical(scores(days, 2), c(1, 2, 3, 1, 2) / 2)
  for (window in list(2, lubridate::ddays(2), lubridate::hours(48))) {
    expect_identical(scores(as.Date("2024-01-01") + days, window), scores(days, 2))
    expect_identical(scores(as.difftime(days, units = "days"), window), scores(days, 2))
  }
  expect_identical(scores(lubridate::days(days), lubridate::days(2)), scores(days, 2))
})

test_that("each further box is the densest in what the earlier ones left", {
  events <- rbind(expand.grid(a = 1:3, b = 1:3), expand.grid(a = 4:9, b = 4:9))
  boxes <- box_densest(events, ~ a + b, n = Inf)
  expect_identical(boxes, list(box_densest(events, ~.), box_densest(events[1:9, ], ~.)))
  expect_refusal(box_densest(events, ~., n = 0), "`n`")
})

test_that("the plot falls to zero once the window is empty", {
  days <- c(0, 1, 10)
  for (time in list(days, as.Date("1970-01-01") + days, as.difftime(days, units = "days"))) {
    window <- if (is.object(time)) as.difftime(48, units = "hours") else 2
    line <- ggplot2::autoplot(dense_alert(data.frame(a = 1:3, b = 1), ~., time, window))$data
    expect_equal(as.double(line$time), c(0, 1, 3, 10))
    expect_equal(line$score, c(1 / 2, 2 / 3, 0, 1 / 2))
  }
})
