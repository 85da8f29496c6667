read_basket_cells <- function(source, options) {
  # Excel may name the separator on a line of its own.
  top <- cpp_split_rows(source, 1)
  if (identical(top$fields[1], "sep=")) source$skip <- top$lines
  read <- cpp_split_baskets(source)
  if (length(read$basket) == 0) refuse_empty()
  count <- max(read$basket)
  cells <- purchase_cells(read$basket, number_text(read$item), count, NULL, options$absent)
  if (source$may_have_title && starts_with_title(cells)) {
    remedy <- "Set `skip`, to 0 if it is a basket."
    refuse_line(cpp_split_rows(source, 1)$lines, "looks like a title or a header", remedy)
  }
  c(cells, repeats = "max")
}

# A title has words that are not bought further down, which few baskets can say of their items.
starts_with_title <- function(cells) {
  basket <- cells$index[[1]]
  item <- cells$index[[2]]
  is_new <- tabulate(item[basket > 2], cells$dim[2])[item] <= (basket > 2)
  is_strange <- 2 * tabulate(basket[is_new], cells$dim[1]) > tabulate(basket)
  words <- cells$dimnames[[2]][item[basket == 1 & is_new]]
  cells$dim[1] > 3 && is_strange[1] && mean(is_strange[-(1:2)]) < 0.2 &&
    cpp_count_values(words) < length(words)
}

read_edge_cells <- function(source, options) {
  width <- max(cpp_split_rows(source, 1)$widths, 2)
  names <- c("from", "to", "weight", "time", paste0("V", 4 + seq_len(width)))
  table <- read_table(source, names[seq_len(width)], header = FALSE)
  # A header would become an edge between two vertices that no other edge has.
  ids <- c(cpp_split_rows(source, 2)$fields, "", "")[c(1, 2, width + 1, width + 2)]
  is_named <- cpp_count_values(ids[1:2]) == 0 && all(grepl("^[0-9]+$", ids[3:4]))
  if (source$may_have_title && (is_named || tolower(ids[2]) %in% c("to", "target"))) {
    refuse_line(table$line(1), "looks like a header", "Set `skip`, to 0 if it is an edge.")
  }
  weighted <- "weight" %in% table$names
  options$formula <- options$formula %||% if (weighted) weight ~ from + to else ~ from + to
  formula_file_cells(table, options)
}

# The first columns of a table as indices, none above its mode's `size`.
read_indices <- function(table, size) {
  lapply(seq_along(size), function(mode) {
    index <- table$values(mode, must = TRUE)
    wrong <- match(TRUE, is.na(index) | index < 1 | index > size[mode] | index != trunc(index))
    if (is.na(wrong)) return(as.integer(index))
    remedy <- paste0("It must be a whole number from 1 to ", format_count(size[mode]), ".")
    refuse_line(table$line(wrong), paste("has the index", index[wrong]), remedy)
  })
}

# Every element takes memory, so a few lines must not call up a great many.
index_labels <- function(dim, entries) {
  remedy <- "Check its size, or read the entries as a table, which keeps only those in use."
  check_limit(max(dim) - 2 * entries, "spare_elements", "A mode has %s unused elements", remedy)
  complete_dimnames(NULL, dim)
}

read_tns_cells <- function(source, options) {
  modes <- max(cpp_split_rows(source, 1)$widths, 3) - 1
  table <- read_table(source, c(paste0("mode", seq_len(modes)), "value"))
  index <- read_indices(table, rep(limits$elements, modes))
  dimnames <- index_labels(vapply(index, max, 0), table$rows)
  new_cells(dimnames, table$values(modes + 1, must = TRUE), index, options$absent)
}

read_mtx_cells <- function(source, options) {
  mtx <- cpp_read_matrix_market(source)
  check_dim(mtx$dim)
  source[c("comment", "skip")] <- list("%", mtx$size_line)
  names <- c(if (!mtx$dense) c("row", "column"), if (mtx$has_values) "value")
  no_rows <- list(rows = 0, values = function(...) numeric())
  table <- if (mtx$has_rows) read_table(source, names) else no_rows
  if (table$rows != mtx$entries) {
    counts <- paste(format_count(mtx$entries), "entries, and there are", format_count(table$rows))
    refuse_line(mtx$size_line, paste("declares", counts), "The file may be cut short.")
  }
  dimnames <- index_labels(mtx$dim, table$rows)
  values <- if (mtx$has_values) as.double(table$values(length(names), TRUE)) else rep(1, table$rows)
  index <- if (mtx$dense) array_indices(mtx$dim, mtx$mirror) else read_indices(table, mtx$dim)
  off <- which(mtx$mirror != 0 & index[[1]] != index[[2]])
  stray <- off[match(TRUE, diff(index[[1]][off] > index[[2]][off]) != 0) + 1]
  if (!is.na(stray)) refuse_line(table$line(stray), "is in the triangle that symmetry implies")
  index <- Map(function(own, other) c(own, other[off]), index, rev(index))
  absent <- if (mtx$dense) 0 else options$absent
  cells <- new_cells(dimnames, c(values, mtx$mirror * values[off]), index, absent)
  c(cells, repeats = if (mtx$has_values) "sum" else "max")
}

# An array goes down each column: from its top, from the diagonal, or, if skew, from below that.
array_indices <- function(dim, mirror) {
  tops <- if (mirror == 0) rep(1L, dim[2]) else seq_len(dim[2]) + (mirror < 0)
  list(sequence(dim[1] - tops + 1, tops), rep(seq_len(dim[2]), dim[1] - tops + 1))
}
