shop <- data.frame(
  user = c("a", "a", "a", "b", "b", "c"),
  t = c(5, 7, 70, 10, 130, 65),
  spent = c(1, 3, 10, 2, 6, 8)
)

fit_shop <- function(formula, ..., data = shop) {
  tensor <- as_box_tensor(data, formula, ...)
  box_fit(tensor, list(lapply(dimnames(tensor), utils::head, 1)))
}

fitted_units <- function(fit, ...) {
  rows <- augment(fit, ...)
  rows$.fitted + rows$.resid
}

test_that("augment() merges and transforms the response as the fit did", {
  fit <- fit_shop(spent ~ user + I(t %/% 60), aggregate = "sum", transform = fuzzy_linear(0, 20))
  expect_equal(fitted_units(fit, shop), c(4, 4, 10, 2, 6, 8) / 20)
  expect_identical(augment(fit, data = shop), augment(fit, newdata = shop))
  expect_equal(fitted_units(fit), augment(fit)$value)
  expect_named(augment(fit, shop[-3]), c("user", "t", ".fitted", ".box"))
  expect_identical(nrow(augment(fit, shop[0, ])), 0L)
  expect_equal(fitted_units(fit_shop(log(spent) ~ user + t), shop), log(shop$spent))
  expect_equal(fitted_units(fit_shop(scale(spent) ~ user + t), shop[1:2, ]), scale(shop$spent)[1:2])
  expect_refusal(augment(fit, shop, shop), "one of them")
  skip_if_not_installed("tibble")
  expect_s3_class(augment(fit, data = tibble::as_tibble(shop)), "tbl_df")
})

test_that("augment() counts rows, and merges the two directions of an edge", {
  expect_equal(fitted_units(fit_shop(~ user + I(t %/% 60)), shop), c(2, 2, 1, 1, 1, 1))
  expect_equal(fitted_units(quietly(nclusterbox(shop, ~ user + I(t %/% 60))), shop), rep(1, 6))
  edges <- data.frame(a = c("x", "y", "y"), b = c("y", "x", "z"), w = c(1, 2, 5))
  tensor <- as_box_tensor(edges, w ~ a + b, "sum", undirected = 1:2)
  expect_equal(fitted_units(box_fit(tensor, list(list("x", "y"))), edges), c(3, 3, 5))
})

test_that("a tensor that is converted again replays both conversions", {
  first <- as_box_tensor(shop, spent ~ user + I(t %/% 60), "sum", sqrt)
  fit <- nclusterbox(first, transform = fuzzy_linear(0, 4))
  expect_equal(fitted_units(fit, shop), sqrt(c(4, 4, 10, 2, 6, 8)) / 4)
})

test_that("the zeros of a table are not transformed in new data either", {
  counts <- table(a = c(1, 1, 2), b = c(1, 1, 2))
  fit <- quietly(nclusterbox(counts, transform = function(x) 0.5 + x / 10))
  expect_equal(fitted_units(fit, as.data.frame(counts)), c(0.7, 0, 0, 0.6))
})

test_that("a transform that depends on all the values maps some of them as it did in the fit", {
  transforms <- list(
    fuzzy_rank(),
    fuzzy_linear(),
    function(x) x / max(x),
    function(x) rank(x) / length(x),
    function(x) x >= stats::median(x),
    function(x) as.vector(scale(x))
  )
  for (transform in transforms) {
    fit <- fit_shop(spent ~ user + t, transform = transform)
    expect_equal(fitted_units(fit, shop[c(2, 5), ]), transform(shop$spent)[c(2, 5)] + 0)
  }
  unseen <- function(transform) {
    fit <- fit_shop(spent ~ user + t, transform = transform)
    fitted_units(fit, data.frame(user = "a", t = 5, spent = c(4.5, 20)))
  }
  expect_equal(unseen(fuzzy_rank()), c(0.5, 1))
  expect_equal(unseen(fuzzy_linear()), c(0.45, 1))
  expect_equal(unseen(function(x) x / max(x)), c(0.45, 2))
  expect_equal(unseen(function(x) log(x)), log(c(4.5, 20)))
  expect_message(expect_equal(unseen(function(x) rank(x)), c(3.5, NA)), "outside their range")
})

test_that("predict() computes terms as lm() would", {
  fit <- local({
    width <- 60
    bin <- function(x) x %/% width
    fit_shop(~ user + I(t = bin(t)) + I(t %/% width))
  })
  width <- 1
  row <- data.frame(user = "a", t = 59)
  expect_identical(predict(fit, row), fitted(fit)[1])
  expect_identical(predict(unserialize(serialize(fit, NULL)), row), fitted(fit)[1])
  named <- fit_shop(~ user + I(hour = t %/% 60))
  expect_identical(predict(named, data.frame(user = "a", t = 59, hour = 2)), fitted(named)[1])
  expect_identical(predict(named, data.frame(user = "a", hour = 0)), fitted(named)[1])
  expect_refusal(predict(named, data.frame(user = "a")), "no column `t`")
})

test_that("a recipe keeps nothing that its terms and transform do not name", {
  tensor <- local(envir = new.env(parent = environment(as_box_tensor)), {
    large <- t <- x <- stats::runif(1e5)
    width <- 60
    halve <- function(x, times) if (times == 0) x else halve(x / 2, times - 1)
    rows <- data.frame(user = "a", t = c(1, 100), spent = c(4, 8))
    quarter <- function(x) {
      large <- halve(x, 2)
      large
    }
    as_box_tensor(rows, spent ~ user + I(t %/% width), transform = quarter)
  })
  expect_lt(length(serialize(tensor, NULL)), 2e4)
  fit <- box_fit(tensor, list(list("a", "0")))
  expect_equal(fitted_units(fit, data.frame(user = "a", t = 0, spent = 100)), 25)
  bounded <- as_fuzzy_tensor(matrix(stats::runif(1e5), 100), transform = fuzzy_linear())
  expect_lt(length(serialize(bounded$recipe, NULL)), 2e4)
})

test_that("the same instants in another time zone are the same elements", {
  rows <- data.frame(at = as.POSIXct("2024-01-01", "UTC") + 3600 * c(0, 0, 9), user = "a")
  moved <- rows
  attr(moved$at, "tzone") <- "Asia/Tokyo"
  for (formula in c(~ at + user, ~ format(at, "%H") + user)) {
    fit <- fit_shop(formula, data = rows)
    expect_equal(expect_silent(predict(fit, moved)), c(2, 2, 1), tolerance = 0.01)
  }
  daily <- fit_shop(~ at + user, data = rows[1:2, ])
  expect_message(predict(daily, rows[3, ]), "does not have")
})

test_that("an offset is an exposure, added up over the rows of a cell", {
  formula <- spent ~ user + I(t %/% 60) + offset(log(t))
  tensor <- as_box_tensor(shop, formula)
  expect_identical(as.array(tensor)["a", "0"], 4)
  expect_equal(
    tensor$exposure,
    list(index = list(c(1, 2, 1, 3, 2), c(1, 1, 2, 2, 3)), values = c(12, 10, 70, 65, 130))
  )
  dotted <- as_box_tensor(cbind(shop, n = 2), spent ~ . + offset(log(n)))
  expect_named(dimnames(dotted), c("user", "t"))
  expect_refusal(nclusterbox(shop, formula), "exposure")
  expect_refusal(box_fit(tensor, list(list("a", "0")), family = "gaussian"), "exposure")
  expect_refusal(box_densest(shop, formula), "exposure")
  expect_refusal(as_box_tensor(shop, spent ~ user + t + offset(1 / (t - 7))), "row 2 is Inf")
})
