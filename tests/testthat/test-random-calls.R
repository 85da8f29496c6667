# Set BOXCLUST_CALLS for more than a quick sample.
pick <- function(...) {
  choices <- list(...)
  choices[[sample(length(choices), 1)]]
}

# A good value, or now and then a bad one.
or_odd <- function(value) {
  if (stats::runif(1) > 0.025) {
    return(value)
  }
  pick(
    NULL,
    NA,
    NaN,
    -1,
    0,
    0.5,
    1e300,
    Inf,
    "x",
    TRUE,
    c(1, 2),
    list(),
    list(1),
    character(),
    mean,
    factor("a"),
    Sys.Date()
  )
}

odd_array <- function(tie) {
  dim <- sample(c(1, 1, 2, 3, 5, 9), if (is.null(tie)) sample(2:4, 1) else 3, TRUE)
  dim[1] <- pick(dim[1], dim[1], dim[1], 33, 65)
  dim[tie] <- max(min(dim[1], 9), 2)
  x <- random_array(dim, pick(TRUE, FALSE), pick(1, 0.5, 0.05, 0), pick(0, 0, 0.1, 0.9), tie)
  pick(x, x, x, 1 - x, x * 1e-9, x * 1e-300, 0.5 + x * 1e-4)
}

odd_form <- function(x) {
  rows <- as.data.frame.table(array(x, dim(x), lapply(dim(x), seq_len)))
  pick(x, x, rows[sample(nrow(rows)), ], rows[!rows$Freq %in% 0, ])
}

random_fit <- function(data, tie, baseline, dim) {
  boxes <- or_odd(replicate(3, or_odd(random_box(dim, tie)), simplify = FALSE))
  common <- list(x = or_odd(data), undirected = tie, threads = or_odd(pick(1, 2, 64)))
  most <- list(max_boxes = or_odd(pick(1, 3, 8)))
  call <- pick(
    list(
      nclusterbox,
      most,
      starts = or_odd(pick(1, 20, Inf, boxes)),
      grow = or_odd(pick(TRUE, FALSE)),
      baseline = baseline
    ),
    list(boxclust, most, alpha = or_odd(pick(1, 0.05)), effort = or_odd(0.1), baseline = baseline),
    list(
      box_select,
      most,
      boxes = boxes,
      criterion = or_odd(pick("aic", "rss")),
      baseline = baseline
    ),
    list(box_fit, NULL, boxes = boxes, baseline = baseline),
    list(
      getf,
      most,
      tolerance = or_odd(pick(0, 0.6, 1)),
      refine = or_odd(pick(TRUE, FALSE)),
      cover = or_odd(1)
    )
  )
  do.call(call[[1]], c(common, call[[2]], call[-(1:2)]))
}

# NULL if all is well.
check_random_fit <- function() {
  tie <- pick(NULL, NULL, c(1, 3))
  x <- odd_array(tie)
  fit <- random_fit(
    odd_form(x),
    tie,
    or_odd(pick("mean", "slices", "independence", 0, 0.3, 1)),
    dim(x)
  )
  utils::capture.output(
    fit,
    summary(fit),
    box_members(fit),
    box_factors(fit),
    box_quality(fit, fit),
    augment(fit)
  )
  baseline <- summary(fit)$settings$baseline
  expected <- reference_rss(x, positions(fit), baseline, tie)
  tolerance <- 1e-8 * reference_rss(x, list(), baseline, tie) + 1e-12 * sum(x^2, na.rm = TRUE)
  found <- c(deviance(fit), sum(residuals(fit)^2, na.rm = TRUE) / (1 + !is.null(tie)))
  if (!isTRUE(all(abs(found - expected) <= tolerance))) "wrong RSS"
}

check_random_stream <- function() {
  events <- random_events(pick(0, 1, 12), pick(2, 3), 3, pick(1, c(0, 0.1, 7), c(1e-3, 1e5)))
  window <- pick(Inf, 0, 2.5)
  time <- sort(sample(6, nrow(events), TRUE))
  stream <- dense_stream(or_odd(setdiff(names(events), "weight")), window)
  stream_push(stream, events, events$weight, time)
  try_odd <- function(code) tryCatch(code, boxclust_error = function(error) NULL)
  try_odd(utils::capture.output(dense_alert(
    or_odd(events),
    or_odd(weight ~ .),
    or_odd(time),
    or_odd(window),
    or_odd(2)
  )))
  try_odd(box_densest(or_odd(events), or_odd(weight ~ a + b)))
  broken <- broken_invariants(stream, cell_totals(events[time >= max(time, 0) - window, ]))
  try_odd(stream_push(or_odd(stream), or_odd(events), or_odd(1), or_odd(9)))
  broken
}

check_random_file <- function() {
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
  tensor <- read_tensor(
    file,
    or_odd(pick(NULL, value ~ user + item)),
    format = or_odd(pick("table", "nclusterbox"))
  )
  in_range <- all(as.array(tensor) >= 0, as.array(tensor) <= 1, na.rm = TRUE)
  if (in_range != inherits(tensor, "fuzzy_tensor")) "wrong class for its values"
}

test_that("random calls end in a correct result or one of our errors", {
  outcomes <- lapply(seq_len(as.integer(Sys.getenv("BOXCLUST_CALLS", "250"))), function(seed) {
    check <- list(check_random_stream, check_random_file, check_random_fit)[[min(1 + seed %% 6, 3)]]
    problem <- tryCatch(
      seeded(check(), seed),
      boxclust_error = function(error) "refused",
      condition = conditionMessage
    )
    if (is.null(problem) || identical(problem, "refused")) {
      problem %||% "correct"
    } else {
      paste(seed, problem)
    }
  })
  expect_identical(sort(unique(unlist(outcomes))), c("correct", "refused"))
  expect_gt(mean(unlist(outcomes) == "correct"), 0.5)
})
