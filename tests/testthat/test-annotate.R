test_that("the table is that of Fisher's test, among the elements of known class", {
  fit <- seeded(boxclust(nyc_routes, max_boxes = 3))
  airports <- box_factors(fit)$dest
  classes <- ifelse(airports[, 2], "blue", c("odd", "even"))
  classes[1:9] <- NA
  found <- box_annotate(fit, "dest", rev(classes))
  expect_named(found, c("box", "class", "members", "expected", "p_value"))
  tables <- Map(
    function(box, class) table(!airports[, box], classes != class),
    found$box,
    found$class
  )
  p <- vapply(tables, function(x) stats::fisher.test(x, alternative = "greater")$p.value, 0)
  expect_equal(found$p_value, stats::p.adjust(p, "holm"))
  expect_equal(found$members, vapply(tables, `[`, 0L, 1))
  expect_equal(found$expected, vapply(tables, function(x) sum(x[1, ]) * sum(x[, 1]) / sum(x), 0))
  expect_identical(box_names(fit, found)[2], "blue")
  expect_identical(box_annotate(fit, 3, c(classes, classes)), found)
  expect_output(print(fit, names = found), "2 +blue ")
  expect_output(print(fit, names = c("a\nb", NA, "")), "a\\nb", fixed = TRUE)
  expect_identical(nrow(box_annotate(fit[0], "dest", classes)), 0L)
  expect_message(box_annotate(fit, "dest", classes[-1]), "not counted")
  expect_error(box_annotate(fit, "dest", unname(classes)), "no names", class = "boxclust_error")
  expect_error(box_annotate(fit, "month", classes), "no element", class = "boxclust_error")
  expect_error(print(fit, names = "one"), "3 strings", class = "boxclust_error")
})

test_that("each of the school's classes names its box", {
  fit <- seeded(boxclust(real_tensor("school")))
  members <- box_factors(fit)$from
  classes <- stats::setNames(sub(".*:", "", rownames(members)), rownames(members))
  names <- box_names(fit, box_annotate(fit, "from", classes))
  for (class in setdiff(classes, "Teachers")) {
    expect_identical(names[which.max(stats::cor(members, classes == class))], class)
  }
})
