#include "test/busy_test.h"

#include "model/prices.h"
#include "test/likelihood_test.h"

namespace boxclust {

namespace {

// A box passes at once if margins leave it this share of its evidence, and that is still enough.
constexpr double kLeastShareLeft = 0.5;
// A side with this share of its mode is about the whole mode.
constexpr double kNearlyWhole = 0.75;

double independent_mean(const Margins& margins, const Box& box) {
  double mean = margins.mean;
  for (std::size_t mode = 0; mode < box.size(); ++mode) {
    double total = 0;
    for (const Index element : box[mode]) total += margins.slice_mean(mode, element);
    mean *= total / static_cast<double>(box[mode].size()) / margins.mean;
  }
  return mean;
}

// A box that picks members in one mode only is a margin, so it must not pass for more.
bool is_margin(const Box& box, const std::vector<Index>& dim) {
  std::size_t picky = 0;
  for (std::size_t mode = 0; mode < box.size(); ++mode)
    picky += static_cast<double>(box[mode].size()) < kNearlyWhole * dim[mode] ? 1 : 0;
  return picky < 2;
}

}  // namespace

std::vector<bool> are_more_than_busy(const Shifted& shifted, const Summary& summary,
                                     const std::vector<double>& log_p, double alpha,
                                     const Context& context) {
  const Tensor& tensor = shifted.tensor;
  const auto survives = [&](std::size_t k, double expected) {
    const double density = summary.density[k];
    const double share = divergence(density, expected) / divergence(density, shifted.margins.mean);
    const double choices = log_choices(summary.boxes[k], tensor.dim, tensor.undirected);
    return share >= kLeastShareLeft &&
           choices - std::min(share, 1.0) * (choices - log_p[k]) <= std::log(alpha);
  };
  // Margins that were fitted with no box absorb the most, and are known already.
  std::vector<bool> passed;
  for (std::size_t k = 0; k < summary.boxes.size(); ++k)
    passed.push_back(survives(k, independent_mean(shifted.margins, summary.boxes[k])));
  if (std::find(passed.begin(), passed.end(), false) == passed.end()) return passed;

  constexpr std::size_t kRoundsForSpread = 6;
  Likelihood likelihood(tensor, shifted.margins, nullptr, {Family::kBinomial, {}},
                        {std::vector<bool>(tensor.modes(), true), {}, {}}, context);
  MarginFitter fitter(likelihood);
  std::vector<Fitted> boxes;
  std::vector<Fitted> picky;
  for (std::size_t k = 0; k < summary.boxes.size(); ++k) {
    // The flat baseline's log odds ratio, kept finite for a box of ones.
    const double density = std::min(summary.density[k], 1 - 0.5 / (summary.area[k] + 1));
    const double mean = shifted.margins.mean;
    boxes.push_back(
        {summary.boxes[k], std::max(0.1, std::log(density / (1 - density) * (1 - mean) / mean))});
    if (!is_margin(summary.boxes[k], tensor.dim)) picky.push_back(boxes.back());
  }
  fitter.fit(picky, kRoundsForSpread);
  fitter.pin_spreads();
  LikelihoodTest test(likelihood, fitter);
  const Cover none(tensor.dim);
  for (std::size_t k = 0; k < boxes.size(); ++k) {
    test.measure(boxes[k]);
    const Answers sums =
        likelihood.walker(0).sum_box(Question::kFit, 0, boxes[k].box, none, kNoBox);
    passed[k] = passed[k] || survives(k, sums[kBaselineMean] / sums[kObserved]) ||
                test.test(boxes[k], alpha) <= std::log(alpha);
    if (passed[k]) test.keep(boxes[k]);
  }
  return passed;
}

}  // namespace boxclust
