# Section 6.1 of the NclusterBox paper: mean quality over 30 draws. NclusterBox, ours and the
# authors', is judged on its first ten boxes, and boxclust() on all that it returns.
source("common.R")
program <- find_path("NCLUSTERBOX", "the authors' program")

shapes <- list(matrix = c(1000, 1000), cube = c(100, 100, 100))
cases <- outer(names(shapes), c(1, 2, 4, 8, 16), paste, sep = "_")
rows <- sapply(chosen(cases), simplify = FALSE, function(case) {
  observations <- as.numeric(sub(".*_", "", case))
  compared <- observations == 1 && !is.null(program)
  draws <- vapply(
    1:30,
    function(draw) {
      set.seed(draw)
      planted <- box_simulate(shapes[[sub("_.*", "", case)]], observations = observations)
      fit <- boxclust(planted$tensor)
      c(
        boxclust = box_quality(fit, planted$truth),
        boxclust_exact = length(fit) == 10 &&
          all(apply(box_jaccard(planted$truth, fit), 1, max) == 1),
        nclusterbox = box_quality(head(nclusterbox(planted$tensor), 10), planted$truth),
        authors = if (compared) their_quality(program, planted) else NA
      )
    },
    numeric(4)
  )
  as.list(rowMeans(draws))
})
report(rows)
