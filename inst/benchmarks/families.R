# boxclust() with no argument but the data: planted counts and measurements, the diagnoses of gene
# expression sets beside isa2, and held-out ratings beside user and film means.
source("common.R")
source("cases.R")

planted <- list(
  poisson_5 = function() counts(5, 3),
  poisson_1 = function() counts(1, 3),
  poisson_0.3 = function() counts(0.3, 8),
  negbin = function() counts(5, 4, size = 5),
  gaussian = measurements
)
if ("planted" %in% chosen("planted")) {
  report(lapply(planted, function(case) {
    list(quality = mean(vapply(101:120, FUN.VALUE = 0, function(seed) {
      set.seed(seed)
      draw <- case()
      box_quality(boxclust(draw$x), draw$truth)
    })))
  }))
}

if ("cancer" %in% chosen("cancer") && !is.null(data_folder)) {
  rows <- lapply(cancer_sets(data_folder), function(set) {
    set.seed(1)
    time <- system.time(fit <- boxclust(set$x))[["elapsed"]]
    their_time <- system.time(theirs <- isa2::isa(if (min(set$x) > 0) log2(set$x) else set$x))
    list(
      match = class_match(box_factors(fit)[[2]], set$classes),
      boxes = length(fit),
      seconds = time,
      their_match = class_match(theirs$columns != 0, set$classes),
      their_boxes = ncol(theirs$columns),
      their_seconds = their_time[["elapsed"]]
    )
  })
  report(c(rows, list(mean = as.list(rowMeans(sapply(rows, unlist))))))
}

if ("ratings" %in% chosen("ratings")) {
  set.seed(1)
  held <- sample.int(nrow(dslabs::movielens), 1e4)
  train <- dslabs::movielens[-held, ]
  test <- dslabs::movielens[held, ]
  fit <- boxclust(rating ~ userId + movieId, data = train, absent = NA)
  # Film means and then user means of what is left, each shrunk by `prior` ratings.
  by_means <- function(prior) {
    left <- train$rating - mean(train$rating)
    predicted <- mean(train$rating)
    for (column in c("movieId", "userId")) {
      means <- tapply(left, train[[column]], function(x) sum(x) / (length(x) + prior))
      left <- left - means[as.character(train[[column]])]
      own <- means[as.character(test[[column]])]
      predicted <- predicted + ifelse(is.na(own), 0, own)
    }
    predicted
  }
  predictions <- list(
    boxclust = suppressMessages(predict(fit, test)),
    means = by_means(0),
    shrunk_means = by_means(3)
  )
  report(lapply(predictions, function(x) list(rmse = sqrt(mean((x - test$rating)^2)))))
}
