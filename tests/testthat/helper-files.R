text_file <- function(lines, end = "\n", env = parent.frame()) {
  file <- withr::local_tempfile(.local_envir = env)
  writeBin(charToRaw(enc2utf8(paste0(lines, end, collapse = ""))), file)
  file
}

read_text <- function(lines, ..., end = "\n") {
  read_tensor(text_file(lines, end), ...)
}
