values_of <- function(tensor) unname(as.array(tensor))

test_that("baskets may be ragged or padded", {
  expected <- rbind(c(0, 1, 1, 1), c(1, 0, 1, 0), c(0, 0, 1, 0))
  dimnames(expected) <- list(basket = 1:3, item = c(1, 3, 7, 12))
  for (lines in list(c("3 7 12 ", "1 7 ", "7 7"), c("3,7,12", "1,7,", "7,,"))) {
    expect_identical(as.array(read_text(lines, format = "baskets")), expected)
    expect_refusal(read_text(lines), "format = \"baskets\"")
  }
  excel <- c("sep=;", "3;7;12", "1;7", "7")
  expect_identical(as.array(read_text(excel, format = "baskets")), expected)
  padded <- c("whole milk,bread,tea", "bread,tea,", "tea,,")
  expect_identical(dimnames(read_text(padded, format = "baskets"))$item[3], "whole milk")
  expect_refusal(read_text(padded, header = FALSE), "format = \"baskets\"")
  frame <- utils::read.csv(text = padded, header = FALSE)
  expect_refusal(as_fuzzy_tensor(frame), "format = \"baskets\"")
})

test_that("no comment of an edge list becomes a header or a label", {
  snap <- c("# Directed graph, \"a\"", "# FromNodeId\tToNodeId", "0\t1", "0\t10", "2\t1")
  expected <- matrix(c(1, 1, 1, 0), 2, dimnames = list(from = c(0, 2), to = c(1, 10)))
  expect_identical(as.array(read_text(snap, format = "edges")), expected)
  konect <- c("% asym posweighted", "% 3 2 2", "0 1 2 900", "0 10\t2 901 ", "2  1 2 902")
  expect_identical(as.array(read_text(konect, format = "edges")), 2 * expected)
  expect_identical(as.array(read_text(konect, ~ from + to, format = "edges")), expected)
  expect_identical(as.array(read_text(paste0(snap, "\t"), format = "edges")), expected)
  expect_refusal(read_text(c("Source,Target", "1,2"), format = "edges"), "`skip`")
})

test_that("a FROSTT file has a mode for each index", {
  file <- withr::local_tempfile(fileext = ".TNS")
  writeLines(c("# a note", "1 1 1 0.5", "2 1 1 1", "4 1 2 -3"), file)
  expect_identical(values_of(read_tensor(file)), array(c(0.5, 1, 0, 0, 0, 0, 0, -3), c(4, 1, 2)))
  expect_refusal(read_text("1 99999999 1", format = "tns"), "unused elements")
  for (index in c("0", "1.5", "99999999999", "x")) {
    expect_refusal(read_text(c("1 1 1", paste(index, "1 1")), format = "tns"), "Line 2 ")
  }
})

test_that("Matrix Market files give what Matrix::readMM() gives", {
  skip_if_not_installed("Matrix")
  for (lines in list(
    c("%%MatrixMarket matrix coordinate real general", "% note", "3 4 2", "1 2 -1.5e0", " 2  3 4"),
    c("%%MatrixMarket MATRIX Coordinate Pattern Symmetric", "4 4 2", "2 1", "3 3"),
    c("%%MatrixMarket matrix coordinate integer symmetric", "3 3 2", "3 1 7", "2 2 5"),
    c("%%MatrixMarket matrix coordinate integer general", "2 2 2", "1 1 7", "1 1 5"),
    c("%%MatrixMarket matrix coordinate real general", "2 2 0")
  )) {
    expected <- as.matrix(Matrix::readMM(text_file(lines))) + 0
    expect_identical(values_of(read_text(lines, format = "mtx")), unname(expected))
  }
})

test_that("Matrix Market arrays go down the columns", {
  read <- function(kind, ...) {
    values_of(read_text(c(paste("%%matrixmarket matrix array real", kind), ...), format = "mtx"))
  }
  expect_identical(read("general", "2 3", 1:6), matrix(1:6 + 0, 2))
  expect_identical(read("symmetric", "2 2", 1:3), matrix(c(1, 2, 2, 3), 2))
  expect_identical(read("skew-symmetric", "2 2", 5), matrix(c(0, 5, -5, 0), 2))
  expect_refusal(read("general", "90000000 90000000", 1), "declares")
})

test_that("a Matrix Market file must hold what it declares", {
  read <- function(...) {
    read_text(c("%%MatrixMarket matrix coordinate real symmetric", ...), format = "mtx")
  }
  expect_refusal(read("2 2 2", "1 1 1"), "declares 2 entries")
  expect_refusal(read("2 2 1", "3 1 1"), "Line 3 has the index 3")
  expect_refusal(read("2 2 2", "2 1 1", "1 2 1"), "Line 4 .*triangle")
  expect_refusal(read("2000000000 2000000000 1", "1 1 1"), "limit")
  expect_refusal(read("99999999 99999999 1", "1 1 1"), "unused elements")
  expect_refusal(read("2 -2 1", "1 1 1"), "size line")
  expect_refusal(read_text("1 1 1", format = "mtx"), "banner")
})

test_that("a title above baskets is no basket", {
  baskets <- c("bread,milk", "bread,eggs,tea", "milk", "tea,milk", "eggs,bread")
  clean <- as.array(read_text(baskets, format = "baskets"))
  for (top in list("Sales of May", "item1,item2,item3", c("Sales of May", "From the till"))) {
    expect_error(read_text(c(top, baskets), format = "baskets"), "Line 1 looks like a title")
    skipped <- read_text(c(top, baskets), format = "baskets", skip = length(top))
    expect_identical(as.array(skipped), clean)
  }
  expect_identical(dim(read_text(c("caviar", baskets), format = "baskets", skip = 0)), c(6L, 5L))
  expect_identical(dim(read_text(c("9", "1 2", "1 2", "2 1"), format = "baskets")), c(4L, 3L))
})

test_that("a header that declares a huge size is refused before anything is made of that size", {
  banner <- function(kind) paste("%%MatrixMarket matrix", kind, "real general")
  refuses <- function(lines, pattern, format = "mtx") {
    expect_refusal(read_text(lines, format = format), pattern)
  }
  refuses(c(banner("coordinate"), "90000000 90000000 1", "1 1 1"), "unused elements")
  refuses(c(banner("coordinate"), "9 9 9000000000000", "1 1 1"), "declares")
  refuses(c(banner("coordinate"), "9999999999999999 2 1", "1 1 1"), "the limit is")
  refuses(c(banner("array"), "90000000 90000000", "1"), "declares")
  refuses("90000000 90000000 90000000 1", "unused elements", "tns")
})
