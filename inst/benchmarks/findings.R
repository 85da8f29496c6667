# Whether boxes get the right names, carry over to new samples, and are stable only if real.
source("common.R")
source("cases.R")

runs <- list(
  school = function() {
    set.seed(1)
    tensor <- as_box_tensor(read_real("school"))
    people <- dimnames(tensor)$from
    classes <- stats::setNames(sub(".*:", "", people), people)
    fit <- suppressMessages(boxclust(tensor))
    found <- box_annotate(fit, "from", classes)
    best <- found[!duplicated(found$box), ]
    members <- box_factors(fit)$from
    pupils <- stats::setNames(nm = sort(setdiff(classes, "Teachers")))
    report(lapply(pupils, function(class) {
      box <- which.max(apply(members, 2, adjusted_rand, classes == class))
      list(box = box, name = best$class[box], log10_p = log10(best$p_value[box]))
    }))
  },
  cancer = function() {
    rows <- lapply(cancer_sets(data_folder), function(set) {
      set.seed(1)
      # Each diagnosis is split evenly.
      shuffled <- order(set$classes, stats::runif(length(set$classes)))
      first <- sort(shuffled[c(TRUE, FALSE)])
      fit <- suppressMessages(boxclust(set$x[, first]))
      own <- box_factors(fit)[[2]]
      match_of <- function(members, i) class_match(cbind(members, FALSE), set$classes[i])
      list(
        fitted = match_of(own, first),
        reassigned = match_of(box_assign(fit, set$x[, first], 2), first),
        assigned = match_of(box_assign(fit, set$x[, -first], 2), -first)
      )
    })
    report(rows)
    means <- rowMeans(sapply(rows, unlist))
    print(round(c(means, kept = means[["assigned"]] / means[["fitted"]]), 3))
  },
  stability = function() {
    plant <- function(...) function() box_simulate(c(150, 100), 3, 20, ...)
    cases <- list(
      gaussian = plant(family = "gaussian"),
      poisson = plant(family = "poisson"),
      negbin = plant(family = "negbin"),
      binomial = plant(family = "binomial", effect = 100, spread = 0.5),
      fuzzy = plant(observations = 2),
      sparse = function() ring(5000, c(500, 500), 20)
    )
    report(lapply(stats::setNames(nm = names(cases)), function(name) {
      set.seed(1)
      planted <- cases[[name]]()
      family <- if (name == "sparse") "auto" else name
      boxes <- length(planted$truth) + 3
      fit <- boxclust(planted[[1]], alpha = 1, max_boxes = boxes, family = family)
      is_planted <- apply(box_jaccard(fit, planted$truth), 1, max) > 0.5
      stability <- box_stability(fit, 10)
      list(
        found = sum(is_planted),
        least_planted = min(stability[is_planted]),
        most_noise = max(stability[!is_planted]),
        most_noise_unsampled = max(box_stability(fit, 3, "none")[!is_planted])
      )
    }))
  }
)

for (name in chosen(c("stability", if (!is.null(data_folder)) c("school", "cancer")))) {
  runs[[name]]()
}
