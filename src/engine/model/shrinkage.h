// Pulls noisy estimates towards their mean, as far as their true spread allows (empirical Bayes).
//
// Without it an element with little data gets a wild weight, and where margins are even they
// would absorb a part of every box.
#ifndef BOXCLUST_MODEL_SHRINKAGE_H
#define BOXCLUST_MODEL_SHRINKAGE_H

#include <algorithm>
#include <vector>

namespace boxclust {

struct Estimate {
  double value;
  double precision;  // one over its sampling variance; 0 if there is no data
};

// The distribution of the true values.
struct Prior {
  double shrink(const Estimate& estimate) const {
    return mean + (estimate.value - mean) * (1 - 1 / (1 + variance * estimate.precision));
  }

  double mean = 0;
  double variance = 0;
};

inline double pooled_mean(const std::vector<Estimate>& estimates, double variance) {
  double sum = 0;
  double weights = 0;
  for (const Estimate& one : estimates) {
    const double weight = one.precision / (1 + variance * one.precision);
    sum += weight * one.value;
    weights += weight;
  }
  return weights > 0 ? sum / weights : 0;
}

// By moments, reweighted once (DerSimonian and Laird, 1986).
inline Prior learn_prior(const std::vector<Estimate>& estimates) {
  Prior prior{pooled_mean(estimates, 0), 0};
  for (int step = 0; step < 2; ++step) {
    double excess = 0;
    double weights = 0;
    for (const Estimate& one : estimates) {
      const double damping = 1 / (1 + prior.variance * one.precision);
      excess += damping * (one.precision * (one.value - prior.mean) * (one.value - prior.mean) -
                           (one.precision > 0 ? 1 : 0));
      weights += damping * one.precision;
    }
    prior.variance = excess > 0 ? excess / weights : 0;
    prior.mean = pooled_mean(estimates, prior.variance);
  }
  return prior;
}

}  // namespace boxclust

#endif
