# Real tensors and the authors' results on them cannot be shipped. They sit beside the checkout, or
# wherever BOXCLUST_SHARED says, and the tests that need them skip if they are not there.
shared_file <- function(...) {
  path <- file.path(Sys.getenv("BOXCLUST_SHARED", test_path("..", "..", "..", "shared")), ...)
  skip_if_not(file.exists(path), "the real data is not here")
  path
}

read_shared <- function(...) {
  utils::read.delim(shared_file(...), quote = "", encoding = "UTF-8", na.strings = NULL)
}

real_tensors <- new.env()

real_tensor <- function(name) {
  if (is.null(real_tensors[[name]])) {
    real_tensors[[name]] <- as_fuzzy_tensor(read_shared("data", paste0(name, ".tsv.gz")))
  }
  real_tensors[[name]]
}

expected_boxes <- function(name) {
  table <- read_shared("expected", paste0(name, ".tsv"))
  modes <- setdiff(names(table), c("density", "excess", "rss"))
  boxes <- lapply(seq_len(nrow(table)), function(row) {
    lapply(table[row, modes], function(labels) {
      strsplit(as.character(labels), "|", fixed = TRUE)[[1]]
    })
  })
  list(boxes = boxes, table = table)
}
