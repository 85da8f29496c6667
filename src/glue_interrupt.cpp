#include <Rcpp/Lightest>

// [[Rcpp::export(rng = false)]]
void cpp_check_interrupt() { Rcpp::checkUserInterrupt(); }
