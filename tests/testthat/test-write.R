extensions <- c(".txt", ".gz", ".bz2", ".xz")

test_that("a compressed file holds the lines and nothing else", {
  for (extension in extensions) {
    for (lines in list(character(), "", c("caf\u00e9", seq_len(3e5)))) {
      file <- withr::local_tempfile(fileext = extension)
      write_lines(lines, file)
      expect_identical(readLines(file, encoding = "UTF-8"), lines)
    }
  }
})

test_that("a full disk is an error wherever it cuts the file, and the old file stays", {
  skip_on_cran()
  skip_if_not(Sys.info()[["sysname"]] == "Linux")
  folder <- withr::local_tempdir()
  # Files grow by about a byte at a time, so some lose only the last bytes of their trailer.
  script <- text_file(deparse(bquote({
    set.seed(1)
    text <- paste(sample(c(letters, LETTERS, 0:9), 1e5, TRUE), collapse = "")
    for (file in file.path(.(folder), paste0("old", .(extensions)))) {
      outcomes <- vapply(
        c(seq(950, 1450, by = 3), 1e5),
        function(size) {
          writeLines("old", file)
          line <- substr(text, 1, size)
          tryCatch(
            {
              get("write_lines", asNamespace("boxclust"))(line, file)
              if (file.size(file) <= 1024 && identical(readLines(file), line)) "new" else "lost"
            },
            boxclust_error = function(error) if (readLines(file) == "old") "old" else "lost"
          )
        },
        ""
      )
      cat(unique(outcomes), length(getAllConnections()))
      cat("\n")
    }
  })))
  rscript <- shQuote(file.path(R.home("bin"), "Rscript"))
  command <- paste("trap '' XFSZ; ulimit -f 1;", rscript, shQuote(script))
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = ":"))
  expect_identical(system2("bash", c("-c", shQuote(command)), stdout = TRUE), rep("new old 3", 4))
  expect_setequal(dir(folder, all.files = TRUE, no.. = TRUE), paste0("old", extensions))
})

test_that("a named pipe is written to, and stays a pipe", {
  skip_on_os("windows")
  for (extension in extensions) {
    path <- withr::local_tempfile(fileext = extension)
    close(fifo(path, "w+"))
    pipe <- fifo(path, "rb", blocking = FALSE)
    write_tensor(block_matrix(), path)
    received <- readBin(pipe, raw(), 1e4)
    close(pipe)
    file <- write_tensor(block_matrix(), withr::local_tempfile(fileext = extension))
    expect_identical(received, readBin(file, raw(), 1e4))
    expect_true(is_special_file(path))
  }
})
