// The test of each box for the families that are fitted by likelihood.
//
// A box is tested against the boxes before it, and against margins that are fitted without it:
// otherwise it would have lowered its own baseline. Its likelihood ratio gives Chernoff's bound
// under the family. Except for Poisson counts, whose null is that of the chi-square test, the box
// must also pass the shuffle test, so the p-value holds if either null does. Both bounds are
// multiplied by the number of boxes that could have been chosen.
#ifndef BOXCLUST_TEST_LIKELIHOOD_TEST_H
#define BOXCLUST_TEST_LIKELIHOOD_TEST_H

#include "model/margin_fitter.h"
#include "test/shuffle_test.h"

namespace boxclust {

class LikelihoodTest {
 public:
  // The baseline must be fitted beside the boxes that will be tested. This resets it.
  LikelihoodTest(Likelihood& likelihood, MarginFitter& fitter);

  // The logarithm of the bound of the next box, which must have been measured. A bound above
  // `alpha` may be too small, since the test stops once it is clear that the box fails.
  double test(const Fitted& box, double alpha);
  // Gives a box its best effect and its gain, given those kept.
  void measure(Fitted& box);
  void keep(const Fitted& box);
  // The baseline is fitted beside these, once settle() was called.
  const std::vector<Fitted>& kept() const { return kept_; }
  void settle();

 private:
  Likelihood& likelihood_;
  MarginFitter& fitter_;
  std::optional<ShuffleTest> shuffle_;
  std::vector<Fitted> kept_;
  bool settled_ = true;
};

}  // namespace boxclust

#endif
