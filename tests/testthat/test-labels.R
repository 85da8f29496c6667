labels_of <- function(x) {
  dimnames(as_fuzzy_tensor(data.frame(x = x, y = "y"), ~ x + y, "max"))$x
}

test_that("labels come in natural order, as given", {
  expect_identical(
    labels_of(c("a10", "B1", "a2", "7", "007", "NA")),
    c("007", "7", "a2", "a10", "B1", "NA")
  )
  expect_identical(labels_of(c("10", "-2", "0.5", "0.25")), c("-2", "0.25", "0.5", "10"))
  expect_identical(labels_of(c(1e5, 2^53, 0.5, -0, 0)), c("0", "0.5", "100000", "9007199254740992"))
  expect_identical(labels_of(factor("b", c("c", "b", "a"))), c("c", "b", "a"))
  odd <- c("a b", "a,b", "say \"hi\"", "{x}", "\u00e9")
  expect_identical(labels_of(odd), odd)
  expect_identical(labels_of(c("\u00e9", iconv("\u00e9", "UTF-8", "latin1"))), "\u00e9")
})

test_that("different times keep different labels", {
  noon <- as.POSIXct("2024-10-27 12:00:00", "UTC")
  expect_identical(labels_of(noon + c(60, 0)), c("2024-10-27 12:00:00", "2024-10-27 12:01:00"))
  expect_length(labels_of(noon + c(0, 0.5)), 2)
  expect_length(labels_of(structure(noon - 3600 * c(12, 11), tzone = "Europe/Paris")), 2)
})

test_that("a stream keeps apart the two readings of an hour that the clocks repeat", {
  twice <- structure(as.POSIXct("2024-10-27 00:30:00", "UTC") + c(0, 3600), tzone = "Europe/Paris")
  stream <- dense_stream(c("user", "at"))
  for (row in 1:2) {
    stream_push(stream, data.frame(user = "a", at = twice[row]))
  }
  expect_identical(stream_box(stream)$members$at, paste0("2024-10-27 02:30:00", c("", " +0100")))
})

test_that("many labels are numbered and ordered as a few are", {
  withr::local_seed(1)
  for (labels in list(paste0("u", 1:7e4), paste0("customer_", 1:3000), -5:3000, 7001L * 1:3000)) {
    expect_identical(labels_of(sample(c(labels, labels[1:9]))), as.character(labels))
  }
})

test_that("a missing label is an error with its row", {
  for (x in list(
    c("a", NA),
    c(1, NaN),
    factor(c("a", NA)),
    addNA(c("a", NA)),
    Sys.Date() + c(0, NA)
  )) {
    expect_refusal(labels_of(x), "Column `x` has a missing label in row 2")
  }
})

test_that("dimnames are completed, or their clash is named", {
  x <- array(1, c(2, 1, 1), list(value = NULL, box = "b", value = "v"))
  expect_named(as.data.frame(as_fuzzy_tensor(x)), c("value", "box", "value.1", "value.2"))
  expect_named(
    as.data.frame(box_fit(x, list(1, "b", "v")))[1:3],
    c("box", "size_value", "size_box")
  )
  twice <- matrix(1:6, 3, dimnames = list(gene = c("a", "a", "a.1"), kind = c("x", "x")))
  made <- evaluate_promise(as.array(as_box_tensor(twice)))
  expect_length(made$messages, 1)
  expect_match(made$messages, "`gene` and `kind` were made unique.*\"a.2\"")
  expect_identical(dimnames(made$result), list(gene = c("a", "a.2", "a.1"), kind = c("x", "x.1")))
  expect_equal(unname(made$result), unname(twice))
  expect_refusal(
    as_fuzzy_tensor(matrix(1, 2, 2, dimnames = list(NULL, c("a", NA)))),
    "Element 2 of mode `mode2`"
  )
})

test_that("ids that a double cannot keep apart are refused", {
  expect_refusal(labels_of(c(1, 1234567890123456789)), "`x` has 12345678901234567.. in row 2")
  ids <- c("1234567890123456788", "1234567890123456789")
  expect_identical(labels_of(rev(ids)), ids)
})
