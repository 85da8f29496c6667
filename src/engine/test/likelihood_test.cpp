#include "test/likelihood_test.h"

#include "model/prices.h"

namespace boxclust {

LikelihoodTest::LikelihoodTest(Likelihood& likelihood, MarginFitter& fitter)
    : likelihood_(likelihood) {
  if (likelihood.expectation().family != Family::kPoisson)
    shuffle_.emplace(likelihood, fitter.most_even());
  fitter.reset_margins();
}

double LikelihoodTest::log_family_bound(const Fitted& box) const {
  const CellStore& store = likelihood_.store();
  return log_choices(box.box, store.dim, store.undirected) -
         box.gain / 2 / store.undirected.copies();
}

double LikelihoodTest::log_bound(const Fitted& box, const std::vector<Fitted>& earlier,
                                 double alpha) {
  const CellStore& store = likelihood_.store();
  const double by_family = log_family_bound(box);
  if (!shuffle_ || by_family >= std::log(alpha)) return by_family;
  Cover cover(store.dim);
  cover.assign(earlier);
  return std::max(by_family, log_choices(box.box, store.dim, store.undirected) +
                                 shuffle_->log_bound(box, cover));
}

}  // namespace boxclust
