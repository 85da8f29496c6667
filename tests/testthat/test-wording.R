# What users read at the console. After changing it on purpose, review and accept the snapshots.
visits <- function() {
  x <- block_matrix(0.9)
  x[7:10, 8:10] <- 0.6
  x[1, 1:2] <- c(NA, 0.3)
  dimnames(x) <- list(who = letters[1:10], what = LETTERS[1:10])
  x
}

logins <- data.frame(
  user = c("ann", "bob", "ann", "bob", "cy", "cy"),
  host = c("x", "x", "y", "y", "z", "z"),
  at = c(1, 2, 3, 4, 20, 21)
)

test_that("tensors print", {
  expect_snapshot({
    as_box_tensor(visits())
    summary(as_box_tensor(block_matrix()))
    as_box_tensor(block_matrix(7))
    as_box_tensor(1 - diag(4), undirected = 1:2)
    as_fuzzy_tensor(nyc_routes)
  })
})

test_that("a tensor of format 1 prints", {
  expect_snapshot(readRDS(test_path("fixtures", "format-1.rds"))$tensors$graph)
})

test_that("summaries print", {
  withr::local_seed(1)
  x <- visits()
  fit <- nclusterbox(x)
  expect_snapshot({
    fit
    print(fit, n = 1)
    fit[2]
    nclusterbox(x, max_boxes = 1, baseline = "slices")
    boxclust(x, baseline = "mean")
    boxclust(matrix(1:12 %% 5 / 5, 3), baseline = "mean")
    getf(x > 0.5)
    box_fit(1 - diag(4), list(1:3, 1:3), baseline = 0.5, undirected = 1:2)
  })
})

test_that("the summaries of summaries print", {
  withr::local_seed(1)
  x <- visits()
  expect_snapshot({
    summary(nclusterbox(x))
    summary(boxclust(x, baseline = "mean"))
    summary(getf(x > 0.5))
  })
})

test_that("summaries in other families print", {
  blond <- list(list("Blond", "Blue", c("Male", "Female")))
  # The words are pinned here, and the digits by the tests of each family.
  hide_digits <- function(lines) gsub(" +", " ", gsub("[0-9][0-9.]*", "#", lines))
  values <- clear_case("gaussian")
  expect_snapshot(transform = hide_digits, {
    box_fit(HairEyeColor, blond)
    summary(box_fit(HairEyeColor, blond, baseline = ~ Hair * Sex + Eye))
    box_fit(HairEyeColor, blond, family = "negbin", baseline = "mean")
    box_fit(values$tensor, list(list(1:2, 1:2)))[0]
  })
})

test_that("lists of boxes print", {
  boxes <- box_climb(visits(), Inf)
  expect_snapshot({
    boxes
    print(boxes, n = 1)
    boxes[0]
  })
})

test_that("streams, their boxes and alerts print", {
  stream <- dense_stream(c("user", "host"), 5)
  stream_push(stream, logins[1:4, ], time = "at")
  expect_snapshot({
    dense_stream(c("user", "host"))
    stream
    box_densest(logins, ~ user + host)
    dense_alert(logins, ~ user + host, "at", 5)
    dense_alert(logins[0, ], ~ user + host, "at", 5)
  })
})

test_that("errors about data say what is wrong and what to do", {
  rows <- data.frame(a = c("x", "x"), b = "u", value = c(0.2, 0.4))
  expect_snapshot(error = TRUE, cnd_class = TRUE, nclusterbox("x"))
  expect_snapshot(error = TRUE, {
    nclusterbox(block_matrix(7))
    nclusterbox(matrix(NA_real_, 2, 2))
    nclusterbox(rows[0, ])
    as_box_tensor(rows)
    as_box_tensor(rows, value ~ a + day)
    getf(block_matrix(0.7))
    read_tensor("no-such-file.csv")
  })
})

test_that("errors about arguments name them", {
  x <- visits()
  expect_snapshot(error = TRUE, {
    nclusterbox(x, max_boxes = -1)
    nclusterbox(x, baseline = "median")
    nclusterbox(x, criterion = "BIC")
    nclusterbox(x, maxboxes = 3)
    nclusterbox(x, undirected = c("who", "whom"))
    boxclust(x, baseline = "mean", alpha = 0)
    box_fit(x, list(who = "z", what = "A"))
  })
})

test_that("errors about summaries and streams give a remedy", {
  fit <- seeded(nclusterbox(visits()))
  edited <- fit
  edited[[1]]$who <- "j"
  stream <- dense_stream(c("user", "host"), 5)
  expect_snapshot(error = TRUE, {
    predict(fit, data.frame(who = "a"))
    fit[3]
    deviance(edited)
    stream_push(stream, logins)
    stream_push(stream, logins[2:1, ], time = "at")
    stream_push(stream, logins, -1, "at")
  })
})

test_that("members that do not fit beside the figures are printed below them", {
  women <- list(Class = c("1st", "2nd"), Sex = "Female", Age = "Adult", Survived = "Yes")
  expect_snapshot(box_fit(Titanic, list(women), family = "poisson"))
})
