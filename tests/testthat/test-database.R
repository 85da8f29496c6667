skip_if_not_installed("dbplyr")
skip_if_not_installed("RSQLite")

local_table <- function(rows, env = parent.frame()) {
  connection <- DBI::dbConnect(RSQLite::SQLite(), ":memory:")
  withr::defer(DBI::dbDisconnect(connection), env)
  DBI::dbWriteTable(connection, "events", rows)
  dplyr::tbl(connection, "events")
}

events <- withr::with_seed(1, {
  data.frame(
    from = sample(c("a", "B", "b", "o'c", "a10", "a2"), 600, TRUE),
    to = sample(c("a", "b", "d"), 600, TRUE),
    time = sample(-9000:9000, 600),
    size = sample(c(0:8, NA), 600, TRUE),
    hours = sample(0:4, 600, TRUE)
  )
})
events$size[events$from == "B" & events$to == "d"] <- NA

expect_as_collected <- function(table, ..., convert = as_box_tensor) {
  expect_equal(convert(table, ...), convert(dplyr::collect(table), ...))
}

test_that("each aggregate gives the tensor of the collected rows", {
  table <- local_table(events)
  for (aggregate in c("sum", "mean", "max", "min", "count")) {
    expect_as_collected(table, size ~ from + to, aggregate, absent = NA)
    expect_as_collected(table, size ~ from + to, aggregate, undirected = 1:2)
    expect_as_collected(table, ~ from + to, aggregate, undirected = 1:2)
    expect_as_collected(table, size ~ from + to + offset(log(hours)), aggregate)
  }
  expect_as_collected(table, ~ from + to)
  expect_as_collected(table, size ~ .)
  expect_as_collected(table, ~ from + to + offset(log(hours)) + offset(time / 9000))
  expect_as_collected(dplyr::group_by(table, hours), ~ from + to, transform = sqrt)
  suppressMessages(expect_as_collected(table, ~ from + to, convert = as_fuzzy_tensor))
})

test_that("computed terms mean what they do in R", {
  table <- local_table(events)
  width <- 3600L
  expect_as_collected(table, ~ from + I(hour = time %/% width))
  expect_as_collected(table, ~ I(time %% 7L) + I(hours / 2L) + I(time > 0))
  expect_as_collected(table, ~ I(2 * (time + 1L) %/% (width - 1L)) + I(-time %% (2L + 1L)))
  expect_as_collected(table, size > 3 ~ toupper(from) + to, "mean")
  expect_as_collected(table, ~ from + ordered(to, c("d", "b", "a", "z")) + factor(hours))
  expect_as_collected(table, ~ from + cut(hours, c(-1, 2, 10, 20)))
  expect_as_collected(table, size ~ to + I(k = factor(hours, 0:4, c(1, 1, 2, 2, 2))), "mean")
})

test_that("only the cells and the first rows leave the database", {
  fetched <- new.env()
  note <- function(answer) fetched$rows <- c(fetched$rows, nrow(answer))
  package <- asNamespace("boxclust")
  suppressMessages(
    trace("ask_database", exit = bquote(.(note)(returnValue())), print = FALSE, where = package)
  )
  withr::defer(suppressMessages(untrace("ask_database", where = package)))
  tensor <- as_box_tensor(local_table(events), ~ to + I(time %/% 3600))
  expect_equal(fetched$rows, c(100, sum(as.array(tensor) > 0)))
})

test_that("a fit to a table predicts new rows", {
  table <- local_table(events)
  fit <- function(data) {
    withr::with_seed(1, boxclust(~ from + I(time %/% 3600), data = data, alpha = 1, max_boxes = 2))
  }
  expect_equal(predict(fit(table), events), predict(fit(events), events))
})

test_that("what a data frame is refused for, a table is too", {
  table <- local_table(events)
  expect_refusal(as_box_tensor(table), "needs a `formula`")
  expect_refusal(as_box_tensor(table, size ~ from + to), "repeated with different values")
  expect_refusal(as_box_tensor(table, ~ from + size), "`size` has a missing label")
  expect_refusal(as_box_tensor(table, to ~ from + hours, "max"), "must hold numbers")
  expect_refusal(as_box_tensor(table, ~ from + nowhere), "could not")
  expect_refusal(as_box_tensor(table, ~ from + make.names(to)), "mutate")
  expect_refusal(as_box_tensor(table, ~ from + round(hours / 2)), "disagree")
  expect_refusal(as_box_tensor(dplyr::filter(table, hours > 9), ~ from + to), "no rows")
  late <- local_table(rbind(events, transform(events[1, ], hours = -1L)))
  expect_refusal(as_box_tensor(late, ~ from + to + offset(log(hours))), "no exposure")
})
