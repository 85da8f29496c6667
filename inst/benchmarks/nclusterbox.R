# nclusterbox() beside the authors' program, with 1,000 starts: compute time on a ready tensor,
# the whole time from a file, and peak memory from a file.
source("common.R")
program <- find_path("NCLUSTERBOX", "the authors' program")

rows <- sapply(chosen(c(real_tensors, names(planted_tensors))), simplify = FALSE, function(name) {
  data <- tensor_rows(name)
  file <- write_rows(data, header = TRUE)
  theirs <- if (is.null(program)) {
    no_program
  } else {
    time_program(program, write_rows(data, header = FALSE))
  }
  tensor <- as_fuzzy_tensor(data)
  rm(data)
  set.seed(1)
  compute <- seconds(function() nclusterbox(tensor))
  whole <- seconds(function() nclusterbox(read_tensor(file)))
  memory <- peak_memory(sprintf("nclusterbox(read_tensor(%s))", deparse(file)))
  list(
    compute = compute,
    their_compute = theirs$compute,
    compute_speedup = theirs$compute / compute,
    whole = whole,
    their_whole = theirs$whole,
    whole_speedup = theirs$whole / whole,
    mb = memory,
    their_mb = theirs$memory,
    memory_share = memory / theirs$memory
  )
})
report(rows, c("compute_speedup", "whole_speedup", "memory_share"))
