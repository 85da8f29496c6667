# The authors' program prints six digits, and breaks ties between equally good boxes its own way.
expect_published <- function(fit, name, in_order, same_count = TRUE) {
  expected <- expected_boxes(name)
  table <- as.data.frame(fit)
  first <- seq_len(in_order)
  column <- intersect(c("density", "excess"), names(expected$table))
  expect_identical(box_keys(fit[first]), box_keys(expected$boxes[first]))
  expect_equal(table[[column]][first], expected$table[[column]][first], tolerance = 1e-5)
  expect_equal(table$rss[first], expected$table$rss[first], tolerance = 1e-5)
  if (same_count) {
    expect_same_boxes(fit, expected$boxes)
    expect_equal(table$rss, expected$table$rss, tolerance = 1e-5)
  }
}

test_that("school gives the 77 maxima and Table 6", {
  school <- real_tensor("school")
  expect_same_boxes(box_climb(school, Inf), expected_boxes("school_maxima")$boxes)
  fit <- quietly(nclusterbox(school, starts = Inf))
  expect_published(fit, "school", 18)
  expect_identical(box_elbow(fit), 13L)
})

test_that("retweets gives Table 1", {
  fit <- seeded(nclusterbox(real_tensor("retweets")))
  expect_published(fit, "retweets_top7", 7, same_count = FALSE)
  expect_equal(round(as.data.frame(fit)$rss[7], 1), 33110.3)
  expect_identical(box_elbow(fit), 7L)
})

test_that("slice starts give the paper's TriclusterBox results", {
  retweets <- real_tensor("retweets")
  fit <- nclusterbox(retweets, starts = box_starts(retweets, type = "slice", mode = "team"))
  expect_published(fit, "retweets_team_slices_top6", 6, same_count = FALSE)
  school <- real_tensor("school")
  fit <- quietly(nclusterbox(school, starts = box_starts(school, type = "slice", mode = "hour")))
  expect_identical(lapply(fit, lengths), list(c(hour = 8L, from = 112L, to = 112L)))
  expect_equal(round(as.data.frame(fit)$density, 3), 0.151)
})

test_that("NclusterBox01 on retweets gives Table 2", {
  retweets <- real_tensor("retweets")
  rows <- as.data.frame(retweets)
  rounded <- as_fuzzy_tensor(droplevels(rows[rows$value >= 0.5, ]), ~ week + user + team)
  table <- as.data.frame(box_select(retweets, box_climb(rounded, seeded(box_starts(retweets)))))[
    1:7,
  ]
  expect_identical(table$size_user, c(276L, 200L, 124L, 117L, 188L, 91L, 121L))
  expect_equal(round(table$density, 3), c(0.281, 0.427, 0.520, 0.701, 0.397, 0.707, 0.604))
  expect_equal(round(table$rss[7]), 33279)
})

test_that("the options give the authors' results", {
  fit <- function(name, ...) quietly(nclusterbox(real_tensor(name), starts = Inf, ...))
  expect_published(fit("school", undirected = c("from", "to")), "school_undirected", 18)
  expect_published(fit("umls"), "umls", 14)
  expect_published(fit("umls", baseline = "slices"), "umls_slices_baseline", 14)
  expect_published(fit("umls", baseline = 0.3), "umls_baseline_0.3", 6)
  expect_published(fit("umls", max_boxes = 5), "umls_max5", 5)
})

test_that("hospital gives the authors' boxes, ties aside", {
  expected <- expected_boxes("hospital")
  fit <- quietly(nclusterbox(real_tensor("hospital"), starts = Inf))
  expect_true(all(box_keys(expected$boxes) %in% box_keys(fit)))
  expect_equal(as.data.frame(fit)$rss[1:60], expected$table$rss[1:60], tolerance = 1e-5)
})

test_that("flights gives those of the authors' boxes that are local maxima", {
  flights <- real_tensor("flights")
  expected <- expected_boxes("flights")
  fit <- nclusterbox(flights, starts = Inf)
  expect_published(fit, "flights", 7, same_count = FALSE)
  expect_published(box_select(flights, expected$boxes), "flights", 89)
  # With five modes, the authors' program also returns boxes that one more move would improve.
  x <- as.array(flights)
  moves <- reference_moves(x, NULL)
  unmatched <- expected$boxes[!box_keys(expected$boxes) %in% box_keys(box_climb(flights, Inf))]
  improvable <- vapply(
    unmatched,
    function(box) {
      !is.null(reference_step(x - mean(x), Map(match, box, dimnames(x)), moves, NULL))
    },
    NA
  )
  expect_lte(sum(!improvable), 1)
})

test_that("freebase is summarized, at any baseline", {
  for (baseline in c("mean", "slices")) {
    fit <- seeded(nclusterbox(real_tensor("freebase"), starts = 50, baseline = baseline))
    expect_gt(length(fit), 10)
    expect_true(all(as.data.frame(fit)$gain > 0))
  }
})
