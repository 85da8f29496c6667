#include "significance.h"

#include <map>
#include <numeric>

#include "refit.h"

namespace boxclust {
namespace {

// The test is on binned values, so it is exact whatever the bins. They are finer near the lowest.
constexpr std::size_t kBins = 128;
using Histogram = std::array<double, kBins>;
// By the earlier box on top (kNoBox for none) and the band of the baseline.
using Strata = std::map<std::pair<std::size_t, Index>, Histogram>;

void add(Histogram& to, const Histogram& more, double sign) {
  for (std::size_t bin = 0; bin < kBins; ++bin) to[bin] += sign * more[bin];
}

double bin_value(std::size_t bin) {
  return static_cast<double>(bin * bin) / ((kBins - 1) * (kBins - 1));
}

// Numbers positive values by their logarithm, in at most `count` steps of at least 5%.
class LogScale {
 public:
  LogScale(double least, double most, double count)
      : most_(most), step_(std::max(0.05, std::log(most / least) / count)) {}
  Index operator()(double value) const {
    return value > 0 ? 1 + static_cast<Index>(std::max(0.0, std::log(most_ / value)) / step_) : 0;
  }

 private:
  double most_;
  double step_;
};

class Tester {
 public:
  Tester(const Shifted& shifted, const Summary& summary, Team& team)
      : shifted_(shifted),
        summary_(summary),
        index_(shifted.tensor, summary.boxes, team),
        measurer_(shifted, index_),
        partitioner_(shifted.tensor.dim, summary.boxes, team),
        coarse_(shifted.baseline) {
    group_elements();
    const Tensor& tensor = shifted.tensor;
    if (tensor.absent_is_zero) {
      partitioner_.cut(
          whole_box(tensor.dim), {},
          [&](Partition&& partition) { count_zeros(partition, tile_strata(partition, all_)); },
          groups());
    }
    // Counts are whole numbers, so it does not matter which thread takes which cells.
    std::vector<std::vector<Histogram>> counts(team.size());
    team.for_ranges(tensor.stored, kCellsPerJob,
                    [&](std::size_t from, std::size_t to, std::size_t worker) {
                      std::vector<Histogram>& by_band = counts[worker];
                      tensor.for_each_stored(from, to, [&](const Cell& cell, double value) {
                        const Index number = band(cell);
                        if (by_band.size() <= number) by_band.resize(std::size_t{number} + 1);
                        count_stored(by_band[number], value);
                      });
                    });
    for (const std::vector<Histogram>& by_band : counts) {
      for (Index number = 0; number < by_band.size(); ++number)
        add(all_[{kNoBox, number}], by_band[number], 1);
    }
  }

  double test(Index box, double alpha) {
    Strata inside;
    partitioner_.cut(
        summary_.boxes[box], kept_,
        [&](Partition&& partition) {
          const std::vector<Histogram*> strata = tile_strata(partition, inside);
          if (shifted_.tensor.absent_is_zero) count_zeros(partition, strata);
          measurer_.for_each_stored(partition, [&](const Cell&, Index slot, double value) {
            count_stored(*strata[slot], value);
          });
        },
        groups());
    const double p =
        std::exp(std::min(0.0, log_bound(box, inside) + log_choices(summary_.boxes[box])));
    if (p > alpha) return p;
    kept_.push_back(box);
    for (const auto& [key, histogram] : inside) {
      if (level(key.first) >= summary_.excess[box]) continue;
      add(all_[key], histogram, -1);
      add(all_[{box, key.second}], histogram, 1);
    }
    return p;
  }

 private:
  double level(std::size_t box) const { return box == kNoBox ? 0 : summary_.excess[box]; }
  const Partitioner::Groups* groups() const { return groups_.empty() ? nullptr : &groups_; }
  Index band(const Cell& cell) const { return bands_ ? (*bands_)(coarse_.at(cell)) : 0; }

  // Elements of like weight share one, so that the zeros of a stratum can be counted by tile.
  void group_elements() {
    if (!coarse_.by_cell()) return;
    const double count =
        std::clamp(std::pow(1e5, 1.0 / static_cast<double>(coarse_.weights.size())) - 2, 0.5, 64.0);
    double lowest = coarse_.level;
    for (std::vector<double>& weights : coarse_.weights) {
      const double most = *std::max_element(weights.begin(), weights.end());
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
    }
    bands_.emplace(std::clamp(lowest, 1e-300, coarse_.highest()), coarse_.highest(), 48);
  }

  std::vector<Histogram*> tile_strata(const Partition& partition, Strata& strata) const {
    std::vector<std::size_t> top(partition.slots(), kNoBox);
    for (const Partition::Overlap& overlap : partition.overlaps) {
      partition.for_each_slot(overlap, [&](std::size_t slot) {
        if (level(overlap.box) > level(top[slot])) top[slot] = overlap.box;
      });
    }
    std::vector<Histogram*> found(partition.slots(), nullptr);
    partition.for_each_tile_cell([&](const Cell& cell, Index slot) {
      found[slot] = &strata[{top[slot], band(cell)}];
    });
    return found;
  }

