// Bounds on the chance that a sum of values is large.
#ifndef BOXCLUST_TEST_TAIL_BOUNDS_H
#define BOXCLUST_TEST_TAIL_BOUNDS_H

#include <array>
#include <utility>
#include <vector>

namespace boxclust {

// The test is on binned values, so it is exact whatever the bins. They are finer near the lowest.
constexpr std::size_t kBins = 128;
using Histogram = std::array<double, kBins>;

inline double bin_value(std::size_t bin) {
  return static_cast<double>(bin * bin) / ((kBins - 1) * (kBins - 1));
}

inline void add(Histogram& to, const Histogram& more, double sign) {
  for (std::size_t bin = 0; bin < kBins; ++bin) to[bin] += sign * more[bin];
}

// So many values from each of some distributions.
using Draws = std::vector<std::pair<double, Histogram>>;

// The logarithm of Chernoff's bound on the draws adding up to `sum` or more, where each bin stands
// for its number in `values`. Those must lie within [-1, 1].
double chernoff(const Histogram& values, const Draws& draws, double sum, double greatest_tilt);

// The exponent of Hoeffding's bound, for each value, on a mean of `seen` or more.
double divergence(double seen, double expected);

}  // namespace boxclust

#endif
