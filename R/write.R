# Writes a draft beside the target and then renames it, so a failure leaves no partial file and
# harms no old one. A pipe or a device must stay what it is, and gets a copy of the draft.
write_atomically <- function(file, write) {
  file <- check_file(file)
  if (dir.exists(file) || !dir.exists(dirname(file))) {
    fail(
      paste0("Cannot write a file at ", encodeString(file, quote = "\""), "."),
      "Give the path of a file in a folder that exists."
    )
  }
  special <- is_special_file(file)
  target <- if (file.exists(file) && !special) normalizePath(file) else file
  draft <- tempfile(".boxclust", if (special) tempdir() else normalizePath(dirname(target)))
  on.exit(unlink(draft))
  explain_failure(
    {
      heed_warnings(file.create(draft))
      if (file.exists(target) && !special) {
        Sys.chmod(draft, file.mode(target), use_umask = FALSE)
      }
      heed_warnings(write(draft))
      heed_warnings(if (special) pour(draft, target) else file.rename(draft, target))
    },
    paste0("Could not write ", encodeString(file, quote = "\""), ".")
  )
  invisible(file)
}

# R reports most failures to write, close or rename with only a warning. The error waits for the end
# of `expr`, since a jump out of close() would leave the connection behind.
heed_warnings <- function(expr) {
  problems <- NULL
  on.exit(if (length(problems) > 0) stop(problems[1], call. = FALSE))
  withCallingHandlers(expr, warning = function(warning) {
    problems <<- c(problems, conditionMessage(warning))
    invokeRestart("muffleWarning")
  })
}

# An open descriptor may lead to a regular file, as after `>> log`, which is not ours to replace.
is_special_file <- function(file) {
  grepl("^/dev/(stdout$|stderr$|fd/)", file) || cpp_is_special_file(enc2native(file))
}

pour <- function(draft, target) {
  sink <- file(target, "ab", raw = TRUE)
  on.exit(close(sink))
  for_each_chunk(file(draft, "rb", raw = TRUE), function(chunk) writeBin(chunk, sink))
}

for_each_chunk <- function(connection, use) {
  force(connection)
  on.exit(close(connection))
  while (length(chunk <- readBin(connection, raw(), 2^20)) > 0) {
    use(chunk)
  }
}

write_lines <- function(lines, file) {
  extension <- tolower(tools::file_ext(check_file(file)))
  compressor <- switch(extension, gz = gzfile, bz2 = bzfile, xz = xzfile)
  write_atomically(file, function(draft) {
    put_lines(lines, (compressor %||% base::file)(draft, "wb"))
    if (!is.null(compressor)) {
      confirm_compressed(draft, compressor, sum(nchar(lines, "bytes") + 1))
    }
  })
}

put_lines <- function(lines, connection) {
  force(connection)
  on.exit(close_fully(connection))
  writeLines(lines, connection, useBytes = TRUE)
}

# On a full disk, closing an xz file fails once for each buffer that is left. Were it left open, it
# would raise those errors in some later garbage collection.
close_fully <- function(connection) {
  for (attempt in seq_len(1000)) {
    failure <- tryCatch(close(connection), error = identity)
    if (!inherits(failure, "error")) {
      break
    }
    warning(conditionMessage(failure), call. = FALSE)
  }
}

# R's compressors ignore a failed write, and its decompressors a missing end. But they reach a
# second part of a file only if the first is whole, so one is added, read and cut off again.
confirm_compressed <- function(draft, compressor, bytes) {
  size <- file.size(draft)
  put_lines("", compressor(draft, "ab"))
  read <- 0
  suppressWarnings(
    for_each_chunk(compressor(draft, "rb"), function(chunk) read <<- read + length(chunk))
  )
  if (read != bytes + 1) {
    stop("Only a part of it was stored. The disk may be full.", call. = FALSE)
  }
  connection <- file(draft, "r+b", raw = TRUE)
  on.exit(close(connection))
  seek(connection, size, rw = "write")
  truncate(connection)
}
