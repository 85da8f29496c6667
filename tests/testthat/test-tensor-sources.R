baskets <- list(ann = c("tea", "milk", "tea"), bob = NULL, cy = c("jam", "milk"))
bought <- matrix(
  c(0, 0, 1, 1, 0, 1, 1, 0, 0),
  3,
  dimnames = list(basket = names(baskets), item = c("jam", "milk", "tea"))
)

test_that("a list of vectors is baskets by items", {
  expect_identical(as.array(as_box_tensor(baskets)), bought)
  expect_identical(as.array(as_fuzzy_tensor(lapply(baskets, c, ""))), bought)
  items <- function(...) dimnames(as_box_tensor(list(...)))$item
  expect_identical(items(c(10, 9), 1e5), c("9", "10", "100000"))
  expect_identical(items(factor("z"), "a", 1e5), c("100000", "a", "z"))
  expect_identical(items(as.Date("2024-01-02"), as.Date("2024-01-01"))[1], "2024-01-01")
  expect_refusal(items("a", c("b", NA)), "Basket 2 has a missing item")
  expect_refusal(items("a", list("b")), "x\\[\\[2\\]\\]")
  expect_refusal(items(), "no elements")
  expect_refusal(items(NULL, character()), "no elements")
})

test_that("transactions are baskets by items", {
  skip_if_not_installed("arules")
  transactions <- arules::transactions(bought == 1)
  expect_identical(as.array(as_box_tensor(transactions)), bought)
  utils::data("Groceries", package = "arules", envir = environment())
  expect_equal(
    unname(as.array(as_fuzzy_tensor(Groceries))),
    unname(methods::as(Groceries, "matrix") + 0)
  )
})

test_that("the baskets that hold either of two popular items make no box", {
  skip_if_not_installed("arules")
  utils::data("Groceries", package = "arules", envir = environment())
  for (seed in 1:2) {
    table <- tidy(withr::with_seed(seed, boxclust(Groceries, effort = 2 * seed - 1)))
    expect_lt(max(table$size_basket), 1000)
    expect_true(all(diff(c(0, table$explained)) > 0))
  }
})

test_that("the schools of a weighted friendship network are found, and none once it is rewired", {
  skip_if_not_installed("igraph")
  skip_if_not_installed("igraphdata")
  utils::data("UKfaculty", package = "igraphdata", envir = environment())
  graph <- suppressMessages(igraph::upgrade_graph(UKfaculty))
  fit <- seeded(boxclust(graph))
  expect_identical(glance(fit)$family, "negbin")
  schools <- lapply(fit, function(box) table(igraph::V(graph)$Group[as.integer(box$from)]))
  expect_gte(length(unique(vapply(schools, function(n) names(which.max(n)), ""))), 2)
  rewired <- seeded(igraph::rewire(graph, igraph::keeping_degseq(niter = 1e4)))
  igraph::E(rewired)$weight <- igraph::E(graph)$weight
  expect_length(seeded(boxclust(rewired)), 0)
})

test_that("a graph gives its adjacency matrix", {
  skip_if_not_installed("igraph")
  skip_if_not_installed("Matrix")
  withr::local_seed(1)
  for (draw in 1:8) {
    directed <- draw %% 2 == 0
    graph <- igraph::make_graph(sample(6, 30, TRUE), n = 7, directed = directed)
    weight <- if (draw > 4) "weight"
    if (draw > 4) {
      graph <- igraph::set_edge_attr(graph, "weight", value = sample(c(-2, 3), 15, TRUE))
    }
    ends <- igraph::as_edgelist(graph)
    values <- igraph::edge_attr(graph, "weight") %||% 1
    expected <- as.matrix(Matrix::sparseMatrix(ends[, 1], ends[, 2], x = values, dims = c(7, 7)))
    if (!directed) {
      expected <- expected + t(expected) + diag(NA_real_, 7)
    }
    expect_equal(unname(as.array(as_box_tensor(graph))), unname(expected))
  }
  twice <- igraph::make_graph(c("b", "a", "a", "b"), directed = FALSE)
  expect_message(tensor <- as_fuzzy_tensor(twice), "repeated")
  expect_identical(as.array(tensor)["a", ], c(b = 1, a = NA))
})

test_that("a bipartite graph has a mode for each type", {
  skip_if_not_installed("igraph")
  graph <- igraph::make_graph(c("tea", "ann", "bob", "tea", "bob", "jam"), directed = FALSE)
  typed <- function(type) as_box_tensor(igraph::set_vertex_attr(graph, "type", value = type))
  expect_identical(
    as.array(typed(c(TRUE, FALSE, FALSE, TRUE))),
    matrix(c(1, 1, 0, 1), 2, dimnames = list(from = c("ann", "bob"), to = c("tea", "jam")))
  )
  expect_identical(dim(typed(c("x", "y", "y", "x"))), c(4L, 4L))
})

test_that("a wrong index of a slam array is named", {
  skip_if_not_installed("slam")
  for (wrong in c(1.5, 0, 3, NA)) {
    x <- slam::as.simple_sparse_array(diag(2))
    x$i[2, 2] <- wrong
    expect_refusal(as_box_tensor(x), paste("Entry 2 .* index", wrong, "in mode `mode2`"))
  }
  x <- slam::as.simple_triplet_matrix(diag(2))
  x$j <- 1L
  expect_refusal(as_box_tensor(x), "one index in each mode")
})

test_that("64-bit integers are read in a session that has not loaded bit64", {
  skip_if_not_installed("bit64")
  skip_if_not_installed("callr")
  ids <- c("-4", "1234567890123456788", "1234567890123456789")
  rows <- data.frame(id = bit64::as.integer64(ids), b = "x", n = bit64::as.integer64(c(-4, 2, 3)))
  found <- callr::r(function(rows) as.array(boxclust::as_box_tensor(rows, n ~ id + b)), list(rows))
  expect_identical(found[, 1], stats::setNames(c(-4, 2, 3), ids))
})
