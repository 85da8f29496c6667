# How long Ctrl-C takes to stop a long call, at worst over several moments of it, and how much
# memory the stopped calls leave behind. Needs callr.
source("common.R")

session <- callr::r_session$new()
evaluate <- function(call) {
  tryCatch(
    is.list(list(suppressMessages(eval(call, globalenv())))),
    interrupt = function(signal) NA
  )
}
run <- function(call) session$run(evaluate, list(call = call("(", call)))
resident <- function() {
  run(quote(gc()))
  session$get_memory_info()[["rss"]] / 2^20
}

invisible(run(quote({
  library(boxclust)
  set.seed(1)
  noise <- as_fuzzy_tensor(matrix(runif(1e7), 4000))
  cube <- array(runif(1e8), c(500, 500, 400))
  rows <- data.frame(a = sample(1e6, 2e7, TRUE), b = sample(1e4, 2e7, TRUE), c = sample(100))
  rows$value <- runif(2e7)
  sparse <- as_fuzzy_tensor(rows, aggregate = "max")
  named <- data.frame(a = paste0("customer_", sample(3e6)), b = c("x", "y"))
  events <- rows[1:5e6, ]
  data.table::fwrite(rows, table <- tempfile())
  data.table::fwrite(events, lines <- tempfile(), sep = " ", col.names = FALSE)
  fit <- nclusterbox(noise, starts = 30)
  stream <- dense_stream(c("a", "b"))
  counts <- as_box_tensor(rows, ~ a + b)
  signed <- as_box_tensor(matrix(rnorm(2e7), 2e4))
  model <- boxclust(signed, alpha = 1, max_boxes = 3, effort = 0.1)
  baskets <- split(events$b, events$a)
  data.table::fwrite(events[1:2], items <- tempfile(), sep = " ", col.names = FALSE)
})))

cases <- alist(
  frame = as_fuzzy_tensor(rows, aggregate = "max"),
  undirected = as_fuzzy_tensor(rows, aggregate = "max", undirected = 1:2),
  labels = as_fuzzy_tensor(named),
  table = read_tensor(table, aggregate = "max"),
  text_format = read_tensor(lines, format = "nclusterbox"),
  climbing = nclusterbox(noise, starts = Inf),
  selecting = nclusterbox(noise),
  dense = boxclust(cube),
  sparse = nclusterbox(sparse, baseline = "independence", starts = Inf),
  boxclust = boxclust(sparse),
  slices = box_starts(sparse, type = "slice", mode = "c"),
  getf = getf(sparse, transform = round),
  stability = box_stability(fit),
  predict = predict(nclusterbox(sparse, starts = 10), rows),
  stream = stream_push(stream, events),
  alert = dense_alert(events, ~ a + b, "value", 0.01),
  densest = box_densest(events, ~ a + b),
  history = dense_alert(events, ~ a + b, "value", 0.01, baseline = "history"),
  counts = boxclust(counts),
  gaussian = boxclust(signed, effort = 3),
  assign = box_assign(model, signed, 1),
  factorize = box_factorize(sparse, transform = round),
  basket_list = as_box_tensor(baskets),
  basket_file = read_tensor(items, format = "baskets")
)

rows <- lapply(cases[chosen(names(cases))], function(call) {
  before <- resident()
  waits <- numeric()
  for (moment in c(0.1, 0.4, 0.9, 1.6, 3)) {
    session$call(evaluate, list(call = call("(", call)))
    finished <- session$poll_process(1000 * moment) == "ready"
    if (!finished) {
      waits <- c(waits, time_once(function() list(session$interrupt(), session$poll_process(-1))))
    }
    outcome <- session$read()
    if (!is.null(outcome$error)) stop(outcome$error)
    if (finished) break
  }
  list(moments = length(waits), worst = max(waits, 0), mb_left = resident() - before)
})
report(rows)
