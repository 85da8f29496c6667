types <- c("elbow", "heatmap", "members", "map")

test_that("every accessor and plot keeps its shape on no box, one box and one cell", {
  withr::local_pdf(NULL)
  column <- array(block_matrix()[3:6, 5:7], c(4, 3, 1))
  tensors <- list(
    matrix(0, 3, 3),
    matrix(1, 3, 3),
    matrix(0.5, 3, 3),
    matrix(c(1, 0, 0, 0), 2),
    column
  )
  for (x in tensors) {
    fits <- quietly(list(
      nclusterbox(x),
      boxclust(x, alpha = 1),
      if (!any(x == 0.5) && !all(x == 1)) getf(x)
    ))
    for (fit in Filter(Negate(is.null), fits)) {
      count <- as.integer(length(unique(as.vector(x))) > 1)
      expect_length(fit, count)
      expect_output(print(fit), "summary")
      expect_output(print(summary(fit)), "RSS")
      figures <- glance(fit)[names(glance(fit)) != "elbow"]
      expect_false(anyNA(list(as.data.frame(fit), figures, box_members(fit)), recursive = TRUE))
      expect_identical(unname(lapply(box_factors(fit), dim)), lapply(dim(x), c, count))
      expect_identical(dim(residuals(fit)), dim(x))
      expect_identical(nrow(augment(fit)), sum(x != 0))
      expect_identical(dim(box_jaccard(fit)), c(count, count))
      expect_identical(box_stability(fit, 2, "none"), rep(1, count))
    }
    for (type in types) {
      expect_s3_class(expect_silent(plot(fits[[1]], type = type)), "ggplot")
    }
  }
})

test_that("the heatmap shows the data, with boxes as blocks", {
  withr::local_seed(1)
  for (tie in list(NULL, 1:2)) {
    x <- random_array(c(8, 8, 3), filled = 0.2, missing = 0.1, tie = tie)
    fit <- box_fit(x, list(list(c(2, 5, 7), c(2, 5, 7), 1)), undirected = tie)
    order <- c(2, 5, 7, 1, 3, 4, 6, 8)
    tiles <- ggplot2::autoplot(fit, "heatmap")$data
    expect_equal(tiles$mean, as.vector(apply(x, 1:2, mean, na.rm = TRUE)[order, order]))
    expect_equal(
      ggplot2::autoplot(fit, "heatmap", facet = 3)$data$mean,
      as.vector(x[order, order, ])
    )
  }
  expect_refusal(plot(fit, "heatmap", modes = c("mode1", "week")), "two different modes")
  expect_refusal(plot(fit, "pie"), "`type`")
})

test_that("several summaries share an elbow plot", {
  fit <- seeded(nclusterbox(nyc_routes))
  withr::local_pdf(NULL)
  for (picture in list(
    plot(all = fit, few = fit[1:2]),
    ggplot2::autoplot(all = fit, few = fit[1:2])
  )) {
    expect_identical(levels(picture$data$summary), c("all", "few"))
    expect_equal(picture$data$rss[picture$data$summary == "few"][3], deviance(fit[1:2]))
  }
  expect_identical(levels(plot(fit, list(other = fit))$data$summary), c("nclusterbox", "other"))
})

test_that("the map joins the boxes that share cells, and only those", {
  fit <- box_fit(block_matrix(), list(list(1:5, 1:5), list(8:9, 8:9), list(1:5, 1:4)))
  picture <- ggplot2::autoplot(fit, "map")
  distances <- as.matrix(stats::dist(picture$data[order(picture$data$box), c("x", "y")]))
  expect_lt(distances[1, 3], min(distances[2, -2]))
  expect_equal(picture$layers[[1]]$data$shared, 0.8)
})

test_that("an ordered mode is drawn in order and to scale", {
  withr::local_pdf(NULL)
  days <- as.Date("2024-03-01") + c(0:4, 10:12)
  rows <- expand.grid(shop = letters[1:3], day = days)
  rows$value <- seq_len(24) / 24
  box <- list("a", format(days[c(2, 3, 5, 6)]))
  fit <- box_fit(as_box_tensor(rows, value ~ shop + day), list(box))
  bars <- expect_silent(plot(fit, "timeline"))$data
  expect_equal(bars$from, as.double(days[c(2, 5, 6)]) - 0.5)
  expect_equal(bars$to, as.double(days[c(3, 5, 6)]) + 0.5)
  tiles <- expect_silent(plot(fit, "heatmap"))$data
  expect_equal(tiles$column, as.double(rows$day))
  expect_equal(tiles$mean, rows$value)
  members <- expect_silent(plot(fit, "members"))$data
  expect_equal(members$from[-1] - members$from[2], c(0, 3, 9) / 13)
  for (type in c("heatmap", "timeline")) {
    expect_silent(plot(fit[0], type))
  }
  expect_refusal(plot(fit, "timeline", modes = "shop"), "may be \"day\"")
  expect_refusal(plot(box_fit(block_matrix(), list()), "timeline"), "`ordered =`")
})

