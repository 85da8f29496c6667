test_that("a line is a Cartesian product, and a cell's first value holds", {
  tensor <- read_text(
    c("a,b: x  .5", "", "b y;x 1"),
    format = "nclusterbox",
    sep = ": ",
    element_sep = ",;"
  )
  expect_identical(
    as.array(tensor),
    matrix(c(0.5, 0.5, 0, 1), 2, dimnames = list(mode1 = c("a", "b"), mode2 = c("x", "y")))
  )
  expect_identical(
    sum(as.array(read_text("a,b x,y z", format = "nclusterbox", boolean = TRUE, end = "\r\n"))),
    4
  )
})

test_that("a bad line is named", {
  read <- function(...) read_text(c(...), format = "nclusterbox")
  expect_refusal(read("a x 1", "", "a 1"), "Line 3 has 2 field")
  expect_refusal(read("a x 1", "a y 2"), "Line 2 .*from 0 to 1")
  expect_refusal(read("a x y"), "boolean = TRUE")
  expect_refusal(read("a , 1"), "no element in field 2")
  expect_refusal(read(""), "no rows")
  expect_refusal(
    read(paste(c(rep(paste(1:1000, collapse = ","), 3), 1), collapse = " ")),
    "Line 1 .*limit"
  )
})

test_that("tensors come back whole", {
  withr::local_seed(1)
  file <- withr::local_tempfile(fileext = ".gz")
  x <- array(stats::runif(48), c(4, 4, 3))
  x[1, , ] <- x[, 1, ] <- x[, , 2] <- 0
  write_tensor(x, file)
  expect_identical(read_tensor(file, format = "nclusterbox"), as_fuzzy_tensor(x))
  graph <- as_fuzzy_tensor(x, undirected = 1:2, aggregate = "max")
  write_tensor(graph, file)
  again <- read_tensor(file, format = "nclusterbox", undirected = 1:2)
  again$recipe <- graph$recipe
  expect_identical(again, graph)
  write_tensor(diag(2), file, boolean = TRUE)
  expect_identical(readLines(file), c("1 1", "2 2"))
})

test_that("boxes come back, whatever follows them on the line", {
  file <- withr::local_tempfile()
  fit <- seeded(nclusterbox(nyc_routes))
  write_boxes(fit, file)
  expect_identical(unclass(read_boxes(file, names(fit[[1]]))), as.list(fit))
  expect_identical(
    read_boxes(text_file("a,b x 0.5 : 2 1 : 2"), 2)[[1]],
    list(mode1 = c("a", "b"), mode2 = "x")
  )
  write_boxes(list(), file)
  expect_length(read_boxes(file, 2), 0)
  expect_refusal(read_boxes(text_file("a b"), 3), "Line 1")
})

test_that("what the format cannot hold is refused, and the old file stays", {
  folder <- withr::local_tempdir()
  file <- file.path(folder, "tensor")
  writeLines("old", file)
  for (label in c("a b", "a,b", "a\nb", "")) {
    expect_refusal(write_tensor(data.frame(a = label, b = "x"), file), "label .* of mode `a`")
    expect_refusal(write_boxes(list(a = label, b = "x"), file), "label .* of mode `a`")
  }
  expect_refusal(write_tensor(block_matrix(NA), file), "unobserved")
  expect_refusal(write_tensor(block_matrix(), file, boolean = TRUE), "all 0")
  expect_refusal(write_tensor(diag(2), file.path(folder, "no", "tensor")), "folder that exists")
  expect_identical(list.files(folder, all.files = TRUE, no.. = TRUE), "tensor")
  expect_identical(readLines(file), "old")
})
