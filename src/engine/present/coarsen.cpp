#include "present/coarsen.h"

#include <algorithm>

#include "geometry/partition.h"

namespace boxclust {

std::vector<double> coarsen(const Tensor& tensor, const std::vector<Elements>& bins, Team& team) {
  const Margins checked(tensor, team);
  std::vector<Index> dim;
  dim.reserve(bins.size());
  for (const Elements& side : bins) dim.push_back(*std::max_element(side.begin(), side.end()) + 1);
  const std::vector<std::size_t> strides = strides_of(dim);
  std::vector<double> sums(strides.back() * dim.back(), 0);
  std::vector<double> counts(sums.size(), 0);
  const auto place = [&](const Cell& cell) {
    std::size_t offset = 0;
    for (std::size_t mode = 0; mode < dim.size(); ++mode)
      offset += bins[mode][cell[mode]] * strides[mode];
    return offset;
  };
  if (tensor.absent_is_zero) {
    const auto count = [&](Partition&& partition) {
      const std::vector<double> cells = count_tile_cells(partition, tensor.undirected);
      partition.for_each_tile_cell(
          [&](const Cell& cell, Index slot) { counts[place(cell)] += cells[slot]; });
    };
    const std::vector<Box> none;
    Partitioner(tensor.dim, none, team).cut(whole_box(tensor.dim), {}, count, &bins);
  }
  for (std::size_t from = 0; from < tensor.stored; from += kCellsPerJob) {
    team.check();
    tensor.for_each_stored(
        from, std::min(tensor.stored, from + kCellsPerJob), [&](const Cell& cell, double value) {
          const std::size_t offset = place(cell);
          counts[offset] += (std::isnan(value) ? 0 : 1) - (tensor.absent_is_zero ? 1 : 0);
          sums[offset] += std::isnan(value) ? 0 : value;
        });
  }
  for (std::size_t i = 0; i < sums.size(); ++i)
    sums[i] = counts[i] > 0 ? sums[i] / counts[i] : kUnobserved;
  return sums;
}

}  // namespace boxclust
