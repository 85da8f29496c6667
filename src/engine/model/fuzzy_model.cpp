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

std::optional<Underfit> FuzzyModel::underfit(std::size_t position, const Cover& cover) const {
  // A residual below this share of the greatest value may be only rounding.
  constexpr double kLeastResidual = 1e-4;
  const double value = shifted.tensor.value(position);
  if (!(value > 0)) return std::nullopt;
  Cell cell{};
  shifted.tensor.locate(position, cell);
  const double excess = (value - shifted.baseline.at(cell)) * layout.scale;
  for (std::size_t mode = 0; mode < layout.dim.size(); ++mode)
    cell[mode] = layout.rank[mode][cell[mode]];
  const double fitted = cover.effect(cell, nullptr);
  if (excess - fitted <= kLeastResidual * layout.ceiling) return std::nullopt;
  return Underfit{cell, fitted, excess - fitted, squares_gain(excess, 1.0, fitted, excess)};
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
