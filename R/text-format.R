#' Exchange files with the nclusterbox program
#'
#' Writes a tensor, and writes and reads boxes, in the text format of the NclusterBox authors'
#' command-line program. [read_tensor()] with `format = "nclusterbox"` reads such a tensor.
#'
#' A line has a field for each mode, then a value from 0 to 1 unless the file is Boolean. A field
#' has one or more elements, and the line stands for their Cartesian product. Empty lines are
#' skipped, and the first value given for a cell holds. A file of boxes has the same first fields;
#' whatever follows them, such as a density, is ignored on reading.
#'
#' The format has no quoting, no names for the modes and no unobserved cells. Writing refuses a
#' label that is empty or holds a separator, and a tensor with unobserved cells; no partial file is
#' ever left. An element with nothing but zeros gets one line with the value 0, so that the tensor
#' keeps its size. A `file` ending in `.gz`, `.bz2` or `.xz` is compressed.
#'
#' @param x Anything that [as_fuzzy_tensor()] takes.
#' @param file A string: the path of the file.
#' @param ... Arguments for [as_fuzzy_tensor()].
#' @param boolean A logical: whether to leave out the values, which must all be 0 or 1.
#' @param sep,element_sep Strings of ASCII characters, any of which parts two fields, or two
#'   elements of a field. Writing uses the first.
#' @param boxes A summary or a list of boxes. A summary's densities are written too.
#' @param modes A character vector naming the fields of a line, their number, or a tensor with those
#'   modes.
#' @return `read_boxes()` gives a list of boxes. The others give `file`, invisibly.
#' @examples
#' file <- tempfile()
#' write_tensor(nyc_routes, file)
#' readLines(file, 3)
#' routes <- read_tensor(file, format = "nclusterbox")
#'
#' write_boxes(nclusterbox(routes, max_boxes = 3), file)
#' box_fit(routes, read_boxes(file, routes))
#' @export
write_tensor <- function(x, file, ..., boolean = FALSE, sep = " ", element_sep = ",") {
  check_separators(sep, element_sep)
  check_flag(boolean)
  tensor <- tensor_argument(x, ...)
  facts <- describe_tensor(tensor)
  if (facts$observed < facts$cells) {
    fail(
      "The format cannot hold unobserved cells: they would be read as 0.",
      "Keep the tensor with `saveRDS()`."
    )
  }
  Map(check_writable, tensor$dimnames, names(tensor$dimnames), paste0(sep, element_sep))
  cells <- with_every_element(listed_cells(tensor), tensor$undirected)
  if (boolean && any(cells$values != 1)) {
    fail(
      "A Boolean file can hold neither a value between 0 and 1 nor an element that is all 0.",
      "Use `boolean = FALSE`."
    )
  }
  fields <- Map(`[`, tensor$dimnames, cells$index)
  if (!boolean) {
    fields <- c(fields, list(exact_text(cells$values)))
  }
  write_lines(do.call(paste, c(unname(fields), sep = substr(sep, 1, 1))), file)
}

# Adds a zero for each element that no listed cell has.
with_every_element <- function(cells, undirected) {
  for (mode in setdiff(seq_along(cells$dim), undirected[2])) {
    tied <- mode %in% undirected
    unseen <- which(
      tabulate(unlist(cells$index[if (tied) undirected else mode]), cells$dim[mode]) == 0
    )
    added <- rep(list(rep(1L, length(unseen))), length(cells$dim))
    added[undirected[2]] <- list(if (tied) 1L + (unseen == 1) else added[[1]] + 1L)
    added[[mode]] <- unseen
    cells$index <- Map(c, cells$index, added)
    cells$values <- c(cells$values, numeric(length(unseen)))
  }
  cells
}

# The shortest of 15 and 17 digits that reads back as the same number.
exact_text <- function(x) {
  distinct <- unique(x)
  text <- sprintf("%.15g", distinct)
  inexact <- which(as.numeric(text) != distinct)
  text[inexact] <- sprintf("%.17g", distinct[inexact])
  text[match(x, distinct)]
}

