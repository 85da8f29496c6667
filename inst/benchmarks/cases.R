# Simulated data with uneven margins, in plain R, for planted.R and noise.R. A planted case gives
# the data `x` and the planted boxes `truth`.
lognormal <- function(n, sdlog = 1) {
  weights <- stats::rlnorm(n, 0, sdlog)
  weights / mean(weights)
}

random_boxes <- function(dim, boxes, size) {
  replicate(boxes, simplify = FALSE, {
    stats::setNames(Map(sample.int, dim, size), paste0("mode", seq_along(dim)))
  })
}

# An array that is 1 in the boxes and 0 elsewhere.
covered <- function(dim, boxes) {
  Reduce(function(x, box) do.call(`[<-`, c(list(x), unname(box), 1)), boxes, array(0, dim))
}

counts <- function(mean, ratio = 1, size = Inf, dim = c(300, 200)) {
  truth <- if (ratio > 1) random_boxes(dim, 5, c(20, 15))
  means <- mean * Reduce(outer, lapply(dim, lognormal)) * ratio^covered(dim, truth)
  n <- length(means)
  values <- if (size < Inf) stats::rnbinom(n, size, mu = means) else stats::rpois(n, means)
  list(x = array(values, dim), truth = truth)
}

measurements <- function(boxes = 6, noise = stats::rnorm, dim = c(1000, 100)) {
  truth <- random_boxes(dim, boxes, c(50, 12))
  up <- seq_len(boxes) %% 2 == 1
  shift <- 1.5 * (covered(dim, truth[up]) - covered(dim, truth[!up]))
  margins <- outer(stats::rnorm(dim[1]), stats::rnorm(dim[2]), "+")
  list(x = margins + stats::rlnorm(dim[1], 0, 0.5) * (noise(prod(dim)) + shift), truth = truth)
}

# Whole stars from user and film effects. Some users and films are much busier than others.
ratings <- function(dim = c(600, 800), observed = 0.05) {
  stars <- 3.5 + outer(stats::rnorm(dim[1], 0, 0.5), stats::rnorm(dim[2], 0, 0.5), "+")
  stars <- pmin(pmax(round(stars + stats::rnorm(prod(dim), 0, 0.8)), 1), 5)
  seen <- observed * outer(lognormal(dim[1]), lognormal(dim[2])) > stats::runif(prod(dim))
  data.frame(user = row(seen)[seen], film = col(seen)[seen], stars = stars[seen])
}

# The coordinates of `n` events, with element i of each mode drawn in proportion to i^-skew.
events <- function(n, dim, skew = 0) {
  columns <- Map(function(size, skew) sample.int(size, n, TRUE, seq_len(size)^-skew), dim, skew)
  as.data.frame(stats::setNames(columns, paste0("mode", seq_along(dim))))
}

hide_blocks <- function(x) {
  replace(x, covered(dim(x), random_boxes(dim(x), 3, dim(x) %/% 3)) == 1, NA)
}

cancer_sets <- function(folder) {
  files <- list.files(file.path(folder, "cancer"), full.names = TRUE)
  lapply(stats::setNames(files, sub("[.].*", "", basename(files))), function(file) {
    table <- utils::read.delim(file, check.names = FALSE)
    list(x = unname(as.matrix(table[-1])), classes = names(table)[-1])
  })
}

adjusted_rand <- function(a, b) {
  pairs <- function(counts) sum(choose(counts, 2))
  both <- table(a, b)
  sides <- c(pairs(rowSums(both)), pairs(colSums(both)))
  chance <- prod(sides) / pairs(length(a))
  (pairs(both) - chance) / (mean(sides) - chance)
}

# For each class, the best agreement with a column of the logical samples x boxes matrix `members`.
# Their mean, by class size.
class_match <- function(members, classes) {
  best <- vapply(unique(classes), FUN.VALUE = 0, function(class) {
    max(0, apply(members, 2, adjusted_rand, classes == class))
  })
  mean(best[classes])
}

# A box of ones among the events, with the share `removed` of its cells left out.
ring <- function(n, dim, size, skew = 0, removed = 0) {
  truth <- random_boxes(dim, 1, size)
  cells <- expand.grid(truth[[1]])
  cells <- cells[sample.int(nrow(cells), round(nrow(cells) * (1 - removed))), ]
  rows <- rbind(events(n, dim, skew), cells)
  list(x = as_box_tensor(rows, ~., aggregate = "max"), truth = truth)
}

module <- function(dim = c(10000, 100), size = c(5, 15), shift = 2, removed = 0) {
  truth <- random_boxes(dim, 1, size)
  raised <- covered(dim, truth)
  raised[sample(which(raised == 1), prod(size) * removed)] <- 0
  list(x = raised * shift + stats::rnorm(prod(dim)), truth = truth)
}

small_cases <- list(
  even = function(...) ring(1e5, c(1e4, 1e4), 10, ...),
  skewed = function(...) ring(1e5, c(1e4, 1e4), 10, 0.8, ...),
  large = function(...) ring(1e6, c(1e5, 1e5), 20, ...),
  three_way = function(...) ring(1e6, c(1e5, 1e5, 100), 10, ...),
  baskets = function(...) ring(2e5, c(20000, 2000), c(100, 5), c(0, 1), ...),
  genes = module
)

# A series in each row, each of variance 1, whose neighbours have this correlation.
series <- function(dim, correlation) {
  steps <- matrix(stats::rnorm(prod(dim), 0, sqrt(1 - correlation^2)), dim[2])
  steps[1, ] <- stats::rnorm(dim[1])
  t(apply(steps, 2, stats::filter, correlation, "recursive"))
}

# Some rows are raised on one run of days.
run_of_days <- function(dim = c(200, 365), size = c(20, 30), shift = 1, correlation = 0) {
  days <- sample.int(dim[2] - size[2], 1) + seq_len(size[2])
  truth <- list(list(mode1 = sample.int(dim[1], size[1]), mode2 = days))
  list(x = series(dim, correlation) + shift * covered(dim, truth), truth = truth)
}

# Events with five groups that keep among themselves.
grouped_events <- function(rows, dim) {
  rows <- events(rows, dim, 0.7)
  own <- stats::runif(nrow(rows)) < 0.1
  rows[own, 2] <- pmax(1, rows[own, 2] - (rows[own, 2] - rows[own, 1]) %% 5)
  rows
}
