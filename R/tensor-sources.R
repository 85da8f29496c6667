# Baskets and graphs as cells.

# The slot `data` is a pattern matrix of items by transactions, in compressed columns.
transaction_cells <- function(x, absent) {
  items <- x@data
  dimnames <- list(basket = x@itemsetInfo[["transactionID"]], item = x@itemInfo[["labels"]])
  new_cells(
    complete_dimnames(dimnames, rev(items@Dim)),
    rep(1, length(items@i)),
    list(rep.int(seq_len(items@Dim[2]), diff(items@p)), items@i + 1L),
    absent
  )
}

is_basket_list <- function(x) {
  is.list(x) && length(dim(x)) < 2 && (!is.object(x) || inherits(x, c("list", "by", "AsIs")))
}

basket_cells <- function(x, absent) {
  is_vector <- vapply(x, function(items) is.null(items) || is.atomic(items) && NCOL(items) == 1, NA)
  if (!all(is_vector)) {
    first <- which(!is_vector)[1]
    refuse_argument(paste0("x[[", first, "]]"), "a vector of items, as a basket is", x[[first]])
  }
  baskets <- rep.int(seq_along(x), lengths(x))
  items <- join_baskets(unname(unclass(x))[lengths(x) > 0])
  if (anyNA(items)) {
    fail(
      paste0("Basket ", baskets[is.na(items)][1], " has a missing item."),
      "Drop it, or give it a label such as \"unknown\"."
    )
  }
  # Baskets of one width are padded with empty text.
  kept <- if (is.character(items)) nzchar(items) else TRUE
  c(purchase_cells(baskets[kept], items[kept], length(x), names(x), absent), repeats = "first")
}

# `baskets` says which of `count` baskets holds each of `items`.
purchase_cells <- function(baskets, items, count, labels, absent) {
  items <- index_column(items, "item")
  dim <- c(count, length(items$labels))
  dimnames <- complete_dimnames(list(basket = labels, item = items$labels), dim)
  new_cells(dimnames, rep(1, length(baskets)), list(baskets, items$codes), absent)
}

# Among other types, c() would give a factor's codes and write 100000 as 1e+05.
join_baskets <- function(baskets) {
  if (length(unique(lapply(baskets, class))) != 1) {
    return(as.character(unlist(lapply(baskets, as_labels))))
  }
  load_integer64(baskets[1])
  if (is.object(baskets[[1]]) && !is.factor(baskets[[1]])) {
    do.call(c, baskets)
  } else {
    unlist(baskets, use.names = FALSE)
  }
}

graph_cells <- function(x, absent) {
  check_installed("igraph", "Reading a graph")
  ends <- igraph::as_edgelist(x, names = FALSE)
  ends <- list(as.integer(ends[, 1]), as.integer(ends[, 2]))
  vertices <- as_labels(igraph::vertex_attr(x, "name") %||% seq_len(igraph::vcount(x)))
  weights <- igraph::edge_attr(x, "weight")
  values <- check_values(weights %||% rep(1, length(ends[[1]])), "The edges' `weight`")
  type <- igraph::vertex_attr(x, "type")
  cells <- if (is_bipartition(type, ends)) {
    bipartite_cells(vertices, as.logical(type), ends, values, absent)
  } else {
    new_cells(list(from = check_labels(vertices, "from"), to = vertices), values, ends, absent) |>
      tie_modes(if (!igraph::is_directed(x)) 1:2)
  }
  # Parallel edges add up, as in igraph's own adjacency matrix.
  cells$repeats <- "sum"
  cells$unit_rows <- is.null(weights)
  cells
}

# An attribute `type` may also mean something else.
is_bipartition <- function(type, ends) {
  (is.logical(type) || is.numeric(type)) &&
    setequal(type, 0:1) &&
    all(type[ends[[1]]] != type[ends[[2]]])
}

bipartite_cells <- function(vertices, type, ends, values, absent) {
  position <- ifelse(type, cumsum(type), cumsum(!type))
  reversed <- type[ends[[1]]]
  index <- list(ifelse(reversed, ends[[2]], ends[[1]]), ifelse(reversed, ends[[1]], ends[[2]]))
  new_cells(
    list(from = check_labels(vertices[!type], "from"), to = check_labels(vertices[type], "to")),
    values,
    lapply(index, function(end) position[end]),
    absent
  )
}