check_separators <- function(sep, element_sep) {
  given <- list(sep = sep, element_sep = element_sep)
  for (arg in names(given)) {
    if (
      !is_string(given[[arg]]) ||
        !grepl("^[\t -~]+$", given[[arg]], perl = TRUE) ||
        grepl("[0-9.eE+-]", sep)
    ) {
      refuse_argument(
        arg,
        "a string of ASCII characters that are no part of a number",
        given[[arg]]
      )
    }
  }
  if (any(charToRaw(sep) %in% charToRaw(element_sep))) {
    fail(
      "`sep` and `element_sep` share a character.",
      "Give each its own, such as `sep = \",\", element_sep = \"|\"`."
    )
  }
}

# ASCII characters that stand for themselves in a Perl pattern.
as_pattern <- function(characters) {
  paste0(sprintf("\\x%02x", utf8ToInt(characters)), collapse = "")
}

check_writable <- function(labels, mode, separators) {
  forbidden <- as_pattern(paste0(separators, "\r\n"))
  bad <- is.na(labels) |
    !nzchar(labels) |
    grepl(paste0("[", forbidden, "]"), labels, perl = TRUE, useBytes = TRUE)
  if (any(bad)) {
    fail(
      paste0(
        "The label ",
        quote_text(labels[bad][1]),
        " of mode `",
        mode,
        "` is empty or holds a separator or a line break."
      ),
      "Choose other separators, such as `sep = \"\\t\", element_sep = \"|\"`, or change the label."
    )
  }
}

#' @rdname write_tensor
#' @export
write_boxes <- function(boxes, file, sep = " ", element_sep = ",", ...) {
  check_dots(...)
  check_separators(sep, element_sep)
  listed <- as_boxes(boxes)
  flat <- flatten_boxes(listed, modes_of(listed), "boxes")
  fields <- Map(
    function(side, mode) {
      check_writable(side$labels, mode, paste0(sep, element_sep))
      owners <- rep(seq_along(listed), side$sizes)
      vapply(split(enc2utf8(side$labels), owners), paste, "", collapse = substr(element_sep, 1, 1))
    },
    flat,
    names(flat)
  )
  if (inherits(boxes, "box_summary")) {
    fields <- c(fields, list(sprintf("%.6g", summary_parts(boxes)$figures$density)))
  }
  write_lines(do.call(paste, c(unname(fields), sep = substr(sep, 1, 1))), file)
}

#' @rdname write_tensor
#' @export
read_boxes <- function(file, modes, sep = " ", element_sep = ",", ...) {
  check_dots(...)
  check_given(modes)
  check_separators(sep, element_sep)
  if (is_tensor(modes)) {
    modes <- names(check_tensor(modes)$dimnames)
  } else if (is_number(modes) && modes %in% 2:limits$modes) {
    modes <- paste0("mode", seq_len(modes))
  }
  if (!is.character(modes) || length(modes) < 2 || anyNA(modes) || anyDuplicated(modes)) {
    refuse_argument("modes", "two or more different names, or their number", modes)
  }
  boxes <- engine(cpp_parse_boxes, read_bytes(existing_file(file)), sep, element_sep, unname(modes))
  if (!all(validUTF8(as.character(unlist(boxes))))) {
    fail("The file is not UTF-8 text.", "Save it as UTF-8.")
  }
  new_box_list(boxes)
}

read_program_cells <- function(
  file,
  options,
  boolean = FALSE,
  sep = " ",
  element_sep = ",",
  encoding = "UTF-8"
) {
  check_separators(sep, element_sep)
  parsed <- engine(
    cpp_parse_cells,
    read_bytes(file, encoding),
    sep,
    element_sep,
    check_flag(boolean),
    limits
  )
  modes <- Map(
    function(labels, codes) {
      check_utf8(labels)
      list(codes = codes, values = labels, labels = labels)
    },
    parsed$labels,
    parsed$index
  )
  cells <- long_cells(list(modes = lapply(modes, as_numbered), value = parsed$values), options)
  cells$repeats <- "first"
  cells
}
