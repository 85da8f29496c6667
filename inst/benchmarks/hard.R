# Ordinary inputs that are hard on a search, in CPU seconds. BOXCLUST_LIBRARY may name a library
# with another version of the package, which is stopped once it has taken twelve times as long.
source("common.R")
source("inputs.R")
other_library <- find_path("BOXCLUST_LIBRARY", "the other version")

graph <- function(...) as_fuzzy_tensor(graph_edges(...), ~ from + to, undirected = 1:2)
stars <- function(n) as_fuzzy_tensor(rating_rows(n, n / 10, n / 10), value ~ ., absent = NA)
unit <- function(counts) as_fuzzy_tensor(counts, transform = function(x) pmin(log1p(x) / 3, 1))
counts <- if (exists("as_box_tensor")) as_box_tensor else unit
ones <- function(x) as_fuzzy_tensor(presence(x))
noisy <- function(side) box_simulate(c(side, side), observations = 1)$tensor
school <- function() as_fuzzy_tensor(read_real("school"))

# The tensor, and the call on it.
cases <- alist(
  graph_1e3 = c(graph(1e3), boxclust(x)),
  graph_1e4 = c(graph(1e4), boxclust(x)),
  graph_1e5 = c(graph(1e5), boxclust(x)),
  ratings_1e3 = c(stars(1e3), nclusterbox(x)),
  ratings_1e4 = c(stars(1e4), nclusterbox(x)),
  ratings_1e5 = c(stars(1e5), nclusterbox(x, starts = 100)),
  ratings_1e6 = c(stars(1e6), boxclust(x)),
  nearly_ones = c(as_fuzzy_tensor(matrix(stats::runif(9e6) > 0.01, 3000)), boxclust(x)),
  cell_counts = c(counts(sparse_counts(15000, 5000, 3.6e6)), boxclust(x)),
  cell_mean = c(unit(sparse_counts(15000, 5000, 3.6e6)), boxclust(x, baseline = "mean")),
  documents = c(counts(sparse_counts(50000, 30000, 2.65e6, 20, 1)), boxclust(x)),
  wide = c(ones(sparse_counts(20000, 50000, 2e6)), boxclust(x, baseline = "independence")),
  tall_20 = c(as_fuzzy_tensor(tall_matrix(1e6, 20)), boxclust(x)),
  tall_30 = c(as_fuzzy_tensor(tall_matrix(1e6, 30)), boxclust(x, baseline = "independence")),
  boxes_020 = c(school(), boxclust(x, alpha = 1)),
  boxes_200 = c(school(), boxclust(x, alpha = 1, max_boxes = 200)),
  boxes_1000 = c(school(), boxclust(x, alpha = 1, max_boxes = 1000)),
  noisy_1e6 = c(noisy(1000), nclusterbox(x)),
  noisy_1e7 = c(noisy(3163), nclusterbox(x)),
  slices = c(ones(sparse_counts(5000, 1e5, 8e5)), nclusterbox(x, baseline = "slices")),
  predict = c(nclusterbox(box_simulate(rep(216, 3))$tensor), predict_often(x))
)

predict_often <- function(fit) {
  for (i in 1:20) stats::predict(fit, data.frame(mode1 = 1, mode2 = 2, mode3 = 3))
  fit
}

measure <- function(name, limit = Inf) {
  set.seed(1)
  x <- suppressMessages(eval(cases[[name]][[2]]))
  setTimeLimit(cpu = limit, transient = TRUE)
  took <- system.time(fit <- suppressMessages(eval(cases[[name]][[3]], list(x = x))))
  c(seconds = sum(took[1:2]), generics::glance(fit)[c("boxes", "explained")])
}

# The other version runs this script too, in a process of its own.
if (nzchar(Sys.getenv("BOXCLUST_LIMIT"))) {
  cat(unlist(measure(arguments, as.numeric(Sys.getenv("BOXCLUST_LIMIT")))), "\n")
  quit()
}

rows <- sapply(chosen(names(cases)), simplify = FALSE, function(name) {
  ours <- measure(name)
  limit <- max(2, 12 * ours$seconds)
  printed <- if (!is.null(other_library)) {
    settings <- c(paste0("R_LIBS=", shQuote(other_library)), paste0("BOXCLUST_LIMIT=", limit))
    suppressWarnings(system2("Rscript", c("hard.R", name), TRUE, FALSE, env = settings))
  }
  theirs <- c(scan(text = c(printed, ""), quiet = TRUE), NA, NA, NA)
  c(
    ours,
    their_seconds = theirs[1],
    their_boxes = theirs[2],
    their_explained = theirs[3],
    speedup = theirs[1] / ours$seconds
  )
})
report(rows)
