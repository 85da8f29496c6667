#include "test/strata.h"

namespace boxclust {

// Each mode's weights are grouped in steps, so that all modes together make about so many tiles.
// More steps follow the baseline more closely, and make more tiles to count.
constexpr double kGroupTuples = 1e5;
constexpr double kLeastSteps = 0.5;
constexpr double kMostSteps = 64;

// More grades make the baselines of a stratum more alike, but leave it fewer cells to compare with.
constexpr double kGrades = 48;

Stratifier::Stratifier(const Shifted& shifted, Team& team)
    : shifted_(shifted), coarse_(shifted.baseline) {
  group_elements();
  const Tensor& tensor = shifted.tensor;
  if (tensor.absent_is_zero) {
    const std::vector<Box> none;
    const auto count = [&](Partition&& partition) {
      count_tiles(partition, std::vector<std::size_t>(partition.slots(), kNoBox), all_);
    };
    Partitioner(tensor.dim, none, team).cut(whole_box(tensor.dim), {}, count, groups());
  }
  // Counts are whole numbers, so it does not matter which thread takes which cells.
  std::vector<std::vector<Histogram>> counts(team.size());
  team.for_ranges(tensor.stored, kCellsPerJob,
                  [&](std::size_t from, std::size_t to, std::size_t worker) {
                    std::vector<Histogram>& by_grade = counts[worker];
                    tensor.for_each_stored(from, to, [&](const Cell& cell, double value) {
                      const Index number = grade(cell);
                      if (by_grade.size() <= number) by_grade.resize(std::size_t{number} + 1);
                      count_stored(by_grade[number], value);
                    });
                  });
  for (const std::vector<Histogram>& by_grade : counts) {
    for (Index number = 0; number < by_grade.size(); ++number)
      add(all_[{kNoBox, number}], by_grade[number], 1);
  }
}

// Elements of similar weight are given their mean weight, so that the zeros of a stratum can be
// counted by tile.
void Stratifier::group_elements() {
  if (!coarse_.by_cell()) return;
  const double count =
      std::clamp(std::pow(kGroupTuples, 1.0 / static_cast<double>(coarse_.weights.size())) - 2,
                 kLeastSteps, kMostSteps);
  double lowest = coarse_.constant;
  for (std::size_t mode = 0; mode < coarse_.weights.size(); ++mode) {
    std::vector<double>& weights = coarse_.weights[mode];
    const double most = coarse_.peaks[mode];
    double least = most;
    for (const double weight : weights) least = weight > 0 ? std::min(least, weight) : least;
    lowest = coarse_.kind == Baseline::Kind::kSlices
                 ? (lowest > 0 ? std::min(lowest, least) : least)
                 : lowest * least;
    const LogScale scale(least, most, count);
    std::vector<Mass> means(static_cast<std::size_t>(count) + 3);
    std::vector<Index>& group_of = groups_.emplace_back();
    for (const double weight : weights) {
      group_of.push_back(scale(weight));
      means[group_of.back()].sum += weight;
      ++means[group_of.back()].count;
    }
    for (std::size_t e = 0; e < weights.size(); ++e)
      weights[e] = means[group_of[e]].sum / means[group_of[e]].count;
    coarse_.peaks[mode] = *std::max_element(weights.begin(), weights.end());
  }
  grades_.emplace(std::clamp(lowest, 1e-300, coarse_.highest()), coarse_.highest(), kGrades);
}

std::vector<Histogram*> Stratifier::count_tiles(const Partition& partition,
                                                const std::vector<std::size_t>& top,
                                                Strata& strata) const {
  std::vector<Histogram*> found(partition.slots(), nullptr);
  const std::vector<double> zeros = shifted_.tensor.absent_is_zero
                                        ? count_tile_cells(partition, shifted_.tensor.undirected)
                                        : std::vector<double>(found.size(), 0);
  partition.for_each_tile_cell([&](const Cell& cell, Index slot) {
    found[slot] = &strata[{top[slot], grade(cell)}];
    (*found[slot])[0] += zeros[slot];
  });
  return found;
}

}  // namespace boxclust
