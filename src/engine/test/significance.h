// This gives each box a p-value that allows for the search that found it.
//
// Cells are sorted into strata by the effect that the earlier boxes fit to them and by their
// baseline. Under the null, values are exchangeable within a stratum. Chernoff's bound on a box's
// sum, which also holds for draws without replacement, is multiplied by the number of boxes that
// could have been chosen.
#ifndef BOXCLUST_TEST_SIGNIFICANCE_H
#define BOXCLUST_TEST_SIGNIFICANCE_H

#include "model/summary.h"
#include "test/allowance.h"
#include "test/strata.h"

namespace boxclust {

class Significance {
 public:
  Significance(const Shifted& shifted, const Allowance& allowance, Team& team)
      : shifted_(shifted), allowance_(allowance), team_(team) {}

  // The logarithm of the bound of each box of `summary`, given those before it whose p-value is at
  // most `alpha`.
  std::vector<double> test(const Summary& summary, double alpha);

 private:
  const Shifted& shifted_;
  const Allowance& allowance_;
  Team& team_;
  std::optional<Stratifier> stratifier_;  // made for the first box, and kept
};

}  // namespace boxclust

#endif
