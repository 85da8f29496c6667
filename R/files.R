check_file <- function(file) {
  check_given(file)
  if (!is_string(file) || !nzchar(file)) {
    refuse_argument("file", "the path of a file", file)
  }
  path.expand(file)
}

# An absolute path, so that no reader takes it for a URL, a command or the standard input.
existing_file <- function(file) {
  file <- check_file(file)
  if (dir.exists(file) || file.access(file, 4) != 0) {
    fail(
      paste0("There is no file to read at ", encodeString(file, quote = "\""), "."),
      "Check the path, and the working directory."
    )
  }
  normalizePath(file)
}

# A damaged archive or a wrong encoding is only a warning to R, which then gives part of the data.
strictly <- function(expr, problem, ...) {
  explain_failure(
    withCallingHandlers(expr, warning = function(warning) {
      fail(problem, conditionMessage(warning), ...)
    }),
    problem,
    ...
  )
}

is_compressed <- function(file) {
  connection <- file(file)
  on.exit(close(connection))
  summary(connection)$class != "file"
}

# The bytes of a file, compressed or not, as UTF-8.
read_bytes <- function(file, encoding = "UTF-8") {
  if (!is_string(encoding)) {
    refuse_argument("encoding", "the name of an encoding, such as \"latin1\"", encoding)
  }
  connection <- gzfile(file, "rb")
  on.exit(close(connection))
  chunks <- list(raw())
  repeat {
    chunk <- strictly(
      readBin(connection, raw(), min(2^28, 8 * file.size(file) + 1024)),
      "The file could not be read to its end."
    )
    if (length(chunk) == 0) {
      break
    }
    chunks <- c(chunks, list(chunk))
  }
  bytes <- if (length(chunks) == 2) chunks[[2]] else unlist(chunks)
  check_gzip_length(file, length(bytes))
  if (encoding == "UTF-8") {
    return(bytes)
  }
  text <- explain_failure(
    iconv(list(bytes), encoding, "UTF-8"),
    "The file could not be converted.",
    "Check `encoding`."
  )
  if (is.na(text)) {
    refuse_encoding()
  }
  charToRaw(text)
}

# gzfile() reads a file that was cut short without complaint. A whole one ends with the length of
# its last part, which is no more than all of it; a cut one ends with arbitrary bytes.
check_gzip_length <- function(file, length) {
  connection <- file(file, "rb", raw = TRUE)
  on.exit(close(connection))
  if (!identical(readBin(connection, raw(), 2), as.raw(c(0x1f, 0x8b)))) {
    return(invisible())
  }
  seek(connection, max(file.size(file) - 4, 0))
  if (sum(as.integer(readBin(connection, raw(), 4)) * 256^(0:3)) > length) {
    fail("The compressed file is cut short.", "Copy or download it again.")
  }
}

check_utf8 <- function(text) {
  if (!all(validUTF8(text))) {
    refuse_encoding()
  }
}

refuse_encoding <- function() {
  fail(
    "The file is not text in the expected encoding.",
    "Save it as a UTF-8 text file, or name its `encoding`, such as \"windows-1252\" or \"UTF-16\"."
  )
}
