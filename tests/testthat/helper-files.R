text_file <- function(lines, end = "\n", env = parent.frame()) {
  file <- withr::local_tempfile(.local_envir = env)
  writeBin(charToRaw(enc2utf8(paste0(lines, end, collapse = ""))), file)
  file
}

read_text <- function(lines, ..., end = "\n") {
  read_tensor(text_file(lines, end), ...)
}

bytes_file <- function(bytes, env = parent.frame()) {
  file <- withr::local_tempfile(.local_envir = env)
  writeBin(bytes, file)
  file
}

# The bytes as a connection such as gzfile() writes them.
pack_bytes <- function(bytes, open) {
  file <- withr::local_tempfile()
  connection <- open(file, "wb")
  writeBin(bytes, connection)
  close(connection)
  readBin(file, raw(), file.size(file))
}
