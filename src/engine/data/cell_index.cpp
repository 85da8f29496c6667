#include "data/cell_index.h"

#include "core/sort.h"

namespace boxclust {

CellIndex::CellIndex(const Tensor& tensor, const std::vector<Box>& boxes, Team& team)
    : tensor_(tensor), team_(team) {
  if (tensor.dense()) {
    strides_ = strides_of(tensor.dim);
    return;
  }
  const std::size_t modes = tensor.modes();
  std::vector<std::vector<std::uint8_t>> used(modes);
  for (std::size_t mode = 0; mode < modes; ++mode) {
    used[mode].resize(tensor.dim[mode]);
    for (const Box& box : boxes) {
      for (const Index element : box[mode]) used[mode][element] = 1;
    }
  }
  std::vector<std::vector<Index>> kept(jobs_for(tensor.stored));
  team.for_ranges(tensor.stored, kCellsPerJob, [&](std::size_t from, std::size_t to, std::size_t) {
    Elements ids = count_up_to(to, from);
    for (std::size_t mode = 0; mode < modes; ++mode) {
      keep_if(ids, [&](Index id) { return used[mode][tensor.coordinate(mode, id)] != 0; });
    }
    kept[from / kCellsPerJob].assign(ids.begin(), ids.end());
  });

  const std::size_t copies = tensor.undirected ? 2 : 1;
  std::vector<std::size_t> first(1, 0);
  for (const auto& ids : kept) first.push_back(first.back() + copies * ids.size());
  cells_.resize(first.back() * modes);
  values_.resize(first.back());
  team.for_each(kept.size(), [&](std::size_t job, std::size_t) {
    std::size_t next = first[job];
    for (const Index id : kept[job]) {
      tensor.for_each_stored(id, id + 1, [&](const Cell& cell, double value) {
        for (std::size_t mode = 0; mode < modes; ++mode) cells_[next * modes + mode] = cell[mode];
        values_[next++] = value;
      });
    }
  });

  slices_.resize(modes);
  team.for_each(modes, [&](std::size_t mode, std::size_t) {
    Slices& slices = slices_[mode];
    slices.entries = count_up_to(values_.size());
    slices.begin = sort_by_key(slices.entries, tensor.dim[mode], team,
                               [&](Index i) { return cells_[i * modes + mode]; });
  });
}

double CellIndex::total_of_dense(const Box& box) const {
  const std::vector<Index> sizes = sizes_of(box);
  const Elements& rows = box[0];
  double total = 0;
  tensor_.with_values([&](const auto* values) {
    using Sum = decltype(values[0] + 0U);
    Cell at{};
    do {
      team_.check();
      const auto* fiber = values;
      for (std::size_t mode = 1; mode < box.size(); ++mode)
        fiber += box[mode][at[mode]] * strides_[mode];
      // Four sums at once wait less for each other.
      std::array<Sum, 4> sums{};
      std::size_t i = 0;
      for (; i + sums.size() <= rows.size(); i += sums.size()) {
#pragma GCC unroll 4
        for (std::size_t k = 0; k < 4; ++k) sums[k] += fiber[rows[i + k]];
      }
      for (; i < rows.size(); ++i) sums[0] += fiber[rows[i]];
      total += (sums[0] + sums[1]) + (sums[2] + sums[3]);
    } while (next_tuple(at, sizes, 0));
  });
  return total;
}

std::size_t CellIndex::lightest_mode(const Box& box) const {
  return cheapest_mode(
      box.size(), [&](std::size_t mode) { return count_listed(box[mode], slices_[mode].begin); });
}

}  // namespace boxclust
