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
      expect_identical(box_stability(fit, 2), rep(1, count))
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

test_that("the map puts boxes that share cells close together", {
  fit <- box_fit(block_matrix(), list(list(1:5, 1:5), list(8:9, 8:9), list(1:5, 1:4)))
  places <- ggplot2::autoplot(fit, "map")$data
  distances <- as.matrix(stats::dist(places[order(places$box), c("x", "y")]))
  expect_equal(unname(distances), 1 - box_jaccard(fit), tolerance = 0.02)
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
