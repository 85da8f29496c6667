test_that("new elements join their planted boxes in every family", {
  withr::local_seed(1)
  for (family in names(family_titles)) {
    spread <- if (family != "fuzzy") 0.3
    effect <- if (family == "binomial") 100
    planted <- box_simulate(c(150, 120), 2, 40, family = family, spread = spread, effect = effect)
    x <- as.matrix(planted$tensor)
    fit <- boxclust(x[, 1:80], family = family, max_boxes = 2)
    truth <- planted$truth[max.col(box_jaccard(fit, planted$truth), "first")]
    wanted <- vapply(truth, function(box) colnames(x)[81:120] %in% box[[2]], logical(40))
    joins <- box_assign(fit, x[, 81:120], 2)
    expect_identical(rownames(joins), colnames(x)[81:120])
    expect_gt(mean(joins == wanted), 0.93)
    expect_identical(box_assign(fit, t(x[150:1, 81:120]), 2, threads = 1), joins)
  }
})

test_that("memberships are those of a Poisson regression with the element's own margin", {
  withr::local_seed(2)
  # The box is most of each column, so a margin fitted first would absorb it.
  draw <- function(ratios, busy) {
    means <- outer(1:60, ratios, function(row, ratio) 5 * ifelse(row <= 40, ratio, 1))
    matrix(stats::rpois(length(means), means * rep(busy, each = 60)), 60)
  }
  x <- draw(rep(c(3, 1), each = 20), stats::rlnorm(40))
  fit <- box_fit(x, list(list(1:40, 1:20)), family = "poisson")
  model <- summary_parts(fit)$model
  new <- draw(seq(1, 3, length.out = 50), c(50, stats::rlnorm(49)))
  gains <- apply(new, 2, function(y) {
    loss <- function(effect) {
      offset <- log(model$weights[[1]][1:60]) + effect * (1:60 <= 40)
      stats::glm(y ~ 1, stats::poisson, offset = offset)$deviance
    }
    loss(0) - loss(model$effects)
  })
  clear <- abs(gains) > 2
  expect_gt(sum(clear), 40)
  expect_identical(unname(box_assign(fit, new, 2)[clear, 1]), gains[clear] > 0)
})

test_that("new rows go through the recipe, and are matched by label", {
  withr::local_seed(3)
  x <- as.array(box_simulate(c(a = 40, b = 30, c = 4), 2, c(12, 10, 2), family = "poisson")$tensor)
  rows <- as.data.frame.table(x, responseName = "n", stringsAsFactors = FALSE)
  rows$time <- 2
  events <- rows[rep(seq_len(nrow(rows)), rows$n), 1:3]
  agrees <- function(fit, data, mode = "b") {
    own <- box_factors(fit)[[mode]]
    expect_gt(sum(own), 0)
    expect_gt(mean(box_assign(fit, data, mode)[rownames(own), ] == own), 0.93)
  }
  counted <- boxclust(~ a + b + c, data = events)
  agrees(counted, events)
  agrees(counted, x)
  agrees(counted, table(events))
  agrees(boxclust(n ~ a + b + c + offset(log(time)), data = rows), rows)
  agrees(boxclust(x, baseline = ~ a + b * c), x)
  agrees(boxclust(x, baseline = ~ a * c + b), x)
  agrees(boxclust(x, transform = function(x) -log1p(x)), x, "a")
  agrees(boxclust(x + 1, transform = function(x) x^1.5 / 7), x + 1, "a")
  seen <- rows[sample(nrow(rows), 2000), ]
  agrees(boxclust(n ~ a + b + c, data = seen, absent = NA, family = "poisson"), seen)
  agrees(boxclust(nyc_routes, max_boxes = 3), nyc_routes, "dest")
  agrees(boxclust(nyc_routes, max_boxes = 3, family = "binomial"), nyc_routes, "dest")
  agrees(nclusterbox(nyc_routes, max_boxes = 3, baseline = "slices"), nyc_routes, "dest")
  expect_identical(dim(box_assign(counted[0], x, "b")), c(30L, 0L))
  expect_message(box_assign(counted, rbind(events, "other"), "b"), "left out") |> suppressMessages()
  refused <- function(data, text) {
    expect_error(box_assign(counted, data, "b"), text, class = "boxclust_error")
  }
  refused(-x, "cannot hold")
  refused(x[, 1, ], "drop = FALSE")
  refused(events[-1], "no column")
  refused(events[0, ], "no rows")
  refused(transform(events, a = "other"), "none of the fit's labels")
})

test_that("new vertices, baskets and times of an undirected graph are placed", {
  edges <- stats::setNames(as.data.frame(t(utils::combn(letters[1:6], 2))), c("from", "to"))
  edges <- rbind(edges, data.frame(from = letters[7:16], to = letters[17:26]))
  fit <- seeded(nclusterbox(edges, undirected = 1:2, max_boxes = 1))
  new <- data.frame(from = c("in", "in", "c", "d", "e", "out"), to = c("a", "b", rep("in", 3), "z"))
  expect_identical(box_assign(fit, new, "from")[, 1], c(`in` = TRUE, out = FALSE))
  expect_error(box_assign(fit, edges, "from"), "no new vertex", class = "boxclust_error")
  fit <- seeded(nclusterbox(cbind(edges, day = "Mon"), undirected = 1:2, max_boxes = 1))
  later <- data.frame(from = edges$to, to = edges$from, day = rep(c("Tue", "Wed"), c(14, 11)))
  expect_identical(box_assign(fit, later, "day")[, 1], c(Tue = TRUE, Wed = FALSE))
  fit <- seeded(nclusterbox(c(rep(list(letters[1:3]), 5), as.list(letters[4:9])), max_boxes = 1))
  expect_identical(unname(box_assign(fit, list(c("c", "a", "a"), "a"), 1)[, 1]), c(TRUE, FALSE))
})

test_that("predict() tells all the boxes that hold each row", {
  fit <- seeded(boxclust(nyc_routes, max_boxes = 4))
  holds <- function(rows) {
    vapply(fit, function(box) Reduce(`&`, Map(`%in%`, rows[names(box)], box)), logical(nrow(rows)))
  }
  expect_identical(predict(fit, nyc_routes, type = "boxes"), holds(nyc_routes))
  expect_identical(predict(fit, type = "boxes"), holds(augment(fit)))
})
