# How boxclust() grows with ten times the data in each family, how it stands beside irlba's SVD of
# rank 20 on sparse counts, and what a second thread does when another process holds a core.
source("common.R")
source("inputs.R")

saved <- function(x) {
  file <- tempfile()
  saveRDS(x, file, compress = FALSE)
  file
}

families <- chosen(c("fuzzy", "binomial", "poisson", "negbin", "gaussian"))
if (length(families) > 0) {
  report(sapply(families, simplify = FALSE, function(family) {
    figures <- vapply(c(1000, 3163), FUN.VALUE = numeric(3), function(side) {
      set.seed(1)
      planted <- box_simulate(c(side, side), 5, side %/% 20, family = family)
      took <- time_once(function() fit <<- boxclust(planted$tensor, family = family))
      memory <- peak_memory(
        sprintf("boxclust(x, family = %s)", deparse(family)),
        sprintf("x <- readRDS(%s)", deparse(saved(planted$tensor)))
      )
      c(took, memory, box_quality(fit, planted$truth))
    })
    list(
      seconds_1e6 = figures[1, 1],
      seconds_1e7 = figures[1, 2],
      time_ratio = figures[1, 2] / figures[1, 1],
      mb_1e7 = figures[2, 2],
      memory_ratio = figures[2, 2] / figures[2, 1],
      least_quality = min(figures[3, ])
    )
  }))
}

if ("irlba" %in% chosen("irlba")) {
  sizes <- list(three_million = c(15000, 5000, 3.6e6), thirty_million = c(20000, 45000, 3.5e7))
  report(lapply(sizes, function(size) {
    set.seed(1)
    x <- sparse_counts(size[1], size[2], size[3])
    ours <- time_once(function() fit <<- boxclust(x))
    theirs <- seconds(function() irlba::irlba(x, 20))
    list(values = length(x@x), boxes = length(fit), ours = ours, irlba = theirs)
  }))
}

if ("crowded" %in% chosen("crowded")) {
  set.seed(1)
  x <- box_simulate(c(1000, 1000), observations = 2)$tensor
  calls <- alist(
    nclusterbox = nclusterbox(x, threads = threads),
    fuzzy = boxclust(x, threads = threads),
    gaussian = boxclust(x, family = "gaussian", threads = threads)
  )
  cores <- RcppParallel::defaultNumThreads()
  others <- replicate(cores - 1, callr::r_bg(function() repeat sum(1:10)))
  report(lapply(calls, function(call) {
    times <- replicate(7, vapply(1:2, FUN.VALUE = 0, function(threads) {
      set.seed(1)
      time_once(function() eval(call))
    }))
    list(one_thread = stats::median(times[1, ]), two_threads = stats::median(times[2, ]))
  }))
  for (other in others) other$kill()
}
