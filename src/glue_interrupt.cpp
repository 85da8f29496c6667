#include "runner.h"

// [[Rcpp::export(rng = false)]]
void cpp_check_interrupt() { boxclust::check_interrupt(); }
