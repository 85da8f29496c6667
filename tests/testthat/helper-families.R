likelihood_families <- c("binomial", "poisson", "negbin", "gaussian")

# Two boxes that any sound search finds.
clear_case <- function(family, seed = 1, dim = c(row = 80, column = 60)) {
  effect <- c(binomial = 300, poisson = 6, negbin = 10, gaussian = 4)[[family]]
  seeded(box_simulate(dim, 2, 14, family = family, effect = effect, spread = 0.5), seed)
}

# The deviance of `x` about `mu`, from the families of glm() where stats has one.
reference_deviance <- function(x, mu, family, size = NULL) {
  seen <- !is.na(x)
  x <- x[seen]
  mu <- mu[seen]
  if (family != "negbin") {
    return(sum(getExportedValue("stats", family)()$dev.resids(x, mu, 1)))
  }
  log_likelihood <- function(mu) sum(stats::dnbinom(x, size, mu = mu, log = TRUE))
  2 * (log_likelihood(x) - log_likelihood(mu))
}

# Claims by place and year, with a box of thrice the rate.
exposed_claims <- function() {
  withr::local_seed(1)
  rows <- expand.grid(place = paste0("p", 1:30), year = 1:20, stringsAsFactors = FALSE)
  rows$people <- round(stats::rlnorm(600, 5))
  inside <- rows$place %in% paste0("p", 1:8) & rows$year <= 6
  rows$claims <- stats::rpois(600, rows$people * 0.1 * 3^inside)
  rows
}
