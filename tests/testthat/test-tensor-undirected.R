test_that("an edge is one cell, however it is listed", {
  edges <- data.frame(
    from = c("b", "a", "c", "c"),
    to = c("a", "b", "b", "c"),
    value = c(1, 1, 0.5, 0.3)
  )
  tensor <- as_fuzzy_tensor(edges, undirected = c("from", "to"))
  labels <- list(from = letters[1:3], to = letters[1:3])
  x <- matrix(c(NA, 1, 0, 1, NA, 0.5, 0, 0.5, NA), 3, dimnames = labels)
  expect_identical(as.array(tensor), x)
  expect_identical(summary(tensor)[c("cells", "mean")], list(cells = 3, mean = 0.5))
  for (form in list(
    x,
    replace(x, lower.tri(x, TRUE), 0),
    replace(x, upper.tri(x), NA),
    as_fuzzy_tensor(edges)
  )) {
    expect_same_cells(as_fuzzy_tensor(form, undirected = 2:1), tensor)
  }
  edges$value[1] <- 0.2
  expect_refusal(as_fuzzy_tensor(edges, undirected = 1:2), "two directions(.|\n)*`aggregate`")
  expect_refusal(as_fuzzy_tensor(edges, undirected = c("from", "too")), "two different modes")
})

test_that("symmetric data gets one message", {
  x <- kronecker(diag(2), matrix(1, 3, 3))
  for (y in list(x, kronecker(diag(30), x))) {
    messages <- capture_messages(fit <- nclusterbox(y))
    expect_match(messages, "undirected = c(\"mode1\", \"mode2\")", fixed = TRUE)
    expect_length(messages, 1)
    expect_silent(communities <- nclusterbox(y, undirected = 1:2))
    expect_same_boxes(communities, fit)
    expect_silent(nclusterbox(replace(y, 2, 0)))
    expect_silent(nclusterbox(replace(y, 2, 0.5)))
  }
})
