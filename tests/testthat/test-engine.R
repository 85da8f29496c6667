in_new_process <- function(work, ..., env = character()) {
  skip_if_not_installed("callr")
  callr::r(work, list(...), env = c(callr::rcmd_safe_env(), env), timeout = 120)
}

test_that("forked children give the serial results", {
  skip_on_os("windows")
  x <- as_fuzzy_tensor(nyc_routes)
  fit <- function(seed) {
    seeded(list(nclusterbox(x), boxclust(x, max_boxes = 5), getf(x, transform = round)), seed)
  }
  serial <- lapply(1:2, fit)
  expect_identical(parallel::mclapply(1:2, fit, mc.cores = 2), serial)
})

test_that("a fit and a stream are resumed in a new process", {
  fit <- seeded(boxclust(nyc_routes, max_boxes = 4))
  stream <- dense_stream(c("carrier", "dest"))
  stream_push(stream, nyc_routes[1:500, ])
  file <- stream_save(stream, withr::local_tempfile())
  use <- function(fit, file) {
    library(boxclust)
    set.seed(2)
    list(
      utils::capture.output(fit)[1],
      predict(fit, nyc_routes),
      box_stability(fit, 2),
      stream_push(stream_load(file), nyc_routes[501:900, ]),
      ggplot2::autoplot(fit)$data
    )
  }
  expect_identical(in_new_process(use, fit, file), withr::with_preserve_seed(use(fit, file)))
})

test_that("no call changes its arguments, the options, the environment or the seed", {
  withr::local_seed(1)
  withr::local_pdf(NULL)
  x <- matrix(stats::runif(400), 20, dimnames = list(a = letters[1:20], b = LETTERS[1:20]))
  rows <- data.table::as.data.table(nyc_routes)
  file <- text_file(c("a,b,value", "x,u,1", "y,u,0.5"))
  use <- function() {
    fit <- nclusterbox(x)
    list(
      getf(rows, transform = round),
      read_tensor(file),
      residuals(fit),
      augment(nclusterbox(rows, starts = Inf), rows),
      plot(fit, "map"),
      dense_alert(rows, ~ carrier + dest, "service", 0.1),
      write_tensor(x, tempfile())
    )
  }
  copy <- function() {
    unserialize(serialize(list(x, as.list(rows), Sys.getenv(), .Random.seed), NULL))
  }
  # The first use loads other packages, which set their own options.
  before <- copy()
  use()
  options <- options()
  use()
  expect_identical(copy()[-3], before[-3])
  expect_identical(list(options(), Sys.getenv()), list(options, before[[3]]))
})

test_that("one thread takes no more processor time than passes", {
  skip_on_cran()
  file <- withr::local_tempfile()
  utils::write.csv(as.data.frame(seeded(box_simulate(c(500, 500), observations = 1))$tensor), file)
  time <- system.time(boxclust(read_tensor(file, threads = 1), threads = 1))
  expect_lte(time[["user.self"]] + time[["sys.self"]], time[["elapsed"]] * 1.05 + 0.02)
})

test_that("an interrupt stops a long call, and leaves R and a stream usable", {
  skip_on_cran()
  skip_on_os("windows")
  skip_if_not_installed("callr")
  session <- callr::r_session$new()
  withr::defer(session$close())
  session$run(function() {
    library(boxclust)
    assign("noise", as_fuzzy_tensor(matrix(stats::runif(4e6), 2000)), globalenv())
    assign(
      "events",
      as.data.frame(lapply(c(a = 1, b = 2), function(mode) sample(3000, 3e6, TRUE))),
      globalenv()
    )
    assign("stream", dense_stream(c("a", "b")), globalenv())
    NULL
  })
  calls <- alist(
    nclusterbox(noise, starts = Inf),
    boxclust(noise, effort = 1000, alpha = 1),
    getf(noise, transform = round, max_boxes = Inf, cover = 1),
    stream_push(stream, events)
  )
  for (call in calls) {
    session$call(
      function(call) tryCatch(eval(call, globalenv()), interrupt = function(signal) "stopped"),
      list(call = call("(", call))
    )
    expect_identical(session$poll_process(700), "timeout")
    session$interrupt()
    expect_identical(session$poll_process(5000), "ready")
    expect_identical(session$read()$result, "stopped")
  }
  expect_gt(session$run(function() stream_push(get("stream"), list(a = 1, b = 1))), 0)
})

