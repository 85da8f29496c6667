#include "test/tail_bounds.h"

#include <algorithm>
#include <cmath>

namespace boxclust {

double divergence(double seen, double expected) {
  if (!(seen > expected && expected > 0)) return 0;
  return seen * std::log(seen / expected) +
         (seen < 1 ? (1 - seen) * std::log((1 - seen) / (1 - expected)) : 0);
}

// The best tilt is found by bisection on the slope.
double chernoff(const Histogram& values, const Draws& draws, double sum, double greatest_tilt) {
  double best = 0;
  double low = 1e-7;
  double high = greatest_tilt;
  for (int step = 0; step < 16; ++step) {
    const double tilt = std::sqrt(low * high);
    Histogram growth{};
    for (std::size_t bin = 0; bin < kBins; ++bin)
      growth[bin] = std::expm1(std::min(tilt * values[bin], 700.0));
    double bound = -tilt * sum;
    double slope = -sum;
    for (const auto& [count, shares] : draws) {
      double moment = 0;
      double weighted = 0;
      for (std::size_t bin = 0; bin < kBins; ++bin) {
        moment += shares[bin] * growth[bin];
        weighted += shares[bin] * (growth[bin] + 1) * values[bin];
      }
      // Below this, the sum has lost its digits, and a greater one is still a bound.
      moment = std::max(moment, 1e-9 - 1);
      bound += count * std::log1p(moment);
      slope += count * weighted / (1 + moment);
    }
    best = std::min(best, bound);
    (slope < 0 ? low : high) = tilt;
  }
  return best;
}

}  // namespace boxclust
