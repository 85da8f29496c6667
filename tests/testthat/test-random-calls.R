odd_form <- function(x) {
  rows <- as.data.frame.table(array(x, dim(x), lapply(dim(x), seq_len)))
  pick(x, x, rows[sample(nrow(rows)), ], rows[!rows$Freq %in% 0, ])
}

random_fit <- function(x, tie) {
  data <- odd_form(x)
  if (all(is.na(x))) note_fault("No cell is observed", fatal = TRUE)
  if (NROW(data) == 0) note_fault("has no rows", fatal = TRUE)
  boxes <- function(name) {
    cause <- paste0("`", name, "`|Box [1-3] ")
    or_odd(replicate(3, or_odd(random_box(dim(x), tie), cause), simplify = FALSE), cause)
  }
  most <- function() setting("max_boxes", pick(1, 3, 8))
  baseline <- function() setting("baseline", pick("mean", "slices", "independence", 0, 0.3, 1))
  call <- pick(
    c(
      nclusterbox,
      most(),
      list(starts = or_odd(pick(1, 20, Inf, boxes("starts")), "`starts`")),
      setting("grow", pick(TRUE, FALSE)),
      baseline()
    ),
    c(
      boxclust,
      most(),
      setting("alpha", pick(1, 0.05)),
      setting("effort", 0.1),
      list(family = "fuzzy"),
      baseline()
    ),
    c(
      box_select,
      most(),
      list(boxes = boxes("boxes")),
      setting("criterion", pick("aic", "rss")),
      baseline()
    ),
    c(box_fit, list(boxes = boxes("boxes")), baseline()),
    c(
      getf,
      most(),
      setting("tolerance", pick(0, 0.6, 1)),
      setting("refine", pick(TRUE, FALSE)),
      setting("cover", 1)
    )
  )
  if (identical(call[[1]], getf) && !all(x %in% c(0, 1, NA))) {
    note_fault("GETF needs 0 or 1", fatal = TRUE)
  }
  data <- or_odd(data, "`x|no elements")
  common <- c(list(x = data, undirected = tie), setting("threads", pick(1, 2, 64)))
  do.call(call[[1]], c(common, call[-1]))
}

check_random_fit <- function() {
  tie <- pick(NULL, NULL, c(1, 3))
  x <- odd_array(tie)
  fit <- judge(random_fit(x, tie))
  if (is.null(fit)) {
    return("refused")
  }
  utils::capture.output(
    fit,
    summary(fit),
    box_members(fit),
    box_factors(fit),
    box_quality(fit, fit),
    augment(fit)
  )
  baseline <- summary_parts(fit)$baseline
  expected <- reference_rss(x, positions(fit), baseline, tie)
  tolerance <- 1e-8 * reference_rss(x, list(), baseline, tie) + 1e-12 * sum(x^2, na.rm = TRUE)
  found <- c(deviance(fit), sum(residuals(fit)^2, na.rm = TRUE) / (1 + !is.null(tie)))
  if (!isTRUE(all(abs(found - expected) <= tolerance))) "wrong RSS"
}

check_random_stream <- function() {
  events <- random_events(pick(0, 1, 12), pick(2, 3), 3, pick(1, c(0, 0.1, 7), c(1e-3, 1e5)))
  window <- pick(Inf, 0, 2.5)
  time <- sort(sample(6, nrow(events), TRUE))
  stream <- judge(dense_stream(or_odd(setdiff(names(events), "weight"), "`modes`"), window))
  if (is.null(stream)) {
    return("refused")
  }
  stream_push(stream, events, events$weight, time)
  odd_events <- function() or_odd(events, "`events`|`data`")
  judge(utils::capture.output(dense_alert(
    odd_events(),
    or_odd(weight ~ ., "`formula`"),
    or_odd(time, "time"),
    or_odd(window, "`window`"),
    or_odd(2, "`top`")
  )))
  judge(box_densest(odd_events(), or_odd(weight ~ a + b, "`formula`")))
  broken <- broken_invariants(stream, cell_totals(events[time >= max(time, 0) - window, ]))
  judge(stream_push(
    or_odd(stream, "`stream`"),
    odd_events(),
    or_odd(1, "weight"),
    or_odd(9, "time")
  ))
  broken
}

check_clean_file <- function() {
  rows <- expand.grid(user = c("a", "b", "\u00e9"), item = c("x", "y"), stringsAsFactors = FALSE)
  rows$value <- sample(c(0.25, 0.5, 1, 3), 6, TRUE)
  rows <- rows[sample(6, sample(2:6, 1)), ]
  sep <- pick(",", ";", "\t", " ")
  lines <- c(paste(names(rows), collapse = sep), do.call(paste, c(rows, sep = sep)))
  file <- text_file(lines, pick("\n", "\r\n"))
  tensor <- judge(read_tensor(file, or_odd(pick(NULL, value ~ user + item), "`formula`")))
  if (is.null(tensor)) {
    return("refused")
  }
  x <- as.array(tensor)
  if (!identical(c(x[as.matrix(rows[1:2])], sum(x)), c(rows$value, sum(rows$value)))) "wrong cells"
}

check_messy_file <- function() {
  pieces <- c(
    "a",
    "b",
    "7",
    "0.5",
    "1",
    "NA",
    "",
    "\"",
    "\"a,b\"",
    " ",
    "0,5",
    "-",
    "#",
    "\u00e9",
    "1e999"
  )
  lines <- replicate(sample(5, 1), paste(sample(pieces, pick(3, 3, 3, 2, 4), TRUE), collapse = ","))
  file <- text_file(gsub(",", pick(",", ";", "\t", " "), c(pick(NULL, "user,item,value"), lines)))
  format <- pick("table", "nclusterbox")
  formula <- if (format == "table") pick(NULL, value ~ user + item)
  tensor <- judge({
    # The refusal must be about the lines or the layout of the file.
    note_fault("([Ll]ine|[Rr]ow)s? [1-6]\\b|[Cc]olumn|wide or long|no rows of data")
    note_fault("The cell .* is Inf|No cell is observed")
    read_tensor(file, formula, format = format)
  })
  if (is.null(tensor)) {
    return("refused")
  }
  in_range <- all(as.array(tensor) >= 0, as.array(tensor) <= 1, na.rm = TRUE)
  if (in_range != inherits(tensor, "fuzzy_tensor")) "wrong class for its values"
}

test_that("random calls end in a correct result, or a refusal that names a real fault", {
  checks <- c(check_random_stream, check_clean_file, check_messy_file, rep(c(check_random_fit), 4))
  expect_sound_calls(checks, 250)
})
