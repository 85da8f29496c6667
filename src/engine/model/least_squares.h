// The least-squares gain: how much a box lowers the residual sum of squares (RSS).
//
// A set of cells enters through two sums: `sum`, of their values above the baseline, and `count`,
// their number. Every search and every figure of the fuzzy family comes down to these formulas.
#ifndef BOXCLUST_MODEL_LEAST_SQUARES_H
#define BOXCLUST_MODEL_LEAST_SQUARES_H

#include <cmath>

namespace boxclust {

// The fall in RSS when the effect fitted to the cells goes from `from` to `to`. A number may also
// be a vector of numbers.
template <class Number>
Number squares_gain(Number sum, Number count, Number from, Number to) {
  return (to - from) * (sum + sum - count * (to + from));
}

// The slope of that gain at `effect`.
inline double squares_slope(double sum, double count, double effect) {
  return 2 * (sum - effect * count);
}

// The gain from no effect to the best one, the mean: NclusterBox's function g. It is negative for
// a box below the baseline, so that a climb can find its way up from there.
inline double power(double sum, double count) {
  return count > 0 ? sum * std::abs(sum) / count : 0;
}

}  // namespace boxclust

#endif
