#include "model/likelihood_model.h"

namespace boxclust {

namespace {

class LikelihoodProfiler final : public Profiler {
 public:
  explicit LikelihoodProfiler(const Likelihood& likelihood)
      : Profiler(likelihood.store().dim[likelihood.longest_mode()]),
        walker_(likelihood.make_walker()),
        steadiness_(likelihood.expectation().adds() ? 0 : kSteadiness) {}

  void profile(const Box& box, std::size_t mode, double effect, const Cover& cover,
               std::size_t skip, bool outsiders) override {
    walker_.sum_slices(Question::kLift, effect, box, mode, cover, skip, outsiders);
    elements_ = walker_.elements();
    work_ = walker_.work();
    const double strength = std::abs(effect);
    for (const Index element : elements_) {
      const Answers& sums = walker_.of(element);
      const double count =
          std::max({sums[kInformation], steadiness_ * std::abs(sums[kScore]), kLeastInformation});
      const bool capped = steadiness_ > 0 && strength >= kGreatestLogEffect - 1 / kSteadiness;
      const double sum = count * strength + (capped ? std::min(sums[kScore], 0.0) : sums[kScore]);
      worths_[element] = {sum, count, 0, 0, squares_gain(sum, count, 0.0, strength) - sums[kGain]};
    }
  }

 private:
  // On a logarithmic scale, this keeps a step of the effect below 2.
  static constexpr double kSteadiness = 0.5;
  // A box whose cells are all certain still needs a parabola.
  static constexpr double kLeastInformation = 1e-9;

  CellWalker walker_;
  double steadiness_;
};

}  // namespace

void LikelihoodModel::refresh() {
  const Answers fit = likelihood_.sum_all(Question::kFit, Cover(constraints.dim));
  null_loss_ = fit[kDeviance];
  observed_ = fit[kObserved];
}

std::unique_ptr<Profiler> LikelihoodModel::make_profiler(const Context& /*context*/) const {
  return std::make_unique<LikelihoodProfiler>(likelihood_);
}

void LikelihoodModel::for_each_underfit(std::size_t from, std::size_t to, const Cover& cover,
                                        double least, const VisitUnderfit& visit) const {
  // A cell within about one standard deviation is no sign of a box, and one far beyond three is no
  // better a sign than one at three.
  constexpr double kLeastSurprise = 1;
  constexpr double kMostSurprise = 12;
  const CellStore& store = likelihood_.store();
  const Expectation& expectation = likelihood_.expectation();
  const bool adds = expectation.adds();
  Underfit found{};
  store.for_each_cell(from, to, [&](const Cell& cell, std::size_t position) {
    const double value = store.copies[0].values[position];
    if (std::isnan(value) || (!adds && value == 0)) return;
    double base = expectation.neutral();
    for (std::size_t mode = 0; mode < store.dim.size(); ++mode)
      base = expectation.combine(base, expectation.weights[mode][cell[mode]]);
    if (store.has_offsets) base = expectation.combine(base, store.copies[0].offsets[position]);
    // No box lowers a count's mean, and the chi-square term is above the deviance of a rise.
    if (expectation.family != Family::kBinomial && !adds &&
        (value - base) * std::abs(value - base) < std::max(least, kLeastSurprise) * base)
      return;
    const double fitted = cover.net_effect(cell);
    const double mean = expectation.mean(cell, base, fitted);
    found.residual = adds
                         ? (value - mean) * expectation.scale(cell)
                         : std::log(static_cast<float>(value / std::max<double>(mean, kLeastBase)));
    double surprise = found.residual * found.residual;
    if (!adds) {
      const double excess_variance =
          expectation.family == Family::kNegbin ? mean / expectation.size : 0;
      const double rest = expectation.family == Family::kBinomial ? 0 : value - mean;
      surprise =
          found.residual > 0 ? 2 * (value * found.residual - rest) / (1 + excess_variance) : 0;
    }
    found.surprise = std::min(surprise, kMostSurprise);
    if (!(surprise > kLeastSurprise) || found.surprise < least) return;
    for (std::size_t mode = 0; mode < store.dim.size(); ++mode) found.cell[mode] = cell[mode];
    found.fitted = fitted * found.residual > 0 ? fitted : 0;
    found.residual = std::min(found.residual, greatest_effect() - found.fitted);
    visit(found);
  });
}

}  // namespace boxclust
