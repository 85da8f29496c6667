method_titles <- c(
  boxclust = "boxclust summary",
  nclusterbox = "NclusterBox summary",
  getf = "GETF summary",
  box_select = "Selected summary",
  box_fit = "Summary of given boxes"
)

describe_baseline <- function(baseline) {
  if (is.numeric(baseline)) {
    format_number(baseline)
  } else if (baseline == "mean") {
    "the mean"
  } else {
    baseline
  }
}

describe_stop <- function(parts) {
  settings <- parts$settings
  none <- length(parts$boxes) == 0
  switch(
    parts$stop,
    max_boxes = paste0("Stopped at max_boxes = ", settings$max_boxes, "; more boxes may be found."),
    perfect = if (none) {
      "Nothing to explain: every cell equals its baseline."
    } else {
      "Stopped because the fit is exact."
    },
    candidates = if (none) {
      "No cell is above the baseline."
    } else {
      "Stopped because no candidate box was left."
    },
    criterion = if (parts$method == "getf") {
      "Stopped because no other box lowers the number of wrong cells."
    } else {
      paste0(
        "Stopped because no other box improves the ",
        toupper(settings$criterion %||% "rss"),
        "."
      )
    },
    cover = paste0(
      "Stopped because the boxes cover ",
      if (is.null(settings$cover)) "all" else paste("at least", format_share(settings$cover)),
      " of the ones."
    ),
    noise = if (parts$method == "getf") {
      "Stopped at noise: the other boxes found could be chance. To keep them, use cover = 1."
    } else if (none) {
      paste0(
        "No box stands out from noise at alpha = ",
        settings$alpha,
        ". To see the best boxes anyway, use alpha = 1."
      )
    } else {
      paste0("Stopped at noise: no other box is significant at alpha = ", settings$alpha, ".")
    },
    subset = "These boxes are a subset of a summary.",
    "These boxes were given, not searched for."
  )
}

#' @rdname box_summary
#' @export
print.box_summary <- function(x, n = 15, ...) {
  n <- check_count(n)
  parts <- summary_parts(x)
  table <- as.data.frame(x)
  tensor <- parts$tensor
  modes <- names(tensor$dimnames)
  write_wrapped(
    method_titles[[parts$method]],
    ": ",
    if (length(x) == 0) "no boxes" else count_of(length(x), "box explains", "boxes explain"),
    if (length(x) > 0) paste0(" ", format_share(table$explained[length(x)]), " of the RSS")
  )
  write_wrapped(
    "Data: ",
    format_dim(tensor$dim, modes),
    if (!is.null(tensor$undirected)) ", undirected",
    "; baseline: ",
    describe_baseline(parts$settings$baseline)
  )
  if (length(x) > 0) {
    figures <- list(
      density = sprintf("%.3f", table$density),
      explained = format_share(table$explained)
    )
    figures$p <- if (!is.null(table$p_value)) {
      ifelse(table$p_value < 1e-9, "<1e-9", sprintf("%.1g", table$p_value))
    }
    figures$error <- if (!is.null(table$error)) format_share(table$error)
    writeLines("")
    print_boxes(parts$boxes, setdiff(modes, modes[tensor$undirected[2]]), figures, n)
    writeLines("")
  }
  write_wrapped(
    if (length(x) > 1) paste0(describe_elbow(find_elbow(parts)), " "),
    describe_stop(parts)
  )
  invisible(x)
}

#' @rdname box_summary
#' @export
summary.box_summary <- function(object, ...) {
  parts <- summary_parts(object, "object")
  structure(
    list(
      method = parts$method,
      settings = parts$settings,
      data = summary(parts$tensor),
      boxes = as.data.frame(object),
      null_rss = parts$null_rss,
      elbow = find_elbow(parts),
      stop = describe_stop(parts)
    ),
    class = "summary.box_summary"
  )
}

#' @export
print.summary.box_summary <- function(x, n = 10, ...) {
  settings <- vapply(
    x$settings,
    function(value) if (is.list(value)) count_of(length(value), "box", "boxes") else format(value),
    ""
  )
  write_wrapped(
    method_titles[[x$method]],
    " with ",
    paste(names(settings), "=", settings, collapse = ", ")
  )
  print(x$data)
  count <- nrow(x$boxes)
  write_wrapped(
    "RSS ",
    format(x$null_rss, digits = 6),
    " with no box",
    if (count > 0) {
      paste0(
        ", ",
        format(x$boxes$rss[count], digits = 6),
        " with ",
        count_of(count, "box", "boxes"),
        ". ",
        describe_elbow(x$elbow)
      )
    }
  )
  if (count > 0) {
    shown <- utils::head(x$boxes, check_count(n))
    sized <- startsWith(names(shown), "size_")
    size <- do.call(paste, c(unname(shown[sized]), sep = "x"))
    writeLines("")
    print(cbind(shown["box"], size, shown[!sized][-1]), digits = 3, row.names = FALSE)
    writeLines(c(if (count > n) paste("... and", count - n, "more; see as.data.frame()"), ""))
  }
  write_wrapped(x$stop)
  invisible(x)
}
