# As nclusterbox.R, on other shapes: real tensors with a mode merged away, and generated ones.
source("common.R")
program <- find_path("NCLUSTERBOX", "the authors' program")

merged <- function(rows, modes) {
  formula <- stats::reformulate(names(rows)[modes], "value")
  as.data.frame(as_fuzzy_tensor(rows, formula, aggregate = "max"))
}

# Elements as busy as a power law makes them.
busy <- function(dim, draws, values = 1:5 / 5) {
  rows <- unique(as.data.frame(lapply(dim, function(size) as.integer(size^stats::runif(draws)))))
  cbind(rows, value = values[sample(length(values), nrow(rows), TRUE)])
}

cases <- c(
  if (!is.null(data_folder)) {
    alist(
      flights_4 = merged(read_real("flights"), 2:5),
      babynames_2 = merged(read_real("babynames"), c(1, 3)),
      retweets_2 = merged(read_real("retweets"), 2:3)
    )
  },
  alist(
    ratings = busy(c(a = 943, b = 1682), 2e5),
    tags = busy(c(a = 2000, b = 1500, c = 300), 1e5, 1),
    four_modes = busy(c(a = 200, b = 50, c = 24, d = 7), 1e5),
    six_modes = busy(c(a = 20, b = 12, c = 8, d = 6, e = 4, f = 3), 3e4),
    tall = as.data.frame(box_simulate(c(5000, 60), observations = 2)$tensor)
  )
)

rows <- lapply(cases[chosen(names(cases))], function(case) {
  set.seed(2)
  race_program(program, eval(case))
})
report(rows, c("compute_speedup", "whole_speedup", "memory_share"))
