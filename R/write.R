# Writes beside the target and then renames, so a failure leaves no partial file and harms no old
# one.
write_atomically <- function(file, write) {
  file <- check_file(file)
  if (dir.exists(file) || !dir.exists(dirname(file))) {
    fail(
      paste0("Cannot write a file at ", encodeString(file, quote = "\""), "."),
      "Give the path of a file in a folder that exists."
    )
  }
  target <- if (file.exists(file)) normalizePath(file) else file
  draft <- tempfile(".boxclust", normalizePath(dirname(target)))
  on.exit(unlink(draft))
  strictly(
    {
      file.create(draft)
      if (file.exists(target)) {
        Sys.chmod(draft, file.mode(target), use_umask = FALSE)
      }
      write(draft)
      file.rename(draft, target)
    },
    paste0("Could not write ", encodeString(file, quote = "\""), ".")
  )
  invisible(file)
}

write_lines <- function(lines, file) {
  open <- switch(
    tools::file_ext(check_file(file)),
    gz = gzfile,
    bz2 = bzfile,
    xz = xzfile,
    base::file
  )
  write_atomically(file, function(draft) {
    connection <- open(draft, "wb")
    on.exit(close(connection))
    writeLines(lines, connection, useBytes = TRUE)
  })
}
