# Whether alerts find what is unusual. README.md in this folder says how to read the results.
source("common.R")
midas <- find_path("MIDAS", "MIDAS-F")
baselines <- c(none = "none", history = "history")

area_under_roc <- function(scores, positive) {
  ranks <- data.table::frank(scores)
  (mean(ranks[positive]) - (sum(positive) + 1) / 2) / sum(!positive)
}

# The rank of the first alert with most of the planted members, and how well they match.
rank_of_burst <- function(events, burst, window, baseline) {
  events <- rbind(events, burst)
  found <- dense_alert(events, ~ from + to, "time", window, baseline = baseline)
  truth <- lapply(burst[c("from", "to")], function(labels) as.character(unique(labels)))
  overlap <- box_jaccard(found, list(truth))[, 1]
  list(rank = match(TRUE, overlap > 0.5), jaccard = max(overlap))
}

burst_of <- function(from, to, times) {
  expand.grid(time = times, from = from, to = to, stringsAsFactors = FALSE)
}

streams <- list(
  darpa = function() {
    runs <- read_real("darpa")
    events <- as.data.frame(lapply(runs[c("minute", "from", "to", "attack")], rep, runs$times))
    attack <- events$attack == 1
    windows <- c(window_1 = 1, window_5 = 5, window_10 = 10, window_30 = 30, window_60 = 60)
    rows <- lapply(windows, function(window) {
      call <- function() dense_alert(events, ~ from + to, "minute", window, baseline = "history")
      scores <- call()$scores
      list(auc = area_under_roc(scores$event_score, attack[scores$row]), seconds = seconds(call))
    })
    if (!is.null(midas)) {
      input <- write_rows(list(events$from, events$to, events$minute + 1L), header = FALSE)
      output <- tempfile()
      times <- replicate(3, as.numeric(system2(midas, c(input, output), stdout = TRUE)))
      scores <- data.table::fread(output)[[1]]
      rows$midas_f <- list(auc = area_under_roc(scores, attack), seconds = stats::median(times))
    }
    lapply(rows, function(row) replace(row, "auc", sprintf("%.4f", row$auc)))
  },
  beneath = function() {
    draw <- function(count, labels) {
      data.frame(
        time = stats::runif(count, 0, 1000),
        from = sample(labels, count, TRUE),
        to = sample(labels, count, TRUE)
      )
    }
    events <- rbind(draw(1e5, 1:5), draw(2e4, 1:300))
    burst <- burst_of(101:108, 201:208, 600 + 0:1 * 4)
    lapply(baselines, rank_of_burst, events = events, burst = burst, window = 10)
  },
  school = function() {
    contacts <- read_real("school_contacts")
    people <- sample(unique(contacts$from), 16)
    cases <- expand.grid(baseline = baselines, repeats = c(1, 2, 3, 5), stringsAsFactors = FALSE)
    rows <- Map(cases$baseline, cases$repeats, f = function(baseline, repeats) {
      times <- stats::quantile(contacts$time, 0.6, names = FALSE) + 20 * seq_len(repeats)
      rank_of_burst(contacts, burst_of(people[1:8], people[9:16], times), 300, baseline)
    })
    stats::setNames(rows, paste0(cases$baseline, "_", cases$repeats))
  }
)

for (case in chosen(c("beneath", if (!is.null(data_folder)) c("school", "darpa")))) {
  set.seed(1)
  writeLines(case)
  report(streams[[case]]())
}
