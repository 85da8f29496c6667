# boxclust() with no argument but what describes the data, on many shapes and through each
# interface: the seconds to fit from the raw object, to print and to plot.
source("common.R")
source("cases.R")
source("inputs.R")

planted <- function(dim, family, size, ...) {
  as.array(box_simulate(dim, 5, size, family = family, ...)$tensor)
}

as_file <- function(x) {
  file <- tempfile(fileext = ".mtx")
  Matrix::writeMM(x, file)
  file
}

# Each gives the arguments of boxclust().
cases <- alist(
  expression = list(planted(c(20000, 500), "gaussian", c(400, 40))),
  wide_array = list(planted(c(50, 2e5), "gaussian", c(8, 2000), effect = 3)),
  gaps = list(hide_blocks(planted(c(300, 300, 100), "gaussian", 20))),
  overdispersed = list(planted(c(3000, 2000), "negbin", 100)),
  eight_modes = list(as.table(planted(rep(6, 8), "poisson", 3))),
  events = list(grouped_events(5e6, c(20000, 500, 24, 7)), ~.),
  interaction = list(planted(c(a = 200, b = 150, c = 100), "poisson", 15), baseline = ~ a * b + c),
  exposure = list(
    transform(grouped_events(1e6, c(5000, 2000)), x = stats::rlnorm(1e6), n = stats::rpois(1e6, 2)),
    n ~ mode1 + mode2 + offset(log(x))
  ),
  runs = list(planted(c(a = 5000, day = 1000), "gaussian", 100), contiguous = "day"),
  stars = list(transform(rating_rows(1e6, 5000, 2000), value = 4 * value + 1), absent = NA),
  baskets = list(do.call(split, unname(rev(grouped_events(2e6, c(2e5, 5000)))))),
  survey = list(
    as.data.frame(lapply(stats::setNames(nm = paste0("q", 1:30)), function(question) {
      factor(pmin(sample(5, 1e5, TRUE), rep(5:2, length.out = 1e5)))
    })),
    layout = "wide"
  ),
  network = list(igraph::graph_from_data_frame(grouped_events(1e6, c(20000, 20000)))),
  file = list(read_tensor(as_file(sparse_counts(10000, 10000, 2e6))))
)

rows <- lapply(cases[chosen(names(cases))], function(case) {
  set.seed(1)
  given <- eval(case)
  fitting <- time_once(function() fit <<- do.call(boxclust, given, quote = TRUE))
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  list(
    family = generics::glance(fit)$family,
    boxes = length(fit),
    fit = fitting,
    print = time_once(function() utils::capture.output(print(fit))),
    plot = if (length(fit) > 0) time_once(function() plot(fit)) else NA
  )
})
report(rows)
