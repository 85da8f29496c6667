#include "test/likelihood_test.h"

namespace boxclust {

LikelihoodTest::LikelihoodTest(Likelihood& likelihood, MarginFitter& fitter,
                               const Allowance& allowance)
    : likelihood_(likelihood), allowance_(allowance) {
  if (likelihood.expectation().family != Family::kPoisson)
    shuffle_.emplace(likelihood, fitter.most_even());
  fitter.reset_margins();
}

double LikelihoodTest::log_family_bound(const Fitted& box) const {
  return allowance_.log_p(box.box, -box.gain / 2 / likelihood_.store().undirected.copies()) -
         allowance_.saving_if_small(box.box);
}

double LikelihoodTest::log_bound(const Fitted& box, const std::vector<Fitted>& earlier,
                                 double alpha) {
  const double by_family = log_family_bound(box);
  if (!shuffle_ || by_family >= std::log(alpha)) return by_family;
  Cover cover(likelihood_.store().dim);
  cover.assign(earlier);
  return std::max(by_family, allowance_.log_p(box.box, shuffle_->log_bound(box, cover)) -
                                 allowance_.saving_if_small(box.box));
}

}  // namespace boxclust
