# Ordered modes: how often a planted run of days is found, and how often smooth noise gives a box.
source("common.R")
source("cases.R")

# A draw counts if one box alone is found, with a Jaccard index of 0.8 or more in each mode.
finds_run <- function(case) {
  fit <- boxclust(case$x, contiguous = 2)
  jaccard <- function(a, b) length(intersect(a, b)) / length(union(a, b))
  length(fit) == 1 && all(mapply(jaccard, lapply(fit[[1]], as.integer), case$truth[[1]]) >= 0.8)
}

has_box <- function(x, ...) length(boxclust(x, ...)) > 0

cases <- list(
  planted_run = list(20, function() finds_run(run_of_days())),
  planted_run_in_series = list(20, function() finds_run(run_of_days(shift = 2, correlation = 0.8))),
  noise_ordered = list(200, function() has_box(series(c(100, 100), 0.8), ordered = 2)),
  noise_contiguous = list(200, function() has_box(series(c(100, 100), 0.8), contiguous = 2)),
  noise_unordered = list(20, function() has_box(series(c(100, 100), 0.8), max_boxes = 1))
)
report(lapply(cases[chosen(names(cases))], function(case) {
  set.seed(1)
  list(draws = case[[1]], found = sum(replicate(case[[1]], case[[2]]())))
}))
