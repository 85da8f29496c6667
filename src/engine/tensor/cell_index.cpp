#include "cell_index.h"

#include <numeric>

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
  std::vector<std::vector<Index>> kept(round_up(tensor.stored, kCellsPerJob) / kCellsPerJob);
  team.for_ranges(tensor.stored, kCellsPerJob, [&](std::size_t from, std::size_t to, std::size_t) {
    std::vector<Index> ids(to - from);
    std::iota(ids.begin(), ids.end(), static_cast<Index>(from));
    for (std::size_t mode = 0; mode < modes; ++mode) {
      std::size_t count = 0;
      for (const Index id : ids) {
        ids[count] = id;
        count += used[mode][tensor.coordinate(mode, id)];
      }
      ids.resize(count);
    }
    kept[from / kCellsPerJob].assign(ids.begin(), ids.end());
  });

  const std::size_t copies = tensor.tie ? 2 : 1;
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
    // Counted two places up, so that filling moves each slice's beginning into place.
    Slices& slices = slices_[mode];
    slices.begin.assign(std::size_t{tensor.dim[mode]} + 2, 0);
    slices.entries.resize(values_.size());
    for (std::size_t i = 0; i < values_.size(); ++i) ++slices.begin[cells_[i * modes + mode] + 2];
    std::partial_sum(slices.begin.begin(), slices.begin.end(), slices.begin.begin());
    for (std::size_t i = 0; i < values_.size(); ++i) {
      slices.entries[slices.begin[cells_[i * modes + mode] + 1]++] = static_cast<Index>(i);
    }
  });
}

std::size_t CellIndex::lightest_mode(const Box& box) const {
  std::size_t lightest = 0;
  std::size_t least = std::numeric_limits<std::size_t>::max();
  for (std::size_t mode = 0; mode < box.size(); ++mode) {
    const std::vector<Index>& begin = slices_[mode].begin;
    std::size_t entries = 0;
    for (const Index element : box[mode]) entries += begin[element + 1] - begin[element];
    if (entries < least) {
      least = entries;
      lightest = mode;
    }
  }
  return lightest;
}

}  // namespace boxclust
