# box_factorize() beside the published table of Avellaneda and Villemaire (2022), their OptiBlock*,
# and getf(). Wrong cells are counted here, from the factors. Times are CPU seconds of all threads.
source("common.R")
program <- find_path("OPTIBLOCK", "OptiBlock*")

cpu_seconds <- function(code) {
  sum(system.time(code)[-3], na.rm = TRUE)
}

count_wrong <- function(fit, x) {
  factors <- box_factors(fit)
  covered <- array(FALSE, dim(x))
  for (box in seq_along(fit)) {
    covered <- covered | Reduce(outer, lapply(factors, function(f) f[, box])) > 0
  }
  sum(covered != x, na.rm = TRUE)
}

# NA unless it finishes in a minute.
time_optiblock <- function(file, boxes) {
  plain <- tempfile(fileext = ".csv")
  writeLines(readLines(file), plain)
  options <- c("-k", boxes, "--OptiBlock", "fromFile", shQuote(plain))
  taken <- cpu_seconds(status <- system2(program, options, stdout = FALSE, timeout = 60))
  if (status == 0) taken else NA
}

published <- if (!is.null(data_folder)) {
  utils::read.delim(file.path(data_folder, "boolean", "published.tsv"))
}
cases <- paste(published$set, published$boxes, sep = "_")
rows <- sapply(chosen(cases), simplify = FALSE, function(name) {
  case <- published[cases == name, ]
  file <- file.path(data_folder, "boolean", paste0(case$set, ".csv.gz"))
  x <- unname(as.matrix(utils::read.csv(file, header = FALSE)))
  set.seed(1)
  taken <- cpu_seconds(fit <- box_factorize(x, max_boxes = case$boxes))
  wrong <- count_wrong(fit, x)
  raced <- !is.null(program) && case$optiblock_seconds < 120
  list(
    wrong = wrong,
    best = case$best,
    of_best = wrong / case$best,
    getf = count_wrong(getf(x, max_boxes = case$boxes), x),
    seconds = taken,
    their_seconds = if (raced) time_optiblock(file, case$boxes) else NA
  )
})
if (length(rows) > 0) {
  report(rows, "of_best")
  all <- do.call(rbind, lapply(rows, as.data.frame))
  cat("Fewer than the best:", sum(all$of_best < 1), "\nMore:", sum(all$of_best > 1), "\n")
  cat("More than getf():", sum(all$wrong > all$getf), "\n")
  both <- all[!is.na(all$their_seconds), ]
  cat(nrow(both), "cases raced:", sum(both$seconds), "s against", sum(both$their_seconds), "\n")
}

if (length(chosen("planted")) > 0) {
  scenarios <- expand.grid(flip = c(0, 0.01), density = c(0.1, 0.3), modes = 2:5)
  wrong <- .mapply(dots = scenarios, MoreArgs = NULL, function(flip, density, modes) {
    set.seed(1)
    dim <- rep(c(500, 100, 40, 20)[modes - 1], modes)
    x <- unname(as.array(box_simulate(dim, 5, density = density, flip = flip)$tensor))
    taken <- cpu_seconds(fit <- box_factorize(x, max_boxes = 10))
    c(wrong = count_wrong(fit, x), getf = count_wrong(getf(x, max_boxes = 10), x), seconds = taken)
  })
  print(cbind(scenarios, do.call(rbind, wrong)))
}

if (!is.null(data_folder) && length(chosen("freebase")) > 0) {
  x <- as_fuzzy_tensor(read_real("freebase"))
  file <- tempfile()
  saveRDS(x, file)
  memory <- peak_memory("box_factorize(x)", sprintf("x <- readRDS(%s)", deparse(file)))
  set.seed(1)
  taken <- cpu_seconds(fit <- box_factorize(x))
  wrong <- function(fit) round(as.data.frame(fit)$error[length(fit)] * prod(dim(x)))
  cat("freebase:", wrong(fit), "wrong cells against", wrong(getf(x)), "for getf(),")
  cat("", taken, "seconds,", round(memory), "MB beyond the input\n")
}
