#include "data/merge.h"

#include <algorithm>

#include "core/sort.h"

namespace boxclust {
namespace {

// Sparse matrices and tensors come in array order already.
bool is_in_order(const Tensor& listing, Team& team) {
  std::atomic<bool> in_order{true};
  team.for_ranges(listing.stored, kCellsPerJob, [&](std::size_t from, std::size_t to, std::size_t) {
    for (std::size_t i = std::max<std::size_t>(from, 1); i < to && in_order.load(); ++i) {
      std::size_t mode = listing.modes() - 1;
      while (mode > 0 && listing.index[mode][i] == listing.index[mode][i - 1]) --mode;
      if (listing.index[mode][i] < listing.index[mode][i - 1]) in_order.store(false);
    }
  });
  return in_order.load();
}

// One stable counting sort a mode, so that no number needs to hold a cell's position in the array.
std::vector<Index> array_order(const Tensor& listing, Team& team) {
  Elements order = count_up_to(listing.stored);
  const bool in_order = is_in_order(listing, team);
  for (std::size_t mode = 0; mode < listing.modes(); ++mode) {
    const int* index = listing.index[mode];
    const auto outside = [&](int element) {
      return static_cast<Index>(element) - 1 >= listing.dim[mode];
    };
    if (std::any_of(index, index + listing.stored, outside))
      throw Error("`x` lists a cell outside its dimensions. Rebuild the object.");
    if (!in_order)
      sort_together(order, listing.dim[mode], team,
                    [index](Index row) { return static_cast<Index>(index[row] - 1); });
  }
  return order;
}

// Sorts first, so that the order of the rows cannot reach the last bit of a sum.
double combine(std::vector<double>& values, Aggregate aggregate) {
  if (values.empty()) return kUnobserved;
  const auto count = static_cast<double>(values.size());
  if (aggregate == Aggregate::kCount) return count;
  std::sort(values.begin(), values.end());
  if (aggregate == Aggregate::kMin) return values.front();
  if (aggregate == Aggregate::kMax) return values.back();
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  return aggregate == Aggregate::kSum ? sum
                                      : std::clamp(sum / count, values.front(), values.back());
}

}  // namespace

bool fill_array(const Tensor& listing, double* array, const Team& team) {
  const std::vector<std::size_t> strides = strides_of(listing.dim);
  std::vector<bool> seen(listing.stored);
  for (std::size_t row = 0; row < listing.stored; ++row) {
    team.check();
    std::size_t offset = 0;
    for (std::size_t mode = 0; mode < strides.size(); ++mode) {
      if (listing.coordinate(mode, row) >= listing.dim[mode]) return false;
      offset += listing.coordinate(mode, row) * strides[mode];
    }
    if (seen[offset]) return false;
    seen[offset] = true;
    array[offset] = listing.values[row];
  }
  return true;
}

Merged merge_cells(const Tensor& listing, Aggregate aggregate, Team& team) {
  std::vector<Index> order = array_order(listing, team);
  std::vector<std::uint8_t> repeats(order.size() + 1, 0);
  std::vector<double> values(order.size());
  team.for_ranges(order.size(), kCellsPerJob, [&](std::size_t from, std::size_t to, std::size_t) {
    for (std::size_t i = from; i < to; ++i) {
      values[i] = listing.values[order[i]];
      const auto same = [&](const int* index) { return index[order[i]] == index[order[i - 1]]; };
      repeats[i] = i > 0 && std::all_of(listing.index.begin(), listing.index.end(), same) ? 1 : 0;
    }
  });
  const bool keeps_first = aggregate == Aggregate::kRefuse || aggregate == Aggregate::kFirst;
  std::vector<double> observed;
  std::size_t cells = 0;
  for (std::size_t from = 0, to = 1; from < order.size(); from = to++) {
    team.check();
    for (; repeats[to] != 0; ++to) {
      const bool equal =
          values[to] == values[from] || (std::isnan(values[to]) && std::isnan(values[from]));
      if (!equal && aggregate == Aggregate::kRefuse)
        return {{}, {}, std::pair(order[from], order[to])};
    }
    observed.clear();
    for (std::size_t i = from; i < to && !keeps_first; ++i) {
      if (!std::isnan(values[i])) observed.push_back(values[i]);
    }
    values[cells] = keeps_first ? values[from] : combine(observed, aggregate);
    order[cells++] = order[from];
  }
  order.resize(cells);
  values.resize(cells);
  return {std::move(order), std::move(values), std::nullopt};
}

void write_merged(const Tensor& listing, const Merged& merged, const Destination& to, Team& team) {
  team.for_ranges(merged.rows.size(), kCellsPerJob,
                  [&](std::size_t first, std::size_t last, std::size_t) {
                    for (std::size_t mode = 0; mode < listing.modes(); ++mode) {
                      for (std::size_t i = first; i < last; ++i)
                        to.index[mode][i] = listing.index[mode][merged.rows[i]];
                    }
                    for (std::size_t i = first; i < last; ++i) to.write(i, merged.values[i]);
                  });
}

}  // namespace boxclust
