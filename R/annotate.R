#' Name boxes after known classes
#'
#' Tells which classes of one mode's elements, such as diagnoses or regions, each box holds more of
#' than chance would give it. Pass the result as `names` to [print()][box_summary] to label the
#' boxes: each takes the classes with `p_value` up to 0.05, at most three, the best first.
#'
#' The test is Fisher's exact test, one-sided, among the elements whose class is known. Holm's
#' method adjusts it for all pairs of a box and a class. It holds if the classes played no part in
#' the fit.
#'
#' @param fit A [box_summary].
#' @param mode The name (a string) or position (a number) of a mode.
#' @param classes A character, factor, logical or numeric vector, named by element. An element that
#'   is left out or `NA` is not counted, and one that is named several times has several classes.
#'   Names may be left off if the mode's elements are just numbered from 1.
#' @return A data frame with a row for each box and class, by box and then the best class first:
#'   `box`, `class`, `members` (the box's members of that class), `expected` (their number by
#'   chance) and `p_value`.
#' @examples
#' set.seed(1)
#' fit <- boxclust(nyc_routes, max_boxes = 6)
#' florida <- c("FLL", "JAX", "MCO", "MIA", "PBI", "RSW", "SRQ", "TPA")
#' airports <- unique(nyc_routes$dest)
#' region <- setNames(ifelse(airports %in% florida, "Florida", "elsewhere"), airports)
#' found <- box_annotate(fit, "dest", region)
#' subset(found, p_value < 0.05)
#' print(fit, names = found)
#' @export
box_annotate <- function(fit, mode, classes) {
  parts <- summary_parts(fit, "fit")
  check_given(mode)
  check_given(classes)
  dimnames <- parts$tensor$dimnames
  mode <- check_modes(mode, names(dimnames), 1)
  known <- match_classes(classes, dimnames[[mode]], names(dimnames)[mode])
  count <- nlevels(known$class)
  check_array_size(c(length(fit), count), "Use fewer classes, or fewer boxes with `head()`.")
  labels <- dimnames[[mode]][known$element]
  inside <- lapply(parts$boxes, function(box) which(labels %in% box[[mode]]))
  members <- as.integer(unlist(lapply(inside, function(i) tabulate(known$class[i], count))))
  drawn <- rep(vapply(inside, function(i) length(unique(known$element[i])), 0), each = count)
  sizes <- rep(tabulate(known$class, count), length(fit))
  total <- length(unique(known$element))
  # Logarithms still rank the classes where the p-values are too small for a double.
  log_p <- stats::phyper(members - 1, sizes, total - sizes, drawn, lower.tail = FALSE, log.p = TRUE)
  table <- list(
    box = rep(seq_along(fit), each = count),
    class = rep(levels(known$class), length(fit)),
    members = members,
    expected = drawn * sizes / total,
    p_value = stats::p.adjust(exp(log_p), "holm")
  )
  new_data_frame(lapply(table, `[`, order(table$box, log_p)))
}

# The distinct pairs of an element, by position, and a class.
match_classes <- function(classes, labels, mode) {
  if (!is.atomic(classes) || length(classes) == 0 || length(dim(classes)) > 1) {
    refuse_argument("classes", "a vector named by element", classes)
  }
  if (is.null(names(classes))) {
    if (!identical(labels, as.character(seq_along(classes)))) {
      fail(
        paste0("`classes` has no names to match with the elements of mode `", mode, "`."),
        "Name it, as in `setNames(samples$diagnosis, samples$id)`."
      )
    }
    names(classes) <- labels
  }
  element <- match(names(classes), labels)
  kept <- !is.na(element) & !is.na(classes)
  if (!any(kept)) {
    fail(
      paste0("`classes` gives no element of mode `", mode, "` a class."),
      paste0("Its names must be among ", enumerate(quote_text(labels), most = 4), ".")
    )
  }
  unnamed <- setdiff(labels, names(classes))
  if (length(unnamed) > 0) {
    unnamed <- enumerate(quote_text(unnamed), "or", 4)
    hint("`classes` does not name ", unnamed, "; such elements are not counted.")
  }
  pairs <- list(element = element[kept], class = factor(unname(classes[kept])))
  lapply(pairs, `[`, !duplicated(data.table::frankv(pairs, ties.method = "dense")))
}

# A string for each box, which is empty if the box has no name. It is not yet made printable.
box_names <- function(fit, names) {
  if (is.null(names)) {
    return(character(length(fit)))
  }
  if (is.data.frame(names) && all(c("box", "class", "p_value") %in% colnames(names))) {
    enriched <- names[which(names$p_value <= 0.05), ]
    enriched <- enriched[order(enriched$p_value), ]
    classes <- split(as.character(enriched$class), factor(enriched$box, seq_along(fit)))
    return(unname(vapply(classes, function(x) paste(utils::head(x, 3), collapse = " + "), "")))
  }
  if (!(is.character(names) || is.factor(names)) || length(names) != length(fit)) {
    wanted <- paste("the result of `box_annotate()`, or", count_of(length(fit), "string"))
    refuse_argument("names", wanted, names)
  }
  replace(as.character(names), is.na(names), "")
}
