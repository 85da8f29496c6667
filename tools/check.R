# Installs what the tests need, builds boxclust into a temporary library and tests it there.
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
root <- dirname(dirname(normalizePath(gsub("~+~", " ", script, fixed = TRUE))))
source(file.path(root, "tools", "setup.R"))
# Current arules needs a newer R than boxclust does, and the others are large or take long to
# build. Tests and vignettes skip what needs them.
optional <- c(
  c("arules", "igraph", "knitr", "rmarkdown"),
  c("DBI", "dbplyr", "dplyr", "RSQLite", "dslabs", "igraphdata", "nycflights13")
)
install_missing(root, c("Imports", "LinkingTo", "Suggests"), except = optional)

library <- tempfile("library")
dir.create(library)
.libPaths(c(library, .libPaths()))
install_boxclust(root, library)

Sys.setenv(NOT_CRAN = "true")
results <- as.data.frame(testthat::test_dir(
  file.path(root, "tests", "testthat"),
  package = "boxclust",
  load_package = "installed",
  reporter = "summary",
  stop_on_failure = FALSE
))
failed <- results$failed > 0 | results$error | results$warning > 0
skipped <- results$skipped & !failed
cat(sprintf(
  "%d passed, %d failed, %d skipped\n",
  sum(!failed & !skipped),
  sum(failed),
  sum(skipped)
))
quit(status = as.integer(any(failed)))
