// The test of each box for the families that are fitted by likelihood.
//
// A box is tested against the boxes before it, and against margins that are fitted without it:
// otherwise it would have lowered its own baseline. Its likelihood ratio gives Chernoff's bound
// under the family. Except for Poisson counts, whose null is that of the chi-square test, the box
// must also pass the shuffle test, or for other counts the test of presence, so the p-value holds
// if either null does. Both bounds are multiplied by the number of boxes that could have been
// chosen.
#ifndef BOXCLUST_TEST_LIKELIHOOD_TEST_H
#define BOXCLUST_TEST_LIKELIHOOD_TEST_H

#include "model/margin_fitter.h"
#include "test/allowance.h"
#include "test/shuffle_test.h"

namespace boxclust {

class LikelihoodTest {
 public:
  // The baseline must be fitted beside the boxes that will be tested. This takes them out of its
  // margins, and keeps its dispersion.
  LikelihoodTest(Likelihood& likelihood, MarginFitter& fitter, const Allowance& allowance);

  // The logarithm of the bound for a box with its best effect and gain beside the `earlier` ones.
  // A bound above `alpha` may be too small, since the test stops once the box has failed.
  double log_bound(const Fitted& box, const std::vector<Fitted>& earlier, double alpha);
  // The family's own half of that.
  double log_family_bound(const Fitted& box) const;

 private:
  Likelihood& likelihood_;
  const Allowance& allowance_;
  std::optional<ShuffleTest> shuffle_;
};

}  // namespace boxclust

#endif
