test_that("every form of the same data gives the same tensor and summary", {
  skip_if_not_installed("Matrix")
  skip_if_not_installed("slam")
  skip_if_not_installed("tibble")
  withr::local_seed(1)
  for (x in list(
    random_array(c(12, 11)),
    diag(40)[, 40:1] * (1:40) / 64,
    random_array(c(12, 11), TRUE)
  )) {
    dimnames(x) <- list(user = paste0("u", seq_len(nrow(x))), item = paste0("i", seq_len(ncol(x))))
    rows <- as.data.frame.table(x, stringsAsFactors = FALSE)[sample(length(x)), ]
    file <- withr::local_tempfile()
    utils::write.csv(rows, file, row.names = FALSE)
    forms <- list(
      rows,
      rows[rows$Freq > 0, ],
      tibble::as_tibble(rows),
      data.table::as.data.table(rows),
      read_tensor(file),
      Matrix::Matrix(x, sparse = TRUE),
      Matrix::Matrix(x, sparse = FALSE),
      as.table(x),
      slam::as.simple_triplet_matrix(x),
      slam::as.simple_sparse_array(x)
    )
    for (form in forms) {
      expect_same_cells(as_fuzzy_tensor(form), as_fuzzy_tensor(x))
    }
    fits <- list(seeded(nclusterbox(Freq ~ user + item, data = rows)), seeded(nclusterbox(x)))
    expect_identical(lapply(fits[[1]], identity), lapply(fits[[2]], identity))
    expect_identical(tidy(fits[[1]]), tidy(fits[[2]]))
    expect_equal(as.array(as_fuzzy_tensor(x)), x + 0)
  }
})

test_that("every class of Matrix gives what its dense form gives", {
  skip_if_not_installed("Matrix")
  x <- Matrix::Matrix(c(1, 0.5, 0, 0.5, 0, 0.2, 0, 0.2, 1), 3, sparse = TRUE)
  unit <- methods::new("dtCMatrix", Dim = c(2L, 2L), p = c(0L, 0L, 1L), i = 0L, x = 0.5, diag = "U")
  forms <- list(
    x,
    Matrix::triu(x),
    unit,
    Matrix::Diagonal(3),
    Matrix::Diagonal(x = c(0.1, 0, 1)),
    x > 0.3,
    methods::as(x, "nMatrix"),
    methods::as(x, "TsparseMatrix"),
    methods::as(x, "RsparseMatrix"),
    methods::as(x, "denseMatrix"),
    methods::as(c(2L, 3L, 1L), "pMatrix")
  )
  for (form in forms) {
    expect_identical(as_fuzzy_tensor(form), as_fuzzy_tensor(as.matrix(form)))
  }
})

test_that("values outside [0, 1] are refused, with the range and the remedy", {
  expect_refusal(as_fuzzy_tensor(block_matrix(10)), "from 0 to 10(.|\n)*`transform`")
  expect_refusal(as_fuzzy_tensor(block_matrix(-1)), "from -1 to 0")
  expect_refusal(as_fuzzy_tensor(block_matrix(1 + 1e-10)), "to 1.0000000001")
  expect_refusal(as_fuzzy_tensor(block_matrix(2), transform = sqrt), "after `transform`")
  expect_refusal(as_fuzzy_tensor(block_matrix(Inf)), "mode1 = \"2\", mode2 = \"4\"\\) is Inf")
  expect_refusal(as_fuzzy_tensor(block_matrix(Inf), transform = fuzzy_rank()), "is Inf")
  expect_refusal(as_fuzzy_tensor(block_matrix(), transform = mean), "vectorised")
  expect_refusal(as_fuzzy_tensor(block_matrix(), transform = function(x) x / x), "NaN")
})

test_that("data that is no tensor is refused", {
  expect_refusal(as_fuzzy_tensor(1:3), "two or more modes")
  expect_refusal(as_fuzzy_tensor(table(1:3)), "at least two modes")
  expect_refusal(as_fuzzy_tensor(data.frame(a = "x", value = 1)), "at least two modes")
  expect_refusal(as_fuzzy_tensor(nyc_routes[0, ]), "no rows")
  expect_refusal(as_fuzzy_tensor(matrix(0, 0, 3)), "no elements")
  expect_refusal(as_fuzzy_tensor(matrix(NA, 2, 2)), "No cell is observed")
  expect_refusal(as_fuzzy_tensor(matrix("a", 2, 2)), "numbers or logicals")
  expect_refusal(as_fuzzy_tensor("data.csv"), "read_tensor")
  expect_refusal(as_fuzzy_tensor(diag(2), agregate = "sum"), "Did you mean `aggregate`")
  expect_refusal(as_fuzzy_tensor(diag(2), absent = 1), "0 or NA")
})