test_that("odd ordered modes draw", {
  withr::local_pdf(NULL)
  noon <- as.POSIXct("2024-03-01 12:00", tz = "UTC")
  for (when in list(noon, as.Date(noon), noon + 60 * 1:900, c(0.5, 1, 70), 2001:2002)) {
    rows <- expand.grid(who = c("a", "b"), when = when)
    tensor <- as_box_tensor(rows, ~ who + when, ordered = "when")
    fit <- box_fit(tensor, list(lapply(dimnames(tensor), `[`, 1)))
    for (type in c(types, "timeline")) {
      expect_silent(plot(fit, type))
    }
  }
})

test_that("names label the boxes, and stay text", {
  withr::local_pdf(NULL)
  tensor <- as_box_tensor(block_matrix(), ordered = "mode2")
  fit <- box_fit(tensor, list(list(1:5, 1:5), list(8:9, 8:9)))
  for (type in c(types, "timeline")) {
    built <- ggplot2::ggplot_build(expect_silent(plot(fit, type, names = c("{a}\n", NA))))
    axes <- built$layout$panel_params[[1]]
    text <- c(unlist(lapply(built$data, `[[`, "label")), axes$x$get_labels(), axes$y$get_labels())
    expect_match(text, "{a}\\n", fixed = TRUE, all = FALSE)
  }
  expect_refusal(plot(fit, "map", names = "one"), "`names`")
})

test_that("a strip shows the class of each element", {
  withr::local_pdf(NULL)
  x <- matrix(0.5, 5, 2, dimnames = list(who = letters[1:5], what = c("u", "v")))
  fit <- box_fit(x, list(list(c("a", "b", "d"), "u")))
  classes <- c(d = "x", b = "y", a = "x", e = "y", other = "z")
  layers <- expect_silent(plot(fit, "heatmap", classes = classes))$layers
  strip <- Find(function(layer) inherits(layer$geom, "GeomSegment"), layers)$data
  expect_equal(strip$from, c(0.5, 2.5))
  expect_equal(strip$to, c(2.5, 4.5))
  expect_identical(strip$class, factor(c("x", "y")))
  expect_silent(plot(fit, "members", classes = classes))
  expect_silent(plot(fit, "members", classes = c(e = "in no box")))
  expect_identical(nlevels(lump_classes(factor(letters))), 12L)
  expect_refusal(plot(fit, "heatmap", classes = c("x", "y")), "named by element")
  expect_refusal(plot(fit, "heatmap", classes = c(q = "x")), "no class")
  expect_refusal(plot(fit, "map", classes = classes), "only with")
})

test_that("tiles of listed or sampled cells agree with the whole arrays", {
  withr::local_seed(1)
  x <- matrix(rpois(6e4, outer(rexp(300), rexp(200))), 300)
  bins <- list(rep(1:3, 100), rep(1:2, each = 100))
  plain <- function(x) c(tapply(x, list(bins[[1]][row(x)], bins[[2]][col(x)]), mean, na.rm = TRUE))
  fit <- box_fit(x, list(), family = "poisson", baseline = "independence")
  means <- sampled_tile_means(model_of(fit), bins, identity, TRUE)
  expect_equal(means, list(observed = plain(x), expected = plain(fitted(fit))), tolerance = 0.005)

  x[x < 3] <- NA
  rows <- data.frame(a = factor(row(x)), b = factor(col(x)), value = c(x))[!is.na(x), ]
  fit <- box_fit(as_box_tensor(rows, value ~ a + b, absent = NA), list(), family = "gaussian")
  x <- as.array(summary_parts(fit)$tensor)
  bins <- lapply(dim(x), rep_len, x = 1:2)
  expect_equal(
    listed_tile_means(model_of(fit), bins, identity),
    list(observed = plain(x), expected = plain(fitted(fit) + 0 * x))
  )
})

test_that("long modes and odd labels stay small and stay text", {
  withr::local_pdf(NULL)
  rows <- data.frame(a = paste(strrep("{x} `y`\n", 30), 1:5000), b = c("u", "v"))
  fit <- nclusterbox(rows, starts = Inf)
  for (type in types) {
    built <- ggplot2::ggplot_build(expect_silent(plot(fit, type)))
    expect_lt(nrow(built$data[[1]]), 1000)
  }
})

test_that("labels that differ only near their ends stay apart", {
  titles <- c("Lord of the Rings: The Two Towers", "Lord of the Rings: The Return", "Up", "Up")
  shown <- plot_text(titles, 16)
  expect_equal(duplicated(shown), duplicated(titles))
  expect_match(shown[1], "^Lor.*Towers$")
  expect_lte(max(nchar(shown)), 16)
})
