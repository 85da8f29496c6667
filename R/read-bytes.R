# What each kind of packed file starts with, in hexadecimal.
signatures <- c(
  gzip = "^1f8b",
  bzip2 = "^425a683.(314159|177245)",
  xz = "^fd377a585a00",
  zip = "^504b0(304|506)"
)

# The bytes of a file, compressed or not, as UTF-8.
read_bytes <- function(file, encoding = "UTF-8") {
  if (!is_string(encoding)) {
    refuse_argument("encoding", "the name of an encoding, such as \"latin1\"", encoding)
  }
  bytes <- strictly(readBin(file, raw(), file.size(file)), "The file could not be read.")
  start <- paste(utils::head(bytes, 7), collapse = "")
  for (method in names(which(vapply(signatures, grepl, NA, start)))) {
    bytes <- if (method == "zip") unzip_bytes(file, bytes) else native(cpp_unpack(bytes, method))
  }
  if (encoding == "UTF-8") {
    return(bytes)
  }
  text <- strictly(iconv(list(bytes), encoding, "UTF-8"), "The file is not in that `encoding`.")
  if (is.na(text)) refuse_encoding() else charToRaw(text)
}

unzip_bytes <- function(file, archive) {
  damaged <- "The zip archive is cut short or damaged."
  entries <- strictly(utils::unzip(file, list = TRUE), damaged)
  entries <- entries[!grepl("/$|^__MACOSX/", entries$Name, useBytes = TRUE), ]
  if (nrow(entries) != 1) {
    fail("The file is a zip archive or a workbook, not one table.", "Unzip it, or save it as CSV.")
  }
  connection <- strictly(unz(file, entries$Name, "rb"), damaged)
  on.exit(close(connection))
  bytes <- strictly(readBin(connection, raw(), entries$Length), damaged)
  # R neither checks nor reports the checksum that the archive holds.
  intact <- length(grepRaw(cpp_crc32(bytes), archive, fixed = TRUE)) > 0
  if (intact && length(bytes) == entries$Length) bytes else fail(damaged)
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
