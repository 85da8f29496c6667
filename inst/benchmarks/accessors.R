# Seconds for each accessor and plot, on summaries of the two largest real tensors.
source("common.R")
grDevices::png(tempfile(), 1000, 700)

calls <- alist(
  print = utils::capture.output(fit),
  summary = summary(fit),
  table = as.data.frame(fit),
  subset = fit[-1],
  members = box_members(fit),
  factors = box_factors(fit),
  predict = predict(fit, rows),
  fitted = fitted(fit),
  residuals = residuals(fit),
  glance = glance(fit),
  augment = augment(fit),
  jaccard = box_jaccard(fit),
  quality = box_quality(fit, fit),
  elbow = plot(fit),
  heatmap = plot(fit, "heatmap"),
  members_plot = plot(fit, "members"),
  map = plot(fit, "map")
)
times <- sapply(
  chosen(intersect(c("retweets", "babynames"), real_tensors)),
  simplify = FALSE,
  function(name) {
    rows <- read_real(name)
    set.seed(1)
    fits <- list(boxclust = boxclust(rows), nclusterbox = nclusterbox(rows))
    lapply(fits, function(fit) {
      vapply(
        calls,
        function(call) seconds(function() eval(call, list(fit = fit, rows = rows)), most = 3),
        0
      )
    })
  }
)
print(round(do.call(cbind, unlist(times, recursive = FALSE)), 3))
