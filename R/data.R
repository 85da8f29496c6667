#' Air routes from New York in 2013
#'
#' How regularly each carrier flew from each of New York's three airports to each destination,
#' month by month. A route that is not listed had no flight.
#'
#' @format A data frame with a row for each carrier, route and month that had a flight:
#' \describe{
#'   \item{carrier}{Character: the airline's two-letter code.}
#'   \item{origin}{Character: `"EWR"`, `"JFK"` or `"LGA"`.}
#'   \item{dest}{Character: the destination airport's code.}
#'   \item{month}{Factor: `"Jan"` to `"Dec"`.}
#'   \item{service}{Numeric: the share of the month's days with a scheduled flight.}
#' }
#' @source The `flights` table of the R package nycflights13 by Hadley Wickham (CC0), which has it
#'   from the US Bureau of Transportation Statistics.
#' @examples
#' head(nyc_routes)
#' as_fuzzy_tensor(nyc_routes)
"nyc_routes"
