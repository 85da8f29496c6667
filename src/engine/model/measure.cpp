#include "model/measure.h"

#include <optional>

namespace boxclust {
namespace {

std::size_t sum_at(std::size_t slot) { return 2 * slot - slot % kLanes; }

}  // namespace

BoxMeasure Measurer::measure(const Box& box) {
  BoxMeasure found;
  if (shifted_.tensor.dense() && shifted_.margins.complete && !shifted_.baseline.by_cell()) {
    found.area = count_cells(box, {});
    found.total = index_.total_of_dense(box);
    found.sum = found.total - shifted_.baseline.constant * found.area;
    return found;
  }
  marks_.set(box, [](std::size_t, Index) { return Index{0}; });
  index_.for_each_in(box, marks_, [&](const Cell& cell, Index, double value) {
    const Mass mass = shifted_.added_by(cell, value);
    found.area += mass.count;
    found.sum += mass.sum;
    found.total += std::isnan(value) ? 0 : value;
  });
  marks_.clear(box);
  if (shifted_.tensor.absent_is_zero) {
    found.area += count_cells(box, shifted_.tensor.undirected);
    found.sum -= slice_baseline_.of_box(box);
  }
  return found;
}

std::vector<std::vector<double>> Measurer::member_means(const Box& box) {
  const Tensor& tensor = shifted_.tensor;
  std::vector<std::vector<double>> means(box.size());
  std::vector<std::vector<double>> counts(box.size());
  for (std::size_t mode = 0; mode < box.size(); ++mode) {
    means[mode].assign(box[mode].size(), 0);
    const double cells = count_slice_cells(box, tensor.undirected, mode, box[mode][0]);
    counts[mode].assign(box[mode].size(), tensor.absent_is_zero ? cells : 0);
  }
  marks_.set(box, [](std::size_t, Index position) { return position; });
  index_.for_each_in(box, marks_, [&](const Cell& cell, Index, double value) {
    const double count = shifted_.added_by(cell, value).count;
    for (std::size_t mode = 0; mode < box.size(); ++mode) {
      const Index position = marks_.get(mode, cell[mode]);
      counts[mode][position] += count;
      means[mode][position] += std::isnan(value) ? 0 : value;
    }
  });
  marks_.clear(box);
  for (std::size_t mode = 0; mode < box.size(); ++mode) {
    for (std::size_t i = 0; i < box[mode].size(); ++i) {
      means[mode][i] = counts[mode][i] > 0 ? means[mode][i] / counts[mode][i] : kUnobserved;
    }
  }
  return means;
}

std::pair<Elements, std::vector<double>> Measurer::cell_masses(const Box& box) {
  Elements cells;
  std::vector<double> masses;
  std::size_t slot = 0;
  marks_.set(box, [](std::size_t, Index) { return Index{0}; });
  index_.for_each_in(box, marks_, [&](const Cell& cell, Index, double value) {
    cells.insert(cells.end(), cell.begin(), cell.begin() + static_cast<std::ptrdiff_t>(box.size()));
    if (slot % kLanes == 0) masses.resize(2 * (slot + kLanes));
    const Mass mass = shifted_.added_by(cell, value);
    masses[sum_at(slot)] = mass.sum;
    masses[sum_at(slot++) + kLanes] = mass.count;
  });
  marks_.clear(box);
  return {std::move(cells), std::move(masses)};
}

std::vector<double> Measurer::tile_masses(const Partition& partition) {
  std::vector<double> masses(2 * partition.slots(), 0);
  if (shifted_.tensor.absent_is_zero) {
    const std::vector<double> counts = count_tile_cells(partition, shifted_.tensor.undirected);
    const std::vector<double> baselines = tile_baselines(partition, counts);
    for (std::size_t slot = 0; slot < counts.size(); ++slot) {
      masses[sum_at(slot)] = -baselines[slot];
      masses[sum_at(slot) + kLanes] = counts[slot];
    }
  }
  for_each_stored(partition, [&](const Cell& cell, Index slot, double value) {
    const Mass mass = shifted_.added_by(cell, value);
    masses[sum_at(slot)] += mass.sum;
    masses[sum_at(slot) + kLanes] += mass.count;
  });
  return masses;
}

std::vector<double> Measurer::tile_baselines(const Partition& partition,
                                             const std::vector<double>& counts) {
  std::vector<double> totals(counts.size(), 0);
  if (!shifted_.baseline.by_cell()) {
    for (std::size_t slot = 0; slot < counts.size(); ++slot) {
      totals[slot] = shifted_.baseline.constant * counts[slot];
    }
    return totals;
  }
  const std::size_t column = partition.column_mode;
  const auto members = partition.members();
  Box row(partition.box.size());
  Cell at{};
  do {
    Index first = 0;
    for (std::size_t mode = 0; mode < row.size(); ++mode) {
      if (mode == column) continue;
      row[mode] = members[mode][at[mode]];
      first += partition.slot_part(mode, at[mode]);
    }
    slice_baseline_.prepare(row, column);
    for (std::size_t i = 0; i < partition.box[column].size(); ++i) {
      totals[first + partition.slot_part(column, partition.class_of[column][i])] +=
          slice_baseline_.of_element(partition.box[column][i]);
    }
  } while (next_tuple(at, partition.class_count, column));
  return totals;
}

std::vector<BoxMeasure> measure_boxes(const Shifted& shifted, const CellIndex& index,
                                      const std::vector<Box>& boxes, Team& team) {
  std::vector<BoxMeasure> measures(boxes.size());
  std::vector<std::optional<Measurer>> measurers(team.size());
  team.for_each(boxes.size(), [&](std::size_t box, std::size_t worker) {
    if (!measurers[worker]) measurers[worker].emplace(shifted, index);
    measures[box] = measurers[worker]->measure(boxes[box]);
  });
  return measures;
}

}  // namespace boxclust
