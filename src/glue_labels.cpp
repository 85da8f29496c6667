#include "convert.h"
#include "data/natural_order.h"
#include "data/numbering.h"
#include "runner.h"

using namespace boxclust;

// Values count as distinct if their bits differ, or for strings their addresses; R merges the few
// that are equal all the same.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_number_values(SEXP x) {
  const auto rows = static_cast<std::size_t>(Rf_xlength(x));
  const Rcpp::RObject codes = allocate(INTSXP, rows);
  std::vector<Index> firsts;
  if (TYPEOF(x) == STRSXP) {
    firsts = number_keys(STRING_PTR_RO(x), rows, INTEGER(codes), check_interrupt);
  } else if (TYPEOF(x) == REALSXP) {
    firsts = number_keys(REAL_RO(x), rows, INTEGER(codes), check_interrupt);
  } else {
    firsts = number_integers(TYPEOF(x) == LGLSXP ? LOGICAL_RO(x) : INTEGER_RO(x), rows,
                             INTEGER(codes), check_interrupt);
  }
  return Rcpp::List::create(Rcpp::Named("codes") = codes,
                            Rcpp::Named("firsts") = positions_to_r(firsts));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_natural_order(const Rcpp::CharacterVector& labels, const Rcpp::List& settings) {
  const std::vector<std::string_view> views = strings_from_r(labels);
  Elements order;
  run_over(views.size(), settings,
           [&](const Context& context) { order = natural_order(views, context.team); });
  return positions_to_r(order);
}