test_that("repeated cells are merged only on request", {
  rows <- data.frame(a = c("x", "x", "x", "y"), b = "u", value = c(0.6, 0.7, NA, 0.1))
  expect_refusal(as_fuzzy_tensor(rows), "a = \"x\", b = \"u\".*0.6 and 0.7(.|\n)*`aggregate`")
  merged <- function(how) {
    as.array(as_fuzzy_tensor(rows, aggregate = how, transform = function(x) x / 2))[, 1] * 2
  }
  expect_equal(
    sapply(c("sum", "mean", "max", "min", "count"), merged),
    cbind(
      sum = c(x = 1.3, y = 0.1),
      mean = c(0.65, 0.1),
      max = c(0.7, 0.1),
      min = c(0.6, 0.1),
      count = 2:1
    )
  )
  expect_identical(as_fuzzy_tensor(rows[c(1, 1, 4), ]), as_fuzzy_tensor(rows[c(4, 1), ]))
})

test_that("the order of the rows reaches no bit of a sum", {
  withr::local_seed(2)
  rows <- data.frame(
    a = sample(3, 200, TRUE),
    b = sample(2, 200, TRUE),
    value = stats::runif(200) / 100
  )
  expect_identical(
    as_fuzzy_tensor(rows, aggregate = "sum"),
    as_fuzzy_tensor(rows[200:1, ], aggregate = "sum")
  )
})

test_that("absent cells are not transformed, and may be unobserved", {
  counts <- table(a = c(1, 1, 2), b = c(1, 1, 2))
  lift <- function(x) 0.5 + x / 10
  values <- function(...) as.vector(as.array(as_fuzzy_tensor(...)))
  expect_equal(values(counts, transform = lift), c(0.7, 0, 0, 0.6))
  expect_equal(values(counts, transform = lift, absent = NA), c(0.7, NA, NA, 0.6))
  expect_equal(values(unclass(counts), transform = lift), c(0.7, 0.5, 0.5, 0.6))
  expect_equal(values(as_fuzzy_tensor(diag(30)), transform = lift), as.vector(lift(diag(30))))
  expect_identical(values(matrix(c(NA, NaN, 0.5, 0), 2)), c(NA, NA, 0.5, 0))
  expect_message(as_fuzzy_tensor(diag(2), absent = NA), "zeros stay zeros")
})

test_that("any storage gives its cells back", {
  withr::local_seed(3)
  for (draw in 1:30) {
    x <- random_array(
      c(6, 7, 5),
      draw %% 2 == 0,
      sample(c(1, 0.02), 1),
      sample(c(0, 0.02, 0.5, 0.97), 1)
    )
    tensor <- as_fuzzy_tensor(x)
    rows <- as.data.frame.table(as.array(tensor))
    expect_identical(unname(as.array(tensor)), x + 0)
    expect_same_cells(as_fuzzy_tensor(rows[!is.na(rows$Freq), ], absent = NA), tensor)
    expect_same_cells(as_fuzzy_tensor(rows[!rows$Freq %in% 0, ]), tensor)
    expect_same_cells(
      as_fuzzy_tensor(
        as.data.frame(tensor),
        absent = if (
          0 %in% as.data.frame(tensor)$value || (anyNA(x) && !anyNA(as.data.frame(tensor)))
        ) {
          NA
        } else {
          0
        }
      ),
      tensor
    )
  }
})

test_that("planted boxes are found with half the cells unobserved", {
  withr::local_seed(4)
  for (dim in list(c(1000, 1000), c(100, 100, 100))) {
    planted <- box_simulate(dim, observations = 4)
    x <- unname(as.array(planted$tensor))
    x[sample(length(x), length(x) / 2)] <- NA
    fit <- head(nclusterbox(x), 10)
    expect_figures(fit, x)
    expect_gt(box_quality(fit, planted$truth), 0.95)
  }
})

test_that("a huge sparse tensor costs only its entries", {
  withr::local_seed(5)
  dim <- c(15000, 15000, 10000)
  cells <- rbind(as.matrix(expand.grid(1:4, 1:4, 1:4)), sapply(dim, sample, 36))
  rows <- as.data.frame(Map(
    function(mode, size) factor(cells[, mode], seq_len(size)),
    c(a = 1, b = 2, c = 3),
    dim
  ))
  tensor <- as_fuzzy_tensor(rows)
  expect_identical(positions(nclusterbox(tensor))[[1]], list(1:4, 1:4, 1:4))
  for (baseline in list(0, "slices", "independence")) {
    whole <- box_fit(
      tensor,
      list(dimnames(tensor), list(1:9000, 1:9000, 1:9000)),
      baseline = baseline
    )
    expect_identical(as.data.frame(whole)$area, c(prod(dim), 9000^3))
  }
  expect_refusal(as.array(tensor), "2,250,000,000,000 cells \\(18 TB\\)")
})

test_that("printing shows how the data was understood", {
  x <- matrix(c(1, 0, NA, 0.5), 2, dimnames = list(who = c("Ann", "B\nob"), what = NULL))
  expect_identical(
    capture.output(as_fuzzy_tensor(x)),
    c(
      "A fuzzy tensor: 2 x 2, 4 cells",
      "  who   2  Ann, B\\nob",
      "  what  2  1, 2",
      "Mean 0.5, from 0 to 1; 50.0% of cells are non-zero and 25.0% unobserved"
    )
  )
})
