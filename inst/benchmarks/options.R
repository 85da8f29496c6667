# Slice starts, a baseline by slices and undirected modes, beside the authors' program. Both are
# given the starts ready. Compute time.
source("common.R")
program <- find_path("NCLUSTERBOX", "the authors' program")

cases <- list(
  retweets_slice_starts = list(data = "retweets", mode = "team"),
  school_slice_starts = list(data = "school", mode = "hour"),
  school_slices = list(data = "school", baseline = "slices"),
  umls_slices = list(data = "umls", baseline = "slices"),
  flights_slices = list(data = "flights", baseline = "slices"),
  nci60_slices = list(data = "nci60", baseline = "slices"),
  retweets_slices = list(data = "retweets", baseline = "slices"),
  school_undirected = list(data = "school", undirected = 2:3),
  hospital_undirected = list(data = "hospital", undirected = 2:3)
)

rows <- lapply(if (!is.null(data_folder)) cases[chosen(names(cases))], function(case) {
  data <- read_real(case$data)
  tensor <- as_fuzzy_tensor(data, undirected = case$undirected)
  starts <- if (is.null(case$mode)) 1000 else box_starts(tensor, Inf, "slice", case$mode)
  options <- c(if (!is.null(case$baseline)) "-e", if (!is.null(case$undirected)) "-c 2")
  if (!is.null(case$mode)) {
    file <- write_boxes(starts, tempfile(), sep = "\t", element_sep = "|")
    options <- c("--pds '\t' --pes '|' -p", file)
  }
  theirs <- no_program
  if (!is.null(program)) {
    theirs <- time_program(
      program,
      write_rows(data, header = FALSE),
      paste(c("-m 1000", options), collapse = " ")
    )
  }
  baseline <- if (is.null(case$baseline)) "mean" else case$baseline
  set.seed(1)
  compute <- seconds(function() nclusterbox(tensor, starts = starts, baseline = baseline))
  list(compute = compute, their_compute = theirs$compute, speedup = theirs$compute / compute)
})
report(rows, "speedup")
