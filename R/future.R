# Calls `work` on each of `tasks` on the workers of the user's plan, in order.
map_on_workers <- function(tasks, work, ...) {
  arguments <- list(...)
  progress <- new_progress()
  on.exit(progress$close())
  # future's cap on size is for data that is sent by accident, and the tensor is sent on purpose.
  rlang::local_options(future.globals.maxSize = Inf)
  # No task draws from the worker's own stream, so future need not seed or watch it.
  futures <- with_own_seed(lapply(tasks, function(task) {
    future::future(
      do.call(work, c(list(task), arguments)),
      globals = list(work = work, task = task, arguments = arguments),
      packages = "boxclust",
      seed = NULL
    )
  }))
  with_own_seed(lapply(seq_along(futures), function(i) {
    while (!future::resolved(futures[[i]])) {
      progress$show("Waiting for workers", i - 1, length(futures))
      Sys.sleep(0.01)
    }
    future::value(futures[[i]])
  }))
}

# Calls `work(...)` after each of `seeds`, so that it does not matter where it runs.
map_seeds <- function(seeds, work, ..., future) {
  if (!future) {
    return(run_after_seeds(seeds, work, RNGkind(), ...))
  }
  do.call(c, map_on_workers(share_out(seeds), run_after_seeds, work, RNGkind(), ...))
}

run_after_seeds <- function(seeds, action, generator, ...) {
  progress <- new_progress()
  on.exit(progress$close())
  with_own_seed(lapply(seq_along(seeds), function(i) {
    progress$show("Repeating", i - 1, length(seeds))
    suppressWarnings(set.seed(seeds[i], generator[1], generator[2], generator[3]))
    action(...)
  }))
}

# Splits items into a share for each worker.
share_out <- function(items) {
  check_installed("future", "`future = TRUE`")
  workers <- min(future::nbrOfWorkers(), 256, length(items))
  unname(split(items, sort(rep_len(seq_len(workers), length(items)))))
}

# A maximum climbs to itself, so one more climb from these puts them in the order of a single run.
climb_on_workers <- function(tensor, settings, threads) {
  starts <- settings$starts
  if (is.list(starts)) {
    index_starts(starts, tensor)
  } else {
    starts <- engine(cpp_starts, tensor, settings$baseline, starts, "cell", 1, threads = threads)
  }
  shares <- map_on_workers(
    share_out(starts),
    climb_share,
    tensor,
    settings[c("baseline", "grow")],
    threads
  )
  unique(do.call(c, c(list(list()), shares)))
}

climb_share <- function(starts, tensor, settings, threads) {
  climb(tensor, c(settings, list(starts = starts)), threads)
}

# Leaves the user's random numbers as they were.
with_own_seed <- function(expr) {
  seed <- get0(".Random.seed", globalenv(), inherits = FALSE)
  on.exit(
    if (is.null(seed)) {
      suppressWarnings(rm(".Random.seed", envir = globalenv()))
    } else {
      assign(".Random.seed", seed, globalenv()) # nolint: object_name_linter.
    }
  )
  expr
}
