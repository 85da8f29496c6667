#include "test/busy_test.h"

#include "model/measure.h"
#include "test/likelihood_test.h"
#include "test/presence_test.h"

namespace boxclust {

namespace {

// A box passes at once if margins leave it this share of its evidence, and that is still enough.
constexpr double kLeastShareLeft = 0.5;
// A box is taken for one that was cleared if it has this share of its cells, and of its effect.
constexpr double kMostlySame = 0.8;

double independent_mean(const Margins& margins, const Box& box) {
  double mean = margins.mean;
  for (std::size_t mode = 0; mode < box.size(); ++mode) {
    double total = 0;
    for (const Index element : box[mode]) total += margins.slice_mean(mode, element);
    mean *= total / static_cast<double>(box[mode].size()) / margins.mean;
  }
  return mean;
}

}  // namespace

std::vector<bool> are_more_than_busy(const Shifted& shifted, const Summary& summary,
                                     const std::vector<Fitted>& cleared, const Allowance& allowance,
                                     double alpha, const Context& context) {
  const Tensor& tensor = shifted.tensor;
  // Margins that were fitted with no box absorb the most, and are known already. Hoeffding's bound
  // holds for any independent values within [0, 1].
  std::vector<bool> passed;
  for (std::size_t k = 0; k < summary.boxes.size(); ++k) {
    const double evidence =
        divergence(summary.density[k], independent_mean(shifted.margins, summary.boxes[k]));
    const auto is_same = [&](const Fitted& other) {
      return share_inside(other.box, summary.boxes[k]) >= kMostlySame &&
             std::abs(other.effect / summary.excess[k] - 1) <= 1 - kMostlySame;
    };
    passed.push_back(
        std::any_of(cleared.begin(), cleared.end(), is_same) ||
        (evidence >= kLeastShareLeft * divergence(summary.density[k], shifted.margins.mean) &&
         allowance.log_p(summary.boxes[k], -summary.area[k] * evidence) <= std::log(alpha)));
  }
  if (std::find(passed.begin(), passed.end(), false) == passed.end()) return passed;

  Likelihood likelihood(tensor, shifted.margins, nullptr,
                        choose_family(tensor, shifted.margins, false, false),
                        {std::vector<bool>(tensor.modes(), true), {}, {}}, context);

  MarginFitter fitter(likelihood);
  std::vector<Fitted> boxes;
  std::vector<Fitted> picky;
  fitter.flatten();
  boxes.reserve(summary.boxes.size());
  for (const Box& box : summary.boxes) boxes.push_back({box, 1});
  fitter.fit_each_alone(boxes, {});
  std::copy_if(boxes.begin(), boxes.end(), std::back_inserter(picky),
               [&](const Fitted& fitted) { return !is_margin(fitted.box, tensor.dim); });
  fitter.free_spreads();
  fitter.settle(picky);
  fitter.pin_spreads();
  LikelihoodTest test(likelihood, fitter, allowance);
  const Cover none(tensor.dim);
  std::vector<Fitted> kept;
  for (std::size_t k = 0; k < boxes.size(); ++k) {
    fitter.fit_alone(boxes[k], kept);
    const Answers sums =
        likelihood.walker(0).sum_box(Question::kFit, 0, boxes[k].box, none, kNoBox);
    const bool far = tensor.boolean() && sums[kValue] > kBeyondLink * sums[kBaselineMean];
    passed[k] = passed[k] || (far ? test.log_family_bound(boxes[k])
                                  : test.log_bound(boxes[k], kept, alpha)) <= std::log(alpha);
    if (passed[k]) kept.push_back(boxes[k]);
  }
  return passed;
}

bool are_plainly_busy(const Shifted& shifted, const std::vector<Box>& boxes,
                      const Allowance& allowance, double alpha, const Context& context) {
  // So many boxes are looked at, and margins must take all but this share of their evidence.
  constexpr std::size_t kFirstBoxes = 4;
  constexpr double kLittleLeft = 0.25;
  const Tensor& tensor = shifted.tensor;
  // A small tensor is searched as quickly as it is looked at.
  if (tensor.stored < kCellsPerJob / 4) return false;
  const std::vector<Box> looked(boxes.begin(), boxes.begin() + static_cast<std::ptrdiff_t>(std::min(
                                                                   kFirstBoxes, boxes.size())));
  const std::vector<BoxMeasure> measures =
      measure_boxes(shifted, CellIndex(tensor, looked, context.team), looked, context.team);
  Summary first;
  for (std::size_t k = 0; k < looked.size(); ++k) {
    const double area = measures[k].area / tensor.undirected.copies();
    const double density = measures[k].total / measures[k].area;
    const double evidence = divergence(density, shifted.margins.mean);
    if (!(allowance.log_p(looked[k], -area * evidence) < 0)) continue;
    if (divergence(density, independent_mean(shifted.margins, looked[k])) > kLittleLeft * evidence)
      return false;
    first.boxes.push_back(looked[k]);
    first.area.push_back(area);
    first.density.push_back(density);
  }
  if (first.boxes.empty()) return false;
  const std::vector<bool> passed =
      are_more_than_busy(shifted, first, {}, allowance, alpha, context);
  return std::find(passed.begin(), passed.end(), true) == passed.end();
}

}  // namespace boxclust
