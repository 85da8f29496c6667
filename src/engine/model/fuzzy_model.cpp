#include "model/fuzzy_model.h"

#include "model/shifted_profiler.h"

namespace boxclust {

FuzzyModel::FuzzyModel(const Shifted& data, const Constraints& allowed, Team& team)
    : Model(allowed), shifted(data), layout(data, team), null_loss_(to_loss(data.null_rss(team))) {
  for (std::size_t mode = 0; mode < layout.dim.size(); ++mode) {
    if (constraints.is_contiguous(mode))
      constraints.runs[mode] = {layout.rank[mode], layout.original[mode]};
  }
}

std::unique_ptr<Profiler> FuzzyModel::make_profiler(const Context& context) const {
  return std::make_unique<ShiftedProfiler>(layout, context);
}

// Least squares would credit a box of ones in sparse data with far too much. So the values are
// taken as Poisson counts of a unit that gives them their variance.
double FuzzyModel::evidence(const Fitted& box, double gain_of_all) const {
  const double mean = (shifted.margins.mean - shifted.margins.lowest) * layout.scale;
  const double rise = box.effect / mean;
  const double share = rise < 1e-3 ? 1 : 2 * ((1 + rise) * std::log1p(rise) - rise) / (rise * rise);
  return share * box.gain /
         (2 * constraints.undirected.copies() *
          std::max(dispersion(gain_of_all), 1e-9 * dispersion(0)));
}

void FuzzyModel::for_each_underfit(std::size_t from, std::size_t to, const Cover& cover,
                                   double least, const VisitUnderfit& visit) const {
  // A residual below this share of the greatest value may be only rounding.
  constexpr double kLeastResidual = 1e-4;
  const Tensor& tensor = shifted.tensor;
  Cell cell{};
  Underfit found{};
  for (std::size_t position = from; position < to; ++position) {
    if (tensor.dense() && position > from) {
      next_tuple(cell, tensor.dim, kNoMode);
    } else {
      tensor.locate(position, cell);
    }
    const double value = tensor.value(position);
    const double excess = (value - shifted.baseline.at(cell)) * layout.scale;
    if (!(value > 0 && excess > 0) || excess * excess < least) continue;
    for (std::size_t mode = 0; mode < layout.dim.size(); ++mode)
      found.cell[mode] = layout.rank[mode][cell[mode]];
    found.fitted = cover.effect(found.cell, nullptr);
    found.residual = excess - found.fitted;
    found.surprise = squares_gain(excess, 1.0, found.fitted, excess);
    if (found.residual > kLeastResidual * layout.ceiling && found.surprise >= least) visit(found);
  }
}

std::vector<Fitted> FuzzyModel::to_model(const std::vector<Box>& boxes,
                                         const std::vector<double>& excess) const {
  std::vector<Fitted> fitted;
  for (std::size_t k = 0; k < boxes.size(); ++k) {
    if (excess[k] > 0) fitted.push_back({layout.to_ranks(boxes[k]), excess[k] * layout.scale});
  }
  return fitted;
}

std::vector<Box> FuzzyModel::to_tensor(const std::vector<Fitted>& boxes) const {
  std::vector<Box> original;
  original.reserve(boxes.size());
  for (const Fitted& fitted : boxes) original.push_back(layout.to_original(fitted.box));
  return original;
}

}  // namespace boxclust
