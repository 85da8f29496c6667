is_number <- function(x) {
  is.numeric(x) && length(x) == 1 && !is.na(x)
}

is_string <- function(x) {
  is.character(x) && length(x) == 1 && !is.na(x)
}

check_count <- function(x, least = 1, infinite = TRUE, arg = deparse(substitute(x))) {
  if (!is_number(x) || x < least || x != floor(x) || (!infinite && is.infinite(x))) {
    refuse_argument(arg, paste0("a whole number from ", least, " up", if (infinite) ", or Inf"), x)
  }
  as.double(x)
}

check_number <- function(x, low = -Inf, high = Inf, arg = deparse(substitute(x))) {
  if (!is_number(x) || !is.finite(x) || x < low || x > high) {
    wanted <- if (is.finite(low)) paste("a number from", low, "to", high) else "a finite number"
    refuse_argument(arg, sub(" to Inf$", " up", wanted), x)
  }
  as.double(x)
}

check_flag <- function(x, arg = deparse(substitute(x))) {
  if (!isTRUE(x) && !isFALSE(x)) {
    refuse_argument(arg, "TRUE or FALSE", x)
  }
  isTRUE(x)
}

check_choice <- function(x, choices, arg = deparse(substitute(x))) {
  if (!is_string(x) || !x %in% choices) {
    refuse_argument(arg, enumerate(quote_text(choices), "or"), x)
  }
  as.vector(x)
}

check_baseline <- function(baseline) {
  if (is_number(baseline) && baseline >= 0 && baseline <= 1) {
    return(as.double(baseline))
  }
  if (!is_string(baseline) || !baseline %in% c("mean", "slices", "independence")) {
    refuse_argument(
      "baseline",
      "\"mean\", \"slices\", \"independence\" or a number from 0 to 1",
      baseline
    )
  }
  as.vector(baseline)
}

# The positions of `count` different modes, given by name or by position.
check_modes <- function(x, modes, count, arg = deparse(substitute(x))) {
  found <- if (is.character(x)) {
    match(x, modes)
  } else if (is.numeric(x)) {
    match(x, seq_along(modes))
  }
  if (length(found) != count || anyNA(found) || anyDuplicated(found)) {
    given <- if (is.character(x)) enumerate(quote_text(x)) else describe_value(x)
    fail(
      paste0(
        "`",
        arg,
        "` must name ",
        c("one mode", "two different modes")[count],
        ", not ",
        given,
        "."
      ),
      paste0("The modes are ", enumerate(quote_text(modes), most = 32), ".")
    )
  }
  found
}

# Refuses anything in `...` but `allowed`. `known` are the other names worth suggesting.
check_dots <- function(..., .allowed = character(), .known = names(formals(sys.function(-1)))) {
  given <- ...names()
  unknown <- setdiff(given[!is.na(given) & nzchar(given)], .allowed)
  if (length(unknown) > 0) {
    known <- setdiff(c(.allowed, .known), "...")
    distance <- utils::adist(unknown[1], known)
    fail(
      paste0("There is no argument `", unknown[1], "`."),
      if (min(distance) <= 3) {
        paste0("Did you mean `", known[which.min(distance)], "`?")
      } else {
        paste0("The arguments are ", enumerate(quote_code(known), most = 32), ".")
      }
    )
  }
  if (length(.allowed) == 0 && ...length() > 0) {
    fail("There are more unnamed arguments than this function takes.", "Name them, or drop them.")
  }
}

check_given <- function(x, arg = deparse(substitute(x))) {
  if (missing(x)) {
    fail(paste0("`", arg, "` is missing, and has no default."))
  }
}

check_installed <- function(package, purpose) {
  if (!requireNamespace(package, quietly = TRUE)) {
    fail(
      paste0(purpose, " needs the ", package, " package."),
      paste0("Run `install.packages(\"", package, "\")`.")
    )
  }
}
