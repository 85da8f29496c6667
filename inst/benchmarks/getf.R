# getf() beside the authors' R code, in the four scenarios of the GETF appendix: five planted boxes,
# at most ten asked for. Error is the share of cells that differ from the noise-free tensor.
source("common.R")
authors_file <- find_path("GETF", "the authors' code")
authors <- new.env()
if (!is.null(authors_file)) {
  sys.source(authors_file, authors)
}

reconstruct <- function(factors, dim) {
  boxes <- lapply(seq_len(NCOL(factors[[1]])), function(box) {
    lapply(factors, function(f) which(cbind(f)[, box] > 0))
  })
  Reduce(function(x, box) do.call(`[<-`, c(list(x), unname(box), TRUE)), boxes, array(FALSE, dim))
}

shapes <- list("500x2" = rep(500, 2), "100x3" = rep(100, 3), "40x4" = rep(40, 4))
cases <- expand.grid(
  flip = c(0, 0.01),
  density = c(0.1, 0.3),
  shape = names(shapes),
  stringsAsFactors = FALSE
)
row.names(cases) <- paste0(cases$shape, "_density_", cases$density, "_flip_", cases$flip)

rows <- sapply(chosen(row.names(cases)), simplify = FALSE, function(name) {
  dim <- shapes[[cases[name, "shape"]]]
  draws <- vapply(
    seq_len(c(20, 10, 4)[length(dim) - 1]),
    function(draw) {
      set.seed(draw)
      planted <- box_simulate(dim, 5, density = cases[name, "density"], flip = cases[name, "flip"])
      x <- unname(as.array(planted$tensor))
      clean <- reconstruct(box_factors(box_fit(x, planted$truth)), dim)
      error <- function(factors) mean(reconstruct(factors, dim) != clean)
      theirs <- c(NA, NA)
      if (!is.null(authors_file)) {
        elapsed <- system.time(factors <- authors$GETF_CP(x, B_num = 10))[[3]]
        theirs <- c(error(factors), elapsed)
      }
      c(
        error = error(box_factors(getf(x, max_boxes = 10))),
        unrefined = error(box_factors(getf(x, max_boxes = 10, refine = FALSE))),
        their_error = theirs[1],
        seconds = seconds(function() getf(x, max_boxes = 10), most = 3),
        their_seconds = theirs[2]
      )
    },
    numeric(5)
  )
  means <- as.list(rowMeans(draws))
  c(means, speedup = means$their_seconds / means$seconds)
})
if (length(rows) > 0) {
  report(rows, "speedup")
  cat(
    "Mean error:",
    mean(sapply(rows, `[[`, "error")),
    "against",
    mean(sapply(rows, `[[`, "their_error")),
    "\n"
  )
}

if (length(chosen("rounded")) > 0) {
  cat(
    "Quality on rounded 100 x 100 x 100 tensors at 8 observations:",
    mean(vapply(
      1:30,
      function(draw) {
        set.seed(draw)
        planted <- box_simulate(rep(100, 3), observations = 8)
        box_quality(getf(planted$tensor, transform = fuzzy_threshold(0.5)), planted$truth)
      },
      0
    )),
    "\n"
  )
}

if (length(chosen("five_way")) > 0) {
  file <- tempfile()
  set.seed(1)
  saveRDS(
    as.array(box_simulate(rep(50, 5), 5, density = 0.3, flip = 0.01)$tensor) > 0,
    file,
    compress = FALSE
  )
  memory <- peak_memory("getf(x)", sprintf("x <- readRDS(%s)", deparse(file)))
  x <- readRDS(file)
  cat("50^5 cells:", system.time(getf(x))[[3]], "seconds,", round(memory), "MB beyond the input\n")
}
