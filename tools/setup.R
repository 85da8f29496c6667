# What the other scripts in this folder share. `root` is the checkout.

# Debian and most other systems keep their own library read-only for users.
use_writable_library <- function() {
  if (file.access(.libPaths()[1], 2) != 0) {
    personal <- path.expand(strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep)[[1]][1])
    dir.create(personal, recursive = TRUE, showWarnings = FALSE)
    .libPaths(c(personal, .libPaths()))
  }
}

# The packages in these fields of DESCRIPTION that are absent or too old.
missing_packages <- function(root, fields) {
  entries <- read.dcf(file.path(root, "DESCRIPTION"), fields)
  entries <- trimws(unlist(strsplit(entries[!is.na(entries)], ",")))
  packages <- sub("[ (].*", "", entries)
  least <- ifelse(grepl(">=", entries), gsub(".*>= *|[)]", "", entries), "0.0")
  present <- mapply(
    function(package, version) {
      nzchar(system.file(package = package)) && utils::packageVersion(package) >= version
    },
    packages,
    least
  )
  unique(packages[!present])
}

install_packages <- function(packages, needed = !packages %in% .packages(all.available = TRUE)) {
  if (!any(needed)) {
    return(invisible())
  }
  if ("@CRAN@" %in% getOption("repos", "@CRAN@")) {
    utils::chooseCRANmirror(ind = 1, local.only = TRUE)
  }
  # testthat needs fs, which otherwise asks for a system library.
  Sys.setenv(USE_BUNDLED_LIBUV = "1")
  utils::install.packages(packages[needed], Ncpus = 2)
}

install_missing <- function(root, fields, except = character()) {
  use_writable_library()
  wanted <- setdiff(missing_packages(root, fields), except)
  install_packages(wanted, rep(TRUE, length(wanted)))
  failed <- intersect(missing_packages(root, fields), wanted)
  if (length(failed) > 0) {
    needs_cmake <- "RcppParallel" %in% failed && !nzchar(Sys.which("cmake"))
    advice <- if (needs_cmake) "Building RcppParallel needs CMake." else "See the messages above."
    stop("Could not install ", toString(failed), ". ", advice, call. = FALSE)
  }
}

# Builds from a copy, so that the checkout keeps no object files and lends none.
install_boxclust <- function(root, library = .libPaths()[1], flags = character()) {
  copy <- file.path(tempfile(), "boxclust")
  dir.create(copy, recursive = TRUE)
  file.copy(
    file.path(root, c("DESCRIPTION", "NAMESPACE", "R", "data", "inst", "man", "src")),
    copy,
    recursive = TRUE
  )
  unlink(list.files(copy, "[.](o|so|dll)$", full.names = TRUE, recursive = TRUE))
  Sys.setenv(
    R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep),
    MAKEFLAGS = Sys.getenv("MAKEFLAGS", "-j2")
  )
  log <- tempfile()
  message("Compiling boxclust...")
  arguments <- c("CMD", "INSTALL", flags, paste0("--library=", shQuote(library)), shQuote(copy))
  if (system2(file.path(R.home("bin"), "R"), arguments, stdout = log, stderr = log) != 0) {
    writeLines(readLines(log))
    stop("Could not install boxclust.", call. = FALSE)
  }
}
