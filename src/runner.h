// Runs an engine call on RcppParallel's workers while R's own thread stays responsive.
#ifndef BOXCLUST_RUNNER_H
#define BOXCLUST_RUNNER_H

#include <Rcpp/Lightest>
#include <functional>

#include "engine/tensor/shifted.h"

namespace boxclust {

// `settings` comes from engine() in R/engine.R. `work` must not touch R.
void run(const Rcpp::List& settings, const std::function<void(const Context&)>& work);

}  // namespace boxclust

#endif
