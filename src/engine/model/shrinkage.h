// Pulls noisy estimates towards their mean, as far as their true spread allows (empirical Bayes).
//
// Without it an element with little data gets a wild weight, and where margins are even they
// would absorb a part of every box.
#ifndef BOXCLUST_MODEL_SHRINKAGE_H
#define BOXCLUST_MODEL_SHRINKAGE_H

#include <algorithm>
#include <cmath>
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

// Whether the estimates differ by little more than chance, both on average and at the worst.
inline bool are_alike(const std::vector<Estimate>& estimates) {
  constexpr double kMostVariance = 1.5;
  // Chance passes 2 log(n) plus this about once in a thousand times.
  constexpr double kBeyondChance = 12;
  const double mean = pooled_mean(estimates, 0);
  double count = 0;
  double total = 0;
  double worst = 0;
  for (const Estimate& one : estimates) {
    const double squared = one.precision * (one.value - mean) * (one.value - mean);
    count += one.precision > 0 ? 1 : 0;
    total += squared;
    worst = std::max(worst, squared);
  }
  return total < kMostVariance * count && worst < 2 * std::log(count) + kBeyondChance;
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
