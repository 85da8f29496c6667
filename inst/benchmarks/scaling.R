# Other shapes and larger sizes: seconds with one and two threads, and peak memory beyond the input.
source("common.R")

planted <- function(dim, observations, missing = 0, ...) {
  x <- as.array(box_simulate(dim, observations = observations, ...)$tensor)
  as_fuzzy_tensor(if (missing > 0) replace(x, stats::runif(length(x)) < missing, NA) else x)
}

# Elements as busy as a power law makes them, or evenly so, and ten boxes.
sparse <- function(dim, stored, even = FALSE, ...) {
  draw <- function(size) {
    if (even) sample(size, stored, TRUE) else as.integer(size^stats::runif(stored))
  }
  rows <- as.data.frame(lapply(dim, draw))
  boxes <- replicate(
    10,
    expand.grid(lapply(dim, function(size) sample(size, min(size / 2, 20)))),
    simplify = FALSE
  )
  rows <- do.call(rbind, c(list(rows), boxes))
  as_fuzzy_tensor(cbind(rows, value = stats::runif(nrow(rows))), aggregate = "max", ...)
}

cube <- c(a = 1e5, b = 1e4, c = 100)
cases <- alist(
  dense_1e6 = nclusterbox(planted(rep(100, 3), 4)),
  dense_1e7 = nclusterbox(planted(rep(216, 3), 4)),
  dense_1e8 = nclusterbox(planted(rep(465, 3), 4)),
  matrix_1e7 = nclusterbox(planted(rep(3163, 2), 4)),
  noisy_matrix_1e6 = nclusterbox(planted(rep(1000, 2), 1)),
  noisy_matrix_1e7 = nclusterbox(planted(rep(3163, 2), 1)),
  noisy_cube_1e7 = nclusterbox(planted(rep(216, 3), 1)),
  six_modes = nclusterbox(planted(rep(12, 6), 4, size = 4)),
  boolean = nclusterbox(planted(rep(216, 3), NULL, flip = 0.05, size = 10)),
  all_starts = nclusterbox(planted(rep(40, 3), 8), starts = Inf),
  unobserved = nclusterbox(planted(rep(1000, 2), 4, 0.5)),
  independence = nclusterbox(planted(rep(216, 3), 4), baseline = "independence"),
  sparse_5e5 = nclusterbox(sparse(cube, 5e5, even = TRUE)),
  sparse_5e6 = nclusterbox(sparse(cube, 5e6, even = TRUE)),
  hubs_5e5 = nclusterbox(sparse(cube, 6e5), starts = 100),
  hubs_5e6 = nclusterbox(sparse(cube, 7e6), starts = 100),
  sparse_slices = nclusterbox(sparse(cube, 6e5), baseline = "slices"),
  sparse_independence = nclusterbox(sparse(cube, 6e5), baseline = "independence"),
  ratings = nclusterbox(sparse(c(a = 6000, b = 4000), 2e5, absent = NA), starts = 100),
  huge_mode = nclusterbox(sparse(c(a = 1e7, b = 40), 5e6)),
  undirected = nclusterbox(sparse(c(a = 2e4, b = 2e4, c = 40), 6e5, undirected = 1:2)),
  boxclust_1e7 = boxclust(planted(rep(216, 3), 4)),
  boxclust_1e8 = boxclust(planted(rep(465, 3), 4)),
  boxclust_sparse = boxclust(sparse(cube, 6e5)),
  boxclust_ratings = boxclust(sparse(c(a = 1e5, b = 1e4), 1e6, absent = NA)),
  boxclust_independence = boxclust(sparse(cube, 6e5), baseline = "independence"),
  getf_1e8 = getf(planted(rep(465, 3), NULL, flip = 0.01, density = 0.2, boxes = 5))
)

rows <- lapply(cases[chosen(names(cases))], function(call) {
  set.seed(1)
  x <- eval(call[[2]])
  call[[2]] <- quote(x)
  file <- tempfile()
  on.exit(unlink(file))
  saveRDS(x, file, compress = FALSE)
  # One and two threads take turns, so that a slow spell of the machine meets both.
  times <- replicate(5, vapply(1:2, FUN.VALUE = 0, function(threads) {
    call$threads <- threads
    time_once(function() withr::with_seed(1, eval(call, list(x = x))))
  }))
  times <- apply(times, 1, stats::median)
  memory <- peak_memory(deparse1(call), sprintf("x <- readRDS(%s); set.seed(1)", deparse(file)))
  list(
    stored = length(x$values),
    one_thread = times[1],
    two_threads = times[2],
    speedup = times[1] / times[2],
    mb = memory
  )
})
if (length(rows) > 0) {
  report(rows)
}

if (length(chosen("small")) > 0) {
  x <- matrix(stats::runif(100), 10)
  loading <- replicate(
    5,
    system2(
      file.path(R.home("bin"), "Rscript"),
      "-e 'cat(system.time(library(boxclust))[[3]])'",
      stdout = TRUE
    )
  )
  cat(sprintf(
    "10 x 10 matrix: nclusterbox() %.2f ms, boxclust() %.2f ms; library(boxclust) %.3f s\n",
    1000 * seconds(function() nclusterbox(x)),
    1000 * seconds(function() boxclust(x)),
    stats::median(as.numeric(loading))
  ))
}
