# Streams that are large enough for the engine's short cuts: hubs, crowds and large expiries.

# The invariants of a stream's order and box that do not hold, in time that suits many cells.
broken_at_scale <- function(stream, events) {
  order <- stream_order(stream)
  box <- stream_box(stream)
  labels <- cell_labels(events)
  key <- do.call(paste, as.data.frame(labels))
  weight <- rowsum(events$weight, key, reorder = FALSE)[, 1]
  labels <- labels[!duplicated(key), , drop = FALSE][weight > 0, , drop = FALSE]
  weight <- weight[weight > 0]
  if (!setequal(labels, order$labels) || order$known != length(order$labels)) {
    return("slices")
  }
  places <- matrix(match(labels, order$labels), nrow(labels))
  owned <- split(
    seq_along(weight),
    factor(do.call(pmin, as.data.frame(places)), seq_along(order$labels))
  )
  sums <- numeric(length(owned))
  own <- least <- sums
  for (place in rev(seq_along(owned))) {
    for (cell in owned[[place]]) {
      sums[places[cell, ]] <- sums[places[cell, ]] + weight[cell]
    }
    own[place] <- sums[place]
    least[place] <- min(sums[place:length(sums)])
  }
  members <- unlist(box$members, use.names = FALSE)
  inside <- rowSums(matrix(labels %in% members, nrow(labels))) == ncol(labels)
  holds <- c(
    sums = identical(order$sums, own),
    ordering = identical(order$sums, least),
    mass = box$mass == sum(weight[inside]) && box$score == box$mass / length(members),
    members = setequal(members, labels[inside, ]),
    guarantee = ncol(labels) * box$score >= max(own) - 1e-9
  )
  if (!all(holds)) names(holds)[!holds]
}

expect_sound_window <- function(events, window, ends, time = seq_len(nrow(events))) {
  stream <- dense_stream(setdiff(names(events), "weight"), window)
  for (rows in Map(seq, c(0, utils::head(ends, -1)) + 1, ends)) {
    stream_push(stream, events[rows, ], "weight", time[rows])
    held <- seq_along(time) <= max(rows) & time >= time[max(rows)] - window
    expect_null(broken_at_scale(stream, events[held, ]))
  }
  stream
}

# A crowded core, and rare labels that come and go around it.
crowded_events <- function(count) {
  events <- random_events(count, 2, 130, c(1, 1, 2))
  for (mode in c("a", "b")) {
    rare <- which(seq_len(count) %% 97 == 0 | stats::runif(count) < 0.01)
    events[[mode]][rare] <- paste0(mode, "_", rare)
  }
  events
}

test_that("a window stays sound around a hub", {
  withr::local_seed(1)
  for (modes in 2:3) {
    for (share in c(1, 0.9)) {
      events <- random_events(7000, modes, 3000, c(1, 1, 1, 2))
      events$a[stats::runif(7000) < share] <- "a0"
      expect_sound_window(events, 3000, seq(3000, 7000, 800))
    }
  }
})

test_that("a crowded window stays sound, also while a fractional weight passes through", {
  withr::local_seed(2)
  events <- crowded_events(24000)
  events$weight[9000] <- 0.5
  expect_sound_window(events, 6000, seq(4500, 24000, 1500))
})

test_that("a crowded stream stays sound under decrements, and past the mass that a crowd holds", {
  withr::local_seed(3)
  events <- crowded_events(9000)
  events <- rbind(events, transform(events[sample(9000, 3000), ], weight = -weight))
  events <- rbind(events, data.frame(a = "a1", b = "b1", weight = c(1e6, -1e6)), events[1:500, ])
  expect_sound_window(events, Inf, c(seq(9000, 12000, 500), 12001, 12502))
})

test_that("saving and resuming changes nothing in a crowded stream or a large expiry", {
  withr::local_seed(4)
  file <- withr::local_tempfile()
  events <- crowded_events(18000)
  time <- seq_len(18000) + 5000 * (seq_len(18000) > 12000)
  whole <- dense_stream(c("a", "b"), 7000)
  expected <- stream_push(whole, events, "weight", time)
  stream <- dense_stream(c("a", "b"), 7000)
  scores <- lapply(split(seq_len(18000), seq_len(18000) %/% 701), function(rows) {
    stream_save(stream, file)
    stream <<- stream_load(file)
    stream_push(stream, events[rows, ], "weight", time[rows])
  })
  expect_identical(unlist(scores, use.names = FALSE), expected)
  expect_identical(stream_order(stream), stream_order(whole))
})

test_that("a large expiry leaves just the events of the window, whether some or none", {
  withr::local_seed(5)
  for (events in list(crowded_events(7000), random_events(7000, 3, 700))) {
    for (gap in c(5000, 1e5)) {
      time <- seq_len(7000) + gap * (seq_len(7000) > 6500)
      expect_sound_window(events, 6500, c(6500, 6501, 7000), time)
    }
  }
})
