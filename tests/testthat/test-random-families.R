# Values of each kind, often with a box, and sometimes extreme.
odd_values <- function(tie) {
  shape <- odd_array(tie)
  corner <- Reduce(`&`, lapply(union(1:2, tie), function(mode) slice.index(shape, mode) <= 2))
  x <- shape * pick(1, 1, 1, 5)^corner
  pick(x, round(5 * x), round(1e6 * x^4), 10 * x - 3, exp(8 * x), round(1 + 4 * shape), x * 1e90)
}

random_family_fit <- function(x, tie) {
  if (all(is.na(x))) note_fault("No cell is observed", fatal = TRUE)
  modes <- paste0("mode", seq_along(dim(x)))
  formula <- pick(~1, ~., ~mode1, ~ mode1 * mode2 + .)
  # Some families cannot hold some values, and some baselines do not go with them.
  note_fault("family|Counts must|`baseline`|A baseline by cell")
  note_fault("`min_size`|`contiguous`|cannot be `?ordered|never ordered")
  arguments <- c(
    list(x = x, undirected = tie),
    setting("family", pick("auto", "auto", "auto", sample(likelihood_families, 1))),
    setting("baseline", pick("auto", "auto", "independence", "mean", 0.5, formula)),
    setting("alpha", pick(1, 1, 0.05)),
    setting("max_boxes", pick(0, 1, 4)),
    setting("effort", pick(0.01, 0.1)),
    pick(NULL, NULL, list(min_size = 2), list(max_size = 2), list(contiguous = modes[2]))
  )
  structure(do.call(boxclust, arguments), asked = arguments)
}

check_random_family <- function() {
  tie <- pick(NULL, NULL, NULL, c(1, 3))
  x <- odd_values(tie)
  fit <- judge(random_family_fit(x, tie))
  if (is.null(fit)) {
    return("refused")
  }
  asked <- attr(fit, "asked")
  attr(fit, "asked") <- NULL
  table <- as.data.frame(fit)
  classes <- sample(c("a", "b"), nrow(x), TRUE)
  utils::capture.output(fit, summary(fit), box_members(fit), box_annotate(fit, 1, classes), fit[-1])
  if (is.null(tie)) box_assign(fit, x, 1)
  box_stability(fit, 1)
  means <- vapply(positions(fit), function(box) mean(box_cells(x, box), na.rm = TRUE), 0)
  sizes <- unlist(lapply(fit, lengths))
  wrong <- c(
    density = !isTRUE(all.equal(table$density, means, check.attributes = FALSE)),
    loss = !all(is.finite(c(deviance(fit), table$explained))) || any(table$explained > 1),
    p_value = !isTRUE(all(table$p_value >= 0 & table$p_value <= asked$alpha)),
    fitted = !all(is.finite(fitted(fit)[!is.na(x)])),
    size = any(sizes > asked$max_size, sizes < pmin(asked$min_size, dim(x))),
    saved = !identical(unserialize(serialize(fit, NULL))[seq_along(fit)], fit)
  )
  if (any(wrong)) paste("wrong", names(which(wrong)))
}

check_random_factorization <- function() {
  x <- round(odd_array(NULL))
  fit <- judge({
    if (all(is.na(x))) note_fault("No cell is observed", fatal = TRUE)
    price <- setting("zero_price", pick(1, 0.2, Inf))
    do.call(box_factorize, c(list(x), setting("max_boxes", pick(1, 4)), price, effort = 0.05))
  })
  if (is.null(fit)) {
    return("refused")
  }
  inside <- is_planted(dim(x), positions(fit))
  wrong <- utils::tail(as.data.frame(fit), 1)[c("false_ones", "false_zeros")]
  if (length(fit) > 0 && sum(wrong) != sum(inside != x, na.rm = TRUE)) "wrong count of wrong cells"
}

check_random_format <- function() {
  format <- pick("baskets", "edges", "mtx", "tns")
  field <- function() {
    if (stats::runif(1) < 0.9) sample(4, 1) else pick(0, -1, 1.5, "x", "\"", "1e99")
  }
  rows <- unique(replicate(sample(4, 1), c(field(), field()), simplify = FALSE))
  top <- c("%%MatrixMarket matrix coordinate real general", paste(4, 4, length(rows)))
  lines <- vapply(rows, function(row) paste(c(row, if (format != "baskets") 2), collapse = " "), "")
  tensor <- judge({
    note_fault("Line [1-6] |too long")
    read_tensor(text_file(c(if (format == "mtx") top, lines)), format = format)
  })
  if (is.null(tensor)) {
    return("refused")
  }
  total <- if (format == "baskets") sum(lengths(lapply(rows, unique))) else 2 * length(rows)
  if (!grepl("\"", toString(lines)) && sum(as.array(tensor)) != total) "wrong cells"
}

check_random_history <- function() {
  events <- random_events(pick(1, 12, 60), 2, 3, pick(1, c(0, 0.1, 7), c(1e-3, 1e5)))
  events$time <- sample(pick(1, 6, 1e9), nrow(events), TRUE)
  alerts <- judge({
    options <- c(setting("window", pick(0.5, 2, 1e3)), undirected = list(pick(NULL, 1:2)))
    do.call(dense_alert, c(list(events, weight ~ a + b, "time", baseline = "history"), options))
  })
  if (is.null(alerts)) {
    return("refused")
  }
  utils::capture.output(alerts, tidy(alerts), glance(alerts), box_members(alerts))
  scores <- unlist(alerts$scores[c("score", "event_score")])
  if (!all(is.finite(scores), scores >= 0, setequal(alerts$scores$row, seq_len(nrow(events))))) {
    "wrong scores"
  }
}

test_that("random calls of the families, formats and history end as they should", {
  others <- c(check_random_factorization, check_random_format, check_random_history)
  expect_sound_calls(c(others, rep(c(check_random_family), 4)), 140)
})
