# Generated inputs that are shaped like users' data.

# Elements as busy as a power law makes them.
zipf <- function(size, draws, power = 0.8) {
  sample.int(size, draws, TRUE, seq_len(size)^-power)
}

# A graph with hubs, a mean degree of about ten, and ten communities of twelve vertices.
graph_edges <- function(vertices) {
  ends <- function() zipf(vertices, 5 * vertices, 0.5)
  edges <- data.frame(from = ends(), to = ends())
  cliques <- replicate(10, t(utils::combn(sample(vertices, 12), 2)), simplify = FALSE)
  edges <- rbind(edges, stats::setNames(as.data.frame(do.call(rbind, cliques)), names(edges)))
  unique(data.frame(from = do.call(pmin, edges), to = do.call(pmax, edges)))
}

# Stars from 0 to 1, by users with one of five tastes.
rating_rows <- function(ratings, users = ratings / 20, films = ratings / 50) {
  rows <- data.frame(user = zipf(users, ratings, 0.5), film = zipf(films, ratings))
  rows <- rows[!duplicated(rows$user + users * rows$film), ]
  liking <- stats::rnorm(users, 3.3, 0.4)[rows$user] + stats::rnorm(films, 0, 0.4)[rows$film] +
    (rows$user %% 5 == rows$film %% 5)
  cbind(rows, value = (pmin(pmax(round(stats::rnorm(nrow(rows), liking, 0.8)), 1), 5) - 1) / 4)
}

# About so many counts above 0. Each column is of one of `types`, which raises a tenth of the rows.
sparse_counts <- function(rows, columns, values, types = 12, power = 0.9) {
  draws <- 1.35 * values
  column <- sample.int(columns, draws, TRUE, stats::rlnorm(columns, 0, 0.4))
  row <- integer(draws)
  weights <- sample(seq_len(rows)^-power)
  for (type in seq_len(types)) {
    own <- which(column %% types == type - 1)
    raised <- weights * ifelse(stats::runif(rows) < 0.1, 5, 1)
    row[own] <- sample.int(rows, length(own), TRUE, raised)
  }
  Matrix::sparseMatrix(row, column, x = 1, dims = c(rows, columns))
}

presence <- function(counts) {
  counts@x[] <- 1
  counts
}

# Ones and zeros with uneven margins, and five boxes on a twentieth of the rows each.
tall_matrix <- function(rows, columns) {
  chance <- outer(stats::runif(rows, 0.5, 1.5), stats::runif(columns, 0.1, 0.3))
  for (box in 1:5) chance[sample(rows, rows / 20), sample(columns, 6)] <- 0.9
  matrix(stats::runif(rows * columns) < chance, rows)
}
