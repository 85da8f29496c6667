# Section 6.1 of the NclusterBox paper: mean quality over 30 draws. NclusterBox, ours and the
# authors', is judged on its first ten boxes, and boxclust() on all that it returns.
source("common.R")
program <- find_path("NCLUSTERBOX", "the authors' program")

their_quality <- function(planted) {
  if (is.null(program)) {
    return(NA)
  }
  file <- write_rows(as.data.frame(planted$tensor), header = FALSE)
  on.exit(unlink(file))
  found <- read_boxes(run_program(program, file, "-m 1000 -r 8")$output, planted$tensor, "\t", "|")
  box_quality(utils::head(found, 10), planted$truth)
}

shapes <- list(matrix = c(1000, 1000), cube = c(100, 100, 100))
cases <- outer(names(shapes), c(1, 2, 4, 8, 16), paste, sep = "_")
rows <- sapply(chosen(cases), simplify = FALSE, function(case) {
  observations <- as.numeric(sub(".*_", "", case))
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
        authors = if (observations == 1) their_quality(planted) else NA
      )
    },
    numeric(4)
  )
  as.list(rowMeans(draws))
})
report(rows)
