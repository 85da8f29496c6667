#include "test/likelihood_test.h"

#include "test/presence_test.h"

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
  const auto by_shuffling = [&](Index step) {
    return allowance_.log_p(box.box, shuffle_->log_bound(box, cover, step)) -
           allowance_.saving_if_small(box.box);
  };
  // A p-value below this is 0 in a double. If a part of the tensor shows that, the rest is spared.
  constexpr double kLogOfZero = -750;
  constexpr double kMostStep = 16;
  // The shuffle test mostly finds more than this share of the family's evidence.
  constexpr double kShareOfEvidence = 0.4;
  const double evidence = box.gain / 2 / likelihood_.store().undirected.copies();
  const double step =
      std::min(kMostStep, kShareOfEvidence * evidence / (evidence + by_family - kLogOfZero));
  if (step >= 2 && !likelihood_.store().undirected &&
      by_shuffling(static_cast<Index>(step)) < kLogOfZero)
    return std::max(by_family, kLogOfZero);
  double free_of_family = by_shuffling(1);
  if (likelihood_.expectation().family == Family::kNegbin) {
    const double by_presence = allowance_.log_p(
        box.box, log_presence_bound(likelihood_.store(), box.box, cover, likelihood_.context.team));
    // The better of two bounds is doubled.
    free_of_family = std::min(free_of_family, by_presence) + std::log(2.0);
  }
  return std::max(by_family, free_of_family);
}

}  // namespace boxclust