  // As with masses, every cell first counts as absent, and a stored one then corrects that.
  void count_zeros(const Partition& partition, const std::vector<Histogram*>& strata) const {
    const std::vector<double> counts = count_tile_cells(partition, shifted_.tensor.tie);
    for (std::size_t slot = 0; slot < counts.size(); ++slot) {
      if (counts[slot] > 0) (*strata[slot])[0] += counts[slot];
    }
  }
  void count_stored(Histogram& histogram, double value) const {
    if (shifted_.tensor.absent_is_zero) --histogram[0];
    if (std::isnan(value)) return;
    const double share = (value - shifted_.margins.lowest) / range();
    ++histogram[static_cast<std::size_t>(
        static_cast<int>(std::sqrt(4 * (kBins - 1) * (kBins - 1) * share) + 1) / 2)];
  }
  double range() const {
    return std::max(shifted_.margins.highest - shifted_.margins.lowest, 1e-300);
  }

  double log_choices(const Box& box) const {
    double total = 0;
    for (std::size_t mode = 0; mode < box.size(); ++mode) {
      const double size = shifted_.tensor.dim[mode];
      if (mode != shifted_.tensor.tie.second)
        total += std::log(size) + log_choose(size, static_cast<double>(box[mode].size()));
    }
    return total;
  }

  double log_bound(Index box, const Strata& inside) {
    const double copies = shifted_.tensor.tie.copies();
    std::vector<std::pair<double, Histogram>> draws;
    double sum = 0;
    double expected = 0;
    double residual = summary_.excess[box] * summary_.area[box];
    for (const auto& [key, histogram] : inside) {
      const double count = std::accumulate(histogram.begin(), histogram.end(), 0.0) / copies;
      if (count <= 0) continue;
      Histogram shares = all_[key];
      const double size = std::accumulate(shares.begin(), shares.end(), 0.0);
      for (std::size_t bin = 0; bin < kBins; ++bin) {
        shares[bin] /= size;
        sum += histogram[bin] * bin_value(bin) / copies;
        expected += count * shares[bin] * bin_value(bin);
      }
      residual -= count * level(key.first);
      draws.emplace_back(count, shares);
    }
    if (!shifted_.baseline.by_cell()) return chernoff(draws, sum);
    // Baselines vary within a stratum, so a box is credited only with what passes its own. And a
    // box can fill its stratum, so Hoeffding's bound, which needs none, is the other half of the
    // test.
    const double by_strata = chernoff(draws, std::min(sum, expected + residual / range()));
    const double density = summary_.density[box];
    return std::log(2) +
           std::min(by_strata, -summary_.area[box] *
                                   divergence(density, density - residual / summary_.area[box]));
  }

  static double divergence(double seen, double expected) {
    if (!(seen > expected && expected > 0)) return 0;
    return seen * std::log(seen / expected) +
           (seen < 1 ? (1 - seen) * std::log((1 - seen) / (1 - expected)) : 0);
  }

  // The logarithm of the bound, at the best tilt, which is found by bisection on the slope.
  static double chernoff(const std::vector<std::pair<double, Histogram>>& draws, double sum) {
    double best = 0;
    double low = 1e-7;
    double high = 600;
    for (int step = 0; step < 16; ++step) {
      const double tilt = std::sqrt(low * high);
      Histogram growth{};
      for (std::size_t bin = 0; bin < kBins; ++bin) growth[bin] = std::expm1(tilt * bin_value(bin));
      double bound = -tilt * sum;
      double slope = -sum;
      for (const auto& [count, shares] : draws) {
        double moment = 0;
        double weighted = 0;
        for (std::size_t bin = 1; bin < kBins; ++bin) {
          moment += shares[bin] * growth[bin];
          weighted += shares[bin] * (growth[bin] + 1) * bin_value(bin);
        }
        bound += count * std::log1p(moment);
        slope += count * weighted / (1 + moment);
      }
      best = std::min(best, bound);
      (slope < 0 ? low : high) = tilt;
    }
    return best;
  }

  const Shifted& shifted_;
  const Summary& summary_;
  CellIndex index_;
  Measurer measurer_;
  Partitioner partitioner_;
  Baseline coarse_;
  Partitioner::Groups groups_;
  std::optional<LogScale> bands_;
  Strata all_;
  std::vector<Index> kept_;
};

}  // namespace

std::vector<double> test_boxes(const Shifted& shifted, const Summary& summary, double alpha,
                               Team& team) {
  std::vector<double> p_values;
  if (summary.boxes.empty()) return p_values;
  Tester tester(shifted, summary, team);
  team.begin_stage("Testing boxes", summary.boxes.size());
  for (Index box = 0; box < summary.boxes.size(); ++box) {
    team.report(box);
    p_values.push_back(tester.test(box, alpha));
  }
  return p_values;
}

}  // namespace boxclust
