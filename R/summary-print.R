method_titles <- c(
  boxclust = "boxclust summary",
  nclusterbox = "NclusterBox summary",
  getf = "GETF summary",
  box_factorize = "Boolean factorization",
  box_select = "Selected summary",
  box_fit = "Summary of given boxes"
)

describe_stop <- function(parts) {
  settings <- parts$settings
  none <- length(parts$boxes) == 0
  switch(
    parts$stop,
    max_boxes = paste0(
      "Stopped at max_boxes = ",
      settings$max_boxes,
      if (length(parts$boxes) < settings$max_boxes) ", less the boxes that were merely busy",
      "; more boxes may be found."
    ),
    effort = paste(
      describe_stop(replace(parts, "stop", "noise")),
      "The search for small boxes was cut short, so a greater effort may find more."
    ),
    perfect = if (none) {
      "Nothing to explain: every cell equals its baseline."
    } else {
      "Stopped because the fit is exact."
    },
    candidates = if (none) {
      if (parts$family == "fuzzy") "No cell is above the baseline." else "No box improves the fit."
    } else {
      "Stopped because no candidate box was left."
    },
    criterion = if (parts$method == "box_factorize") {
      "Stopped because no other box was found that improves the fit."
    } else if (parts$method == "getf") {
      "Stopped because no other box lowers the number of wrong cells."
    } else {
      paste0(
        "Stopped because no other box improves the ",
        if (is.null(settings$criterion)) loss_name(parts$family) else toupper(settings$criterion),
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
print.box_summary <- function(x, n = 15, names = NULL, ...) {
  n <- check_count(n)
  parts <- summary_parts(x)
  titles <- box_names(x, names)
  table <- as.data.frame(x)
  tensor <- parts$tensor
  modes <- names(tensor$dimnames)
  write_wrapped(
    method_titles[[parts$method]],
    ": ",
    describe_fit(table, parts$family)
  )
  has_choice <- parts$method == "boxclust" || parts$family != "fuzzy"
  write_wrapped(
    "Data: ",
    format_dim(tensor$dim, modes),
    if (!is.null(tensor$undirected)) ", undirected",
    if (!has_choice) paste("; baseline:", describe_baseline(parts))
  )
  if (has_choice) {
    write_wrapped("Model: ", describe_model(parts))
  }
  if (length(x) > 0) {
    figures <- c(format_levels(table, parts), list(explained = format_share(table$explained)))
    figures$p <- if (!is.null(table$p_value)) {
      ifelse(table$p_value < 1e-9, "<1e-9", sprintf("%.1g", table$p_value))
    }
    if (!is.null(table$false_ones)) {
      figures$explained <- NULL
      figures[c("false 1s", "false 0s")] <-
        lapply(table[c("false_ones", "false_zeros")], sprintf, fmt = "%.0f")
    }
    figures$error <- if (!is.null(table$error)) format_share(table$error)
    if (any(nzchar(titles))) {
      figures <- c(list(name = shorten(printable(titles), 20)), figures)
    }
    writeLines("")
    shown <- setdiff(modes, modes[tensor$undirected[2]])
    print_boxes(strongest_first(parts, n), shown, figures, n, ordered_labels(tensor))
    writeLines("")
  }
  write_wrapped(
    if (length(x) > 1) paste0(describe_elbow(find_elbow(parts), parts$family), " "),
    describe_stop(parts)
  )
  invisible(x)
}

describe_fit <- function(table, family) {
  count <- nrow(table)
  if (count == 0) {
    return("no boxes")
  }
  last <- table[count, ]
  if (is.null(last$false_ones)) {
    boxes <- count_of(count, "box explains", "boxes explain")
    paste(boxes, format_share(last$explained), "of the", loss_name(family))
  } else {
    wrong <- count_of(last$false_ones + last$false_zeros, "wrong cell", "wrong cells")
    paste(count_of(count, "box leaves", "boxes leave"), wrong)
  }
}

# The printed columns that tell how high each box is.
format_levels <- function(table, parts) {
  if (parts$family == "fuzzy") {
    return(list(density = sprintf("%.3f", table$density)))
  }
  name <- effect_name(parts)
  columns <- lapply(table[c("density", "expected", "effect")], format_level)
  if (name == "difference") {
    columns$effect <- sub("^([0-9])", "+\\1", columns$effect)
  }
  stats::setNames(columns, c("observed", "expected", if (name == "ratio") name else "diff"))
}

# Three digits, in a few characters at any size.
format_level <- function(x) {
  plain <- is.finite(x) & abs(x) >= 1e-3 & abs(x) < 1e6
  digits <- ifelse(plain, pmax(2 - floor(log10(abs(signif(x, 3)))), 0), 0)
  ifelse(plain, sprintf("%.*f", as.integer(digits), x), sprintf("%.3g", x))
}

#' @rdname box_summary
#' @export
summary.box_summary <- function(object, ...) {
  parts <- summary_parts(object, "object")
  facts <- list(
    method = parts$method,
    settings = parts$settings,
    family = parts$family,
    model = describe_model(parts),
    data = summary(parts$tensor),
    boxes = as.data.frame(object),
    elbow = find_elbow(parts),
    stop = describe_stop(parts)
  )
  facts[[paste0("null_", tolower(loss_name(parts$family)))]] <- parts$null_rss
  structure(facts, class = "summary.box_summary")
}

#' @export
print.summary.box_summary <- function(x, n = 10, ...) {
  settings <- vapply(
    x$settings,
    function(value) {
      if (is.list(value)) {
        count_of(length(value), "box", "boxes")
      } else {
        paste(format(value), collapse = " ")
      }
    },
    ""
  )
  write_wrapped(
    method_titles[[x$method]],
    " with ",
    paste(names(settings), "=", settings, collapse = ", ")
  )
  print(x$data)
  if (x$method %in% c("boxclust", "box_fit")) {
    write_wrapped("Model: ", x$model)
  }
  count <- nrow(x$boxes)
  fuzzy <- x$family == "fuzzy"
  losses <- if (fuzzy) c(x$null_rss, x$boxes$rss) else c(x$null_deviance, x$boxes$deviance)
  write_wrapped(
    if (fuzzy) "RSS " else "Deviance ",
    format(losses[1], digits = 6),
    " with no box",
    if (count > 0) {
      paste0(
        ", ",
        format(losses[count + 1], digits = 6),
        " with ",
        count_of(count, "box", "boxes"),
        ". ",
        describe_elbow(x$elbow, x$family)
      )
    }
  )
  if (count > 0) {
    shown <- utils::head(x$boxes, check_count(n))
    # Some columns follow from the others, and would not fit on the line.
    shown[if (fuzzy) c("expected", "effect") else c("excess", "gain")] <- NULL
    if (!is.null(shown$false_ones)) {
      shown[c("excess", "gain", "rss")] <- NULL
    }
    sized <- startsWith(names(shown), "size_")
    size <- do.call(paste, c(unname(shown[sized]), sep = "x"))
    writeLines("")
    print(cbind(shown["box"], size, shown[!sized][-1]), digits = 3, row.names = FALSE)
    writeLines(c(if (count > n) paste("... and", count - n, "more; see as.data.frame()"), ""))
  }
  write_wrapped(x$stop)
  invisible(x)
}
