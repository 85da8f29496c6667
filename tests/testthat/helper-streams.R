# Brute force for streams. Cells are a data frame with a column a mode, then `weight`. Labels differ
# between modes, so a set of labels is a box.

cell_totals <- function(events) {
  if (nrow(events) == 0) {
    return(events)
  }
  cells <- stats::aggregate(weight ~ ., events, sum)
  cells[cells$weight > 1e-9, ]
}

cell_labels <- function(cells) {
  as.matrix(cells[names(cells) != "weight"])
}

slice_sums <- function(cells, slices) {
  labels <- cell_labels(cells)
  inside <- rowSums(matrix(labels %in% slices, nrow(labels))) == ncol(labels)
  vapply(
    slices,
    function(slice) sum(cells$weight[inside & rowSums(labels == slice) > 0]),
    0,
    USE.NAMES = FALSE
  )
}

# Labels begin with their mode's letter, so sorting them breaks ties by mode, then by label.
reference_peel <- function(cells) {
  left <- sort(unique(as.vector(cell_labels(cells))), method = "radix")
  order <- list(labels = character(), sums = numeric())
  while (length(left) > 0) {
    sums <- slice_sums(cells, left)
    order <- list(labels = c(order$labels, left[which.min(sums)]), sums = c(order$sums, min(sums)))
    left <- left[-which.min(sums)]
  }
  order
}

suffix_scores <- function(order) {
  rev(cumsum(rev(order$sums)) / seq_along(order$sums))
}

best_score <- function(cells) {
  labels <- cell_labels(cells)
  slices <- unique(as.vector(labels))
  needs <- rowSums(matrix(2^(match(labels, slices) - 1), nrow(labels)))
  sets <- seq_len(2^length(slices) - 1)
  mass <- Reduce(
    `+`,
    Map(function(need, weight) weight * (bitwAnd(sets, need) == need), needs, cells$weight)
  )
  max(mass / Reduce(`+`, lapply(seq_along(slices) - 1, function(bit) bitwAnd(sets, 2^bit) > 0)))
}

random_events <- function(count, modes, size, weights = 1:4) {
  names <- letters[seq_len(modes)]
  columns <- sapply(
    names,
    function(mode) sprintf("%s%d", mode, sample(size, count, TRUE)),
    simplify = FALSE
  )
  data.frame(columns, weight = weights[sample(length(weights), count, TRUE)])
}

stream_order <- function(stream) {
  cpp_stream_order(stream$pointer)
}

# The names of the invariants that do not hold.
broken_invariants <- function(stream, cells, exhaustive = TRUE) {
  order <- stream_order(stream)
  box <- stream_box(stream)
  members <- unlist(box$members, use.names = FALSE)
  if (nrow(cells) == 0) {
    return(
      if (order$known + length(order$labels) + length(members) + box$mass + box$score > 0) "empty"
    )
  }
  fresh <- reference_peel(cells)
  modes <- ncol(cells) - 1
  sums <- lapply(seq_along(order$labels), function(i) {
    slice_sums(cells, order$labels[i:length(order$labels)])
  })
  near <- function(a, b) length(a) == length(b) && all(abs(a - b) < 1e-9)
  holds <- c(
    slices = setequal(order$labels, fresh$labels) && order$known == length(fresh$labels),
    sums = near(order$sums, vapply(sums, `[`, 0, 1)),
    ordering = near(order$sums, vapply(sums, min, 0)),
    cores = near(cummax(order$sums), cummax(fresh$sums)[match(order$labels, fresh$labels)]),
    mass = near(box$mass * modes, sum(slice_sums(cells, members))) &&
      near(box$score, box$mass / length(members)),
    members = all(slice_sums(cells, members) > 0),
    guarantee = modes * box$score >= max(fresh$sums) - 1e-9,
    optimum = !exhaustive ||
      (best_score(cells) <= max(fresh$sums) + 1e-9 && box$score <= best_score(cells) + 1e-9)
  )
  if (!all(holds)) names(holds)[!holds]
}
