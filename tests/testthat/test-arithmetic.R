# The stored values come from a build that cannot fuse a product with a sum. A build that can, as
# on Arm or with -mfma, must give the same bits.
test_that("a seed gives the same boxes and figures on every processor", {
  x <- withr::with_seed(1, array(sample(0:999, 24000, TRUE) / 999, c(40, 30, 20)))
  fits <- seeded(list(
    boxclust(x, alpha = 1),
    boxclust(nyc_routes, alpha = 1, baseline = "slices"),
    nclusterbox(x, max_boxes = 30)
  ))
  expect_snapshot(for (fit in fits) {
    print(as.data.frame(fit)$area)
    writeLines(sprintf("%a", deviance(fit)))
  })
})
