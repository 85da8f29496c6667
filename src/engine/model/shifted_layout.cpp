#include "model/shifted_layout.h"

#include "data/fill.h"

namespace boxclust {
namespace {

// The values span at most what 16 bits hold, less a step for rounding at each end. The least range
// keeps the scale of constant data finite.
constexpr double kCodeRange = 65533;
constexpr double kLeastRange = 1e-100;

// A baseline by cell is subtracted in advance if the tensor has at most so many cells for each
// stored one. That makes the layout dense, so a higher figure spends memory for speed.
constexpr double kFilledCellsPerStored = 16;

// This scale holds values of four decimals exactly, so their sums tie when they should. A finer one
// would not fit the range from 0 to 1 in 16 bits.
constexpr double kDecimalScale = 60000;

// Turns a cell's value into the integer that a layer stores.
struct Coder {
  const Shifted& shifted;
  bool subtracted;
  double scale = 1;
  double zero = 0;

  Index code(double shifted_value) const {
    return static_cast<Index>(static_cast<std::int32_t>(shifted_value * scale + (0.5 - zero)));
  }
  Index operator()(const Cell& cell, double value) const {
    if (!std::isnan(value)) return code(subtracted ? value - shifted.baseline.at(cell) : value);
    // An unobserved cell must give back the baseline that is taken off the whole region.
    return shifted.baseline.by_cell() && !subtracted ? code(shifted.baseline.at(cell)) : 0;
  }
};

Coder choose_coder(const Shifted& shifted, bool subtracted, ShiftedLayout& layout) {
  const Margins& margins = shifted.margins;
  const bool by_cell = shifted.baseline.by_cell();
  const bool refunds = by_cell && !subtracted && !margins.complete;
  double low = by_cell ? 0 : std::min(margins.lowest, shifted.baseline.constant);
  double high = margins.highest;
  if (subtracted) low = std::min(0.0, margins.lowest - shifted.baseline.highest());
  if (refunds) high = std::max(high, shifted.baseline.highest());
  Coder coder{shifted, subtracted};
  layout.totals_bound_sums = !subtracted && !refunds;
  if (!shifted.tensor.boolean() || !layout.totals_bound_sums) {
    const double room = kCodeRange / (kDecimalScale * std::max(high - low, kLeastRange));
    coder.scale = std::ldexp(kDecimalScale, std::ilogb(room));
    coder.zero = std::floor(low * coder.scale);
    layout.ceiling = coder.code(high);
    layout.rounding = 0.5;
  }
  layout.scale = coder.scale;
  layout.shift = (by_cell ? 0 : shifted.baseline.constant * coder.scale) - coder.zero;
  return coder;
}

}  // namespace

ShiftedLayout::ShiftedLayout(const Shifted& shifted, Team& team)
    : Layout(shifted.tensor, shifted.margins) {
  const Tensor& tensor = shifted.tensor;
  const Margins& margins = shifted.margins;
  const bool affordable =
      tensor.cells() <=
      std::clamp(kFilledCellsPerStored * static_cast<double>(tensor.stored), kSmallCore, kMaxCore);
  const bool subtracted = shifted.baseline.by_cell() && (!tensor.absent_is_zero || affordable);
  const bool filled = tensor.dense() || (subtracted && tensor.absent_is_zero);
  const Coder coder = choose_coder(shifted, subtracted, *this);
  arrange(margins, filled, team);
  const auto fill = [&](Layer& layer, auto code) {
    if (filled) {
      fill_every_cell(tensor, *this, layer, team, code);
    } else {
      fill_stored_cells(tensor, *this, layer, team, code);
    }
  };
  values.emplace(dim, core, undirected, rounding == 0, team);
  if (margins.complete && !subtracted) {
    fill(*values, [coder](const Cell&, double value) { return coder.code(value); });
  } else {
    fill(*values, coder);
  }
  if (!margins.complete) {
    mask.emplace(dim, core, undirected, true, team);
    fill(*mask, [&](const Cell&, double value) {
      return static_cast<Index>(std::isnan(value) != mask_is_observed);
    });
  }
  if (shifted.baseline.by_cell() && !subtracted) {
    baseline = shifted.baseline;
    for (std::size_t mode = 0; mode < dim.size(); ++mode) {
      for (Index e = 0; e < dim[mode]; ++e)
        baseline->weights[mode][rank[mode][e]] = shifted.baseline.weights[mode][e];
    }
  }
}

}  // namespace boxclust
