# What the benchmarks share. README.md in this folder says how to run them.
library(boxclust)
options(width = 150)

arguments <- commandArgs(trailingOnly = TRUE)
threads <- 2

# Arguments on the command line pick cases by name.
chosen <- function(names) {
  if (length(arguments) == 0) names else grep(paste(arguments, collapse = "|"), names, value = TRUE)
}

find_path <- function(variable, what) {
  path <- Sys.getenv(variable)
  if (!nzchar(path)) {
    message(variable, " is not set, so ", what, " is left out.")
    return(NULL)
  }
  normalizePath(path, mustWork = TRUE)
}

data_folder <- find_path("BOXCLUST_DATA", "the real data")

time_once <- function(call) {
  started <- Sys.time()
  suppressMessages(call())
  as.numeric(Sys.time() - started, units = "secs")
}

# The median of repeated calls, after one that warms up.
seconds <- function(call, budget = 1, most = 25) {
  first <- time_once(call)
  if (first > 3) {
    return(first)
  }
  stats::median(replicate(max(3, min(most, budget %/% first)), time_once(call)))
}

geometric_mean <- function(x) {
  exp(mean(log(x)))
}

report <- function(rows, ratios = character()) {
  table <- do.call(rbind, lapply(rows, as.data.frame))
  shown <- lapply(table, function(x) if (is.numeric(x)) trimws(formatC(x, 3, format = "fg")) else x)
  print(as.data.frame(shown, row.names = names(rows)))
  for (ratio in ratios) {
    values <- table[[ratio]]
    cat(sprintf(
      "%s: geometric mean %.3g, from %.3g to %.3g\n",
      ratio,
      geometric_mean(values),
      min(values),
      max(values)
    ))
  }
}

real_tensors <- if (!is.null(data_folder)) {
  c("school", "retweets", "hospital", "umls", "flights", "nci60", "babynames")
}

read_real <- function(name) {
  utils::read.delim(
    file.path(data_folder, paste0(name, ".tsv.gz")),
    quote = "",
    na.strings = NULL,
    encoding = "UTF-8"
  )
}

planted_tensors <- list(
  matrix_16 = list(c(1000, 1000), observations = 16),
  matrix_1 = list(c(1000, 1000), observations = 1),
  cube_16 = list(c(100, 100, 100), observations = 16),
  cube_1 = list(c(100, 100, 100), observations = 1)
)

# A long data frame whose last column is the value.
tensor_rows <- function(name) {
  if (!name %in% names(planted_tensors)) {
    return(read_real(name))
  }
  set.seed(1)
  rows <- as.data.frame(do.call(box_simulate, planted_tensors[[name]])$tensor)
  rows$value <- round(rows$value, 6)
  rows
}

write_rows <- function(rows, header) {
  file <- tempfile(fileext = ".tsv")
  data.table::fwrite(rows, file, sep = "\t", quote = FALSE, col.names = header)
  file
}

# How far a fresh R's resident memory peaks above its level after `setup`, in MB. Linux only.
peak_memory <- function(code, setup = "") {
  status <- deparse1(function(field) {
    as.numeric(gsub("[^0-9]", "", grep(field, readLines("/proc/self/status"), value = TRUE)))
  }, "\n")
  script <- tempfile(fileext = ".R")
  writeLines(
    c(
      "library(boxclust)",
      paste("kb <-", status),
      setup,
      "invisible(gc())",
      "idle <- kb('VmRSS')",
      "cat('5', file = '/proc/self/clear_refs')",
      paste0("result <- suppressMessages({", code, "})"),
      "cat((kb('VmHWM') - idle) / 1024)"
    ),
    script
  )
  as.numeric(system2(file.path(R.home("bin"), "Rscript"), script, stdout = TRUE))
}

# One run of the authors' nclusterbox, which must be one that prints the time of each phase.
run_program <- function(program, file, options) {
  output <- tempfile()
  usage <- tempfile()
  printed <- system2(
    "/usr/bin/time",
    c(
      "-f %M -o",
      usage,
      shQuote(program),
      "-j",
      threads,
      "--tds '\t' --tes '|' --ods '\t' --oes '|' --rp '\t' --pr",
      options,
      "-o",
      output,
      file
    ),
    stdout = TRUE
  )
  phase <- function(name) as.numeric(gsub(".*: |s$", "", grep(name, printed, value = TRUE)))
  list(
    whole = phase("^Total time"),
    compute = phase("^Total time") - phase("parsing time"),
    memory = as.numeric(readLines(usage)) / 1024,
    output = output
  )
}

# The program at the fastest of its settings, each the median of three runs unless it is slow.
time_program <- function(program, file, options = "-m 1000") {
  runs <- lapply(paste(options, c("", "-r 8", "-r 8 -d 0")), function(setting) {
    runs <- list(run_program(program, file, setting))
    if (runs[[1]]$whole < 1) {
      runs <- c(runs, replicate(2, run_program(program, file, setting), simplify = FALSE))
    }
    runs[[order(vapply(runs, `[[`, 0, "compute"))[(length(runs) + 1) / 2]]]
  })
  runs[[which.min(vapply(runs, `[[`, 0, "compute"))]]
}

no_program <- list(whole = NA, compute = NA, memory = NA)

race_program <- function(program, data) {
  file <- write_rows(data, header = TRUE)
  theirs <- if (is.null(program)) {
    no_program
  } else {
    time_program(program, write_rows(data, header = FALSE))
  }
  tensor <- as_fuzzy_tensor(data)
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
}

their_quality <- function(program, planted) {
  file <- write_rows(as.data.frame(planted$tensor), header = FALSE)
  on.exit(unlink(file))
  found <- read_boxes(run_program(program, file, "-m 1000 -r 8")$output, planted$tensor, "\t", "|")
  box_quality(utils::head(found, 10), planted$truth)
}
