// A test of a box against margins that trusts no family.
//
// Elements are grouped by their weight and their tails, and a stratum is a product of groups. Each
// cell gets a score: what the box would gain on it, but no more than its rank in its stratum can
// justify. The null hypothesis is that scores could be shuffled freely within each stratum. So
// overdispersion, heavy tails, capped values and a wrong link all count as noise, and so does being
// busy.
#ifndef BOXCLUST_TEST_SHUFFLE_TEST_H
#define BOXCLUST_TEST_SHUFFLE_TEST_H

#include "model/likelihood.h"
#include "test/tail_bounds.h"

namespace boxclust {

class ShuffleTest {
 public:
  // The groups come from the weights of `even`, which should bear no trace of the boxes: a box that
  // has moved its own members' weights would have a stratum to itself.
  ShuffleTest(Likelihood& likelihood, const Expectation& even);

  // The logarithm of a bound on the chance that this box, had it been chosen blindly, stood out as
  // much from the baseline and the boxes of `cover`. Only one in `step` of the elements of the
  // longest mode is looked at, which gives a weaker bound sooner.
  double log_bound(const Fitted& tested, const Cover& cover, Index step);

 private:
  std::vector<Histogram> count_scores(const std::vector<Box>& parts, double effect,
                                      const Cover& cover);

  Likelihood& likelihood_;
  // An element's group, times the number of strata that the earlier modes make.
  CellWalker::Keys keys_;
  std::size_t strata_ = 1;
};

}  // namespace boxclust

#endif
