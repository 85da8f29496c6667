#include "margins.h"

#include <algorithm>

namespace boxclust {
namespace {

// Taken about a pivot near the values, so that constant data has no variance at all.
struct Moments {
  double sum = 0;
  double squares = 0;
  double lowest = 1;
  double highest = 0;
  std::size_t missing = 0;
  std::size_t nonzero = 0;
};

template <class Value>
Moments moments_of(const Value* values, std::size_t count, double pivot) {
  Moments found;
  for (std::size_t i = 0; i < count; ++i) {
    const double value = to_value(values[i]);
    if (std::isnan(value)) {
      ++found.missing;
      continue;
    }
    found.sum += value - pivot;
    found.squares += (value - pivot) * (value - pivot);
    found.lowest = std::min(found.lowest, value);
    found.highest = std::max(found.highest, value);
    found.nonzero += value != 0 ? 1 : 0;
  }
  return found;
}

void check_index(const Tensor& tensor, std::size_t from, std::size_t to) {
  // order[i] becomes the comparison of cell i with the one before it; later modes overrule.
  const std::size_t first = std::max<std::size_t>(from, 1);
  std::vector<signed char> order(to - from, 0);
  bool sound = true;
  for (std::size_t mode = 0; mode < tensor.modes(); ++mode) {
    const int* index = tensor.index[mode];
    const Index size = tensor.dim[mode];
    sound &= static_cast<Index>(index[from]) - 1 < size;
    for (std::size_t i = first; i < to; ++i) {
      sound &= static_cast<Index>(index[i]) - 1 < size;
      const int step = static_cast<int>(index[i] > index[i - 1]) - static_cast<int>(index[i] < index[i - 1]);
      order[i - from] = static_cast<signed char>(step | (order[i - from] & ((step & 1) - 1)));
    }
  }
  for (std::size_t i = first; i < to; ++i) sound &= order[i - from] == 1;
  for (std::size_t i = from; tensor.tie && i < to; ++i) {
    sound &= tensor.index[tensor.tie.first][i] < tensor.index[tensor.tie.second][i];
  }
  if (!sound) refuse_damaged_tensor();
}

Moments scan(const Tensor& tensor, double pivot, Team& team) {
  std::vector<Moments> parts(round_up(tensor.stored, kCellsPerJob) / kCellsPerJob);
  team.for_ranges(tensor.stored, kCellsPerJob, [&](std::size_t from, std::size_t to, std::size_t) {
    if (!tensor.dense()) check_index(tensor, from, to);
    tensor.with_values([&](const auto* values) {
      parts[from / kCellsPerJob] = moments_of(values + from, to - from, pivot);
    });
  });
  Moments all;
  for (const Moments& part : parts) {
    all.sum += part.sum;
    all.squares += part.squares;
    all.lowest = std::min(all.lowest, part.lowest);
    all.highest = std::max(all.highest, part.highest);
    all.missing += part.missing;
    all.nonzero += part.nonzero;
  }
  if (all.lowest < 0 || all.highest > 1) refuse_damaged_tensor();
  return all;
}

// Adds weigh(value) for each stored cell to its element of `mode`.
template <class Value, class Total, class Weigh>
void add_up(const Tensor& tensor, const Value* values, std::size_t mode, Team& team,
            std::vector<Total>& result, Weigh weigh) {
  result.assign(tensor.dim[mode], 0);
  Total* totals = result.data();
  if (!tensor.dense()) {
    const int* index = tensor.index[mode];
    for (std::size_t i = 0; i < tensor.stored; ++i) totals[index[i] - 1] += weigh(values[i]);
    return;
  }
  const std::size_t run = strides_of(tensor.dim)[mode];
  const std::size_t size = tensor.dim[mode];
  for (const Value* at = values; at != values + tensor.stored;) {
    team.check();
    if (run == 1) {
      for (std::size_t e = 0; e < size; ++e) totals[e] += weigh(at[e]);
      at += size;
      continue;
    }
    for (std::size_t e = 0; e < size; ++e, at += run) {
      std::array<Total, 4> lanes{};
      std::size_t i = 0;
      for (; i + 4 <= run; i += 4) {
        for (std::size_t lane = 0; lane < 4; ++lane) lanes[lane] += weigh(at[i + lane]);
      }
      for (; i < run; ++i) lanes[0] += weigh(at[i]);
      totals[e] += (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
    }
  }
}

template <class Total>
void add_mirror_images(const Tie& tie, std::vector<std::vector<Total>>& totals) {
  if (!tie || totals.empty()) return;
  for (std::size_t mode = 0; mode < totals.size(); ++mode) {
    if (mode == tie.second) continue;
    const std::vector<Total>& mirror = totals[mode == tie.first ? tie.second : mode];
    for (std::size_t e = 0; e < mirror.size(); ++e) totals[mode][e] += mirror[e];
  }
  totals[tie.second] = totals[tie.first];
}

double first_observed(const Tensor& tensor) {
  for (std::size_t i = 0; i < tensor.stored; ++i) {
    if (!std::isnan(tensor.value(i))) return tensor.value(i);
  }
  return 0;
}

}  // namespace

Margins::Margins(const Tensor& tensor, Team& team)
    : totals(tensor.modes()), absent_is_observed(tensor.dense() || tensor.absent_is_zero) {
  const double copies = tensor.tie.copies();
  const double absent = tensor.cells() - copies * static_cast<double>(tensor.stored);
  const double zeros = tensor.absent_is_zero ? absent : 0;
  const double pivot = zeros > 0 ? 0 : first_observed(tensor);
  const Moments all = scan(tensor, pivot, team);
  observed = copies * static_cast<double>(tensor.stored - all.missing) + zeros;
  if (observed <= 0) refuse_damaged_tensor();
  nonzero = copies * static_cast<double>(all.nonzero);
  complete = all.missing == 0 && absent_is_observed;
  const double drift = copies * all.sum / observed;
  mean = pivot + drift;
  squares = std::max(0.0, copies * (all.squares - drift * all.sum));
  lowest = zeros > 0 ? 0 : all.lowest;
  highest = all.highest;

  const std::size_t modes = tensor.modes();
  if (!tensor.dense()) stored.resize(modes);
  if (all.missing > 0) missing.resize(modes);
  team.for_each(3 * modes, [&](std::size_t job, std::size_t) {
    const std::size_t mode = job % modes;
    tensor.with_values([&](const auto* values) {
      if (job < modes && missing.empty()) {
        add_up(tensor, values, mode, team, totals[mode], [](auto v) { return static_cast<double>(v); });
      } else if (job < modes) {
        add_up(tensor, values, mode, team, totals[mode],
               [](auto v) { return std::isnan(to_value(v)) ? 0.0 : to_value(v); });
      } else if (job < 2 * modes && !stored.empty()) {
        add_up(tensor, values, mode, team, stored[mode], [](auto) { return Index{1}; });
      } else if (job >= 2 * modes && !missing.empty()) {
        add_up(tensor, values, mode, team, missing[mode],
               [](auto v) { return static_cast<Index>(std::isnan(to_value(v))); });
      }
    });
  });
  add_mirror_images(tensor.tie, totals);
  add_mirror_images(tensor.tie, stored);
  add_mirror_images(tensor.tie, missing);
  for (const Index size : tensor.dim) slice_cells.push_back(tensor.cells() / size);
}

double Margins::slice_mean(std::size_t mode, Index element) const {
  double cells = absent_is_observed ? slice_cells[mode] : stored[mode][element];
  if (!missing.empty()) cells -= missing[mode][element];
  return cells > 0 ? totals[mode][element] / cells : 0;
}

}  // namespace boxclust