test_that("under a cap of 2 GB, limits refuse and exhaustion is an error", {
  skip_on_cran()
  skip_if_not(Sys.info()[["sysname"]] == "Linux" && Sys.getenv("BOXCLUST_SANITIZED") == "")
  script <- text_file(deparse(quote({
    library(boxclust)
    say <- function(code) cat(tryCatch(class(code), boxclust_error = function(e) class(e)[1]), "")
    for (size in c(1000, 460)) {
      file <- tempfile()
      writeLines(paste(rep(paste(1:size, collapse = ","), 3), collapse = " "), file)
      say(read_tensor(file, format = "nclusterbox", boolean = TRUE))
    }
    say(as_fuzzy_tensor(array(1, rep(1, 33))))
    long <- list(i = 1, j = 1, v = 1, nrow = 2e9, ncol = 2)
    say(as_fuzzy_tensor(structure(long, class = "simple_triplet_matrix")))
    wide <- as_fuzzy_tensor(data.frame(a = factor(1, 1:2e4), b = factor(2, 1:2e4)))
    say(fitted(nclusterbox(wide)))
    say(as.array(wide))
    say(box_simulate(c(2e4, 2e4)))
    say(nclusterbox(nyc_routes))
  })))
  command <- paste(
    "ulimit -v 2000000;",
    shQuote(file.path(R.home("bin"), "Rscript")),
    shQuote(script)
  )
  libraries <- c(R_LIBS = paste(.libPaths(), collapse = ":"), OPENBLAS_NUM_THREADS = "1")
  said <- withr::with_envvar(libraries, system(command, intern = TRUE))
  expect_identical(
    strsplit(said, " ")[[1]],
    c(
      "boxclust_error",
      "boxclust_memory_error",
      "boxclust_error",
      "boxclust_error",
      rep("boxclust_memory_error", 3),
      "box_summary"
    )
  )
})

test_that("a child that is the first to load the package reads as its parent would", {
  skip_on_cran()
  skip_on_os("windows")
  file <- text_file(c("a,b,value", paste(1:2e5 %% 997, 1:2e5 %/% 997, 1, sep = ",")))
  read_in_children <- function(file) {
    data.table::fread(file, nThread = 2)
    stopifnot(!isNamespaceLoaded("boxclust"))
    # Whether more threads would hang depends on the file and the machine, so they are counted too.
    read <- function(child) {
      list(boxclust::read_tensor(file), get("usable_threads", asNamespace("boxclust"))(2))
    }
    parallel::mclapply(1:2, read, mc.cores = 2)
  }
  expect_equal(in_new_process(read_in_children, file), rep(list(list(read_tensor(file), 1L)), 2))
})

test_that("an expired time limit is an error that can be caught", {
  skip_on_cran()
  outcomes <- in_new_process(function() {
    noise <- boxclust::as_fuzzy_tensor(matrix(stats::runif(4e6), 2000))
    events <- data.frame(a = sample(3000, 3e6, TRUE), b = sample(3000, 3e6, TRUE))
    limited <- function(code) {
      on.exit(setTimeLimit())
      setTimeLimit(elapsed = 1)
      tryCatch(code, error = conditionMessage, interrupt = function(signal) "interrupt")
    }
    list(
      limited(boxclust::boxclust(noise, effort = 1000, alpha = 1)),
      limited(boxclust::stream_push(boxclust::dense_stream(c("a", "b")), events))
    )
  }, env = c(LANGUAGE = "en"))
  expect_identical(outcomes, rep(list("reached elapsed time limit"), 2))
})

test_that("a lack of memory is recognised in any language", {
  skip_on_cran()
  skip_if(Sys.getenv("BOXCLUST_SANITIZED") != "")
  exhaust <- function() {
    native <- get("native", asNamespace("boxclust"))
    class_of <- function(code) class(tryCatch(native(code), error = identity))[1]
    huge <- class_of(numeric(1e15))
    mem.maxVSize(500)
    c(huge, class_of(numeric(1e8)), class_of(log("a")))
  }
  for (language in c("en", "de", "fr", "ja")) {
    expect_identical(
      in_new_process(exhaust, env = c(LANGUAGE = language)),
      c("boxclust_memory_error", "boxclust_memory_error", "simpleError")
    )
  }
})

test_that("a tensor above future's cap on size goes to the workers", {
  skip_if_not_installed("future")
  withr::local_options(future.globals.maxSize = 1000)
  fit <- nclusterbox(nyc_routes, starts = Inf)
  expect_identical(as.list(nclusterbox(nyc_routes, starts = Inf, future = TRUE)), as.list(fit))
  expect_identical(seeded(box_stability(fit, 2, future = TRUE)), seeded(box_stability(fit, 2)))
  expect_identical(getOption("future.globals.maxSize"), 1000)
})
