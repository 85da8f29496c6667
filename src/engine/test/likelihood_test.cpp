#include "test/likelihood_test.h"

#include "model/prices.h"

namespace boxclust {

LikelihoodTest::LikelihoodTest(Likelihood& likelihood, MarginFitter& fitter)
    : likelihood_(likelihood), fitter_(fitter) {
  if (likelihood.expectation().family != Family::kPoisson) shuffle_.emplace(likelihood);
  fitter.reset();
}

void LikelihoodTest::keep(const Fitted& box) {
  kept_.push_back(box);
  settled_ = false;
}

void LikelihoodTest::settle() {
  // One box more moves the margins little, and the box brings a good effect with it.
  constexpr std::size_t kRounds = 2;
  if (!std::exchange(settled_, true)) fitter_.fit(kept_, kRounds);
}

void LikelihoodTest::measure(Fitted& box) {
  settle();
  fitter_.fit_alone(box, kept_);
}

double LikelihoodTest::test(const Fitted& box, double alpha) {
  const CellStore& store = likelihood_.store();
  const double choices = log_choices(box.box, store.dim, store.undirected);
  double log_p = choices - box.gain / 2 / store.undirected.copies();
  if (shuffle_ && log_p < std::log(alpha)) {
    Cover cover(store.dim);
    cover.assign(kept_);
    log_p = std::max(log_p, choices + shuffle_->log_bound(box, cover));
  }
  return log_p;
}

}  // namespace boxclust
