# nclusterbox() beside the authors' program, with 1,000 starts: compute time on a ready tensor,
# the whole time from a file, and peak memory from a file.
source("common.R")
program <- find_path("NCLUSTERBOX", "the authors' program")

rows <- sapply(chosen(c(real_tensors, names(planted_tensors))), simplify = FALSE, function(name) {
  race_program(program, tensor_rows(name))
})
report(rows, c("compute_speedup", "whole_speedup", "memory_share"))
