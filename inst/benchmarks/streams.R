# Events a second through stream_push(), beside the authors' Java; the time of the hardest
# streams; and memory under a window.
source("common.R")
jar <- find_path("DENSEALERT", "the authors' Java")

power_law <- function() {
  modulus <- 2^31 - 1
  x <- Reduce(function(x, i) (48271 * x) %% modulus, seq_len(3e5), 1, accumulate = TRUE)[-1]
  data.frame(time = seq_len(1e5), matrix(as.integer(1e5^(x / modulus)), ncol = 3, byrow = TRUE))
}

cases <- c(
  paste0("power_law_", c("increments", "decrements", "1000", "10000")),
  if (!is.null(data_folder)) paste0("school_", c("increments", "decrements", "3600"))
)
rows <- sapply(chosen(cases), simplify = FALSE, function(case) {
  events <- if (startsWith(case, "school")) read_real("school_contacts") else power_law()
  task <- sub(".*_", "", case)
  window <- if (endsWith(task, "crements")) Inf else as.numeric(task)
  ours <- stats::median(replicate(5, {
    stream <- dense_stream(names(events)[-1], window)
    if (task == "decrements") {
      stream_push(stream, events)
    }
    system.time(stream_push(stream, events, if (task == "decrements") -1 else 1, events$time))[[3]]
  }))
  theirs <- NA
  if (!is.null(jar)) {
    file <- write_rows(
      c(events[1], lapply(events[-1], function(x) match(x, unique(x)))),
      header = FALSE
    )
    theirs <- as.numeric(system2(
      "java",
      c("-cp", shQuote(jar), "StreamTimer.java", file, task),
      stdout = TRUE
    ))
  }
  list(
    events_a_second = nrow(events) / ours,
    theirs = theirs,
    speedup = nrow(events) / ours / theirs
  )
})
if (length(rows) > 0) {
  report(rows, "speedup")
}

# Each gives a window, the events that the stream holds already, and the events that are timed.
hard_cases <- list(
  hard_hot_element = function() {
    events <- data.frame(time = seq_len(101000), a = 1L, b = seq_len(101000))
    list(window = 1e5, held = events[1:1e5, ], timed = events[-(1:1e5), ])
  },
  hard_crowded = function() {
    events <- data.frame(time = 1:5e4, a = sample(300, 5e4, TRUE), b = sample(300, 5e4, TRUE))
    list(window = Inf, held = events[0, ], timed = events)
  },
  hard_expiry = function() {
    events <- data.frame(time = 1:5e4, a = sample(300, 5e4, TRUE), b = sample(300, 5e4, TRUE))
    list(window = 5e4, held = events, timed = data.frame(time = 99000L, a = 1L, b = 1L))
  }
)
rows <- sapply(chosen(names(hard_cases)), simplify = FALSE, function(name) {
  set.seed(1)
  case <- hard_cases[[name]]()
  stream <- dense_stream(c("a", "b"), case$window)
  stream_push(stream, case$held, time = case$held$time)
  list(
    events = nrow(case$timed),
    seconds = time_once(function() stream_push(stream, case$timed, time = case$timed$time))
  )
})
if (length(rows) > 0) {
  report(rows)
}

if (length(chosen("memory")) > 0) {
  for (events in c(1e6, 1e7)) {
    memory <- peak_memory(sprintf(
      "s <- dense_stream(c('a', 'b'), 1e4)
      for (i in seq(0, %.0f, 1e5)) {
        stream_push(s, list(a = i + 1:1e5, b = i + 1:1e5), time = i + 1:1e5)
        gc()
      }",
      events - 1
    ))
    cat(
      format(events, big.mark = ",", scientific = FALSE),
      "events with ever-new labels, window 10,000:",
      round(memory),
      "MB\n"
    )
  }
}
