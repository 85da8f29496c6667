# boxclust(alpha = 1) beside the authors' program: the share of the RSS explained by 20 and by 10
# boxes, against the program's best with 1,000 and 10,000 starts, and the time against its compute
# time with 1,000.
source("common.R")
program <- find_path("NCLUSTERBOX", "the authors' program")

explained <- function(fit) max(as.data.frame(fit)$explained)

rows <- sapply(chosen(real_tensors), simplify = FALSE, function(name) {
  data <- read_real(name)
  tensor <- as_fuzzy_tensor(data)
  file <- write_rows(data, header = FALSE)
  their_best <- function(boxes) {
    max(vapply(
      c("1000", "10000"),
      function(starts) {
        output <- run_program(program, file, paste("-r 8 -m", starts, "--mss", boxes))$output
        explained(box_fit(tensor, read_boxes(output, tensor, "\t", "|")))
      },
      0
    ))
  }
  theirs <- if (is.null(program)) {
    c(NA, NA, NA)
  } else {
    c(their_best(20), their_best(10), time_program(program, file)$compute)
  }
  set.seed(1)
  ours <- suppressMessages(vapply(
    c(20, 10),
    function(boxes) explained(boxclust(tensor, max_boxes = boxes, alpha = 1)),
    0
  ))
  time <- seconds(function() boxclust(tensor, alpha = 1))
  list(
    fit_20 = ours[1],
    their_20 = theirs[1],
    ratio_20 = ours[1] / theirs[1],
    fit_10 = ours[2],
    their_10 = theirs[2],
    ratio_10 = ours[2] / theirs[2],
    seconds = time,
    time_share = time / theirs[3],
    default_time_share = seconds(function() boxclust(tensor)) / theirs[3]
  )
})
report(rows, c("ratio_20", "ratio_10", "time_share", "default_time_share"))
