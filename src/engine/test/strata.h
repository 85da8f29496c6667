// The test compares a box with cells that are like its own, and a stratum is a set of such cells.
// They lie under the same earlier box and have the same grade, which is a narrow range of
// baselines. A Stratifier grades the cells and makes a histogram of the values in each stratum.
#ifndef BOXCLUST_TEST_STRATA_H
#define BOXCLUST_TEST_STRATA_H

#include <map>

#include "geometry/cover.h"
#include "geometry/partition.h"
#include "model/shifted.h"
#include "test/tail_bounds.h"

namespace boxclust {

// By the earlier box on top (kNoBox for none) and the grade of the baseline.
using Strata = std::map<std::pair<std::size_t, Index>, Histogram>;

// Numbers positive values by their logarithm, in about `count` steps or fewer, from the greatest
// down. Zero gets the number 0.
class LogScale {
 public:
  LogScale(double least, double most, double count)
      : most_(most), step_(std::max(kLeastStep, std::log(most / least) / count)) {}
  Index operator()(double value) const {
    return value > 0 ? 1 + static_cast<Index>(std::max(0.0, std::log(most_ / value)) / step_) : 0;
  }

 private:
  // Steps finer than about 5% would part values that are alike, and leave fewer in each.
  static constexpr double kLeastStep = 0.05;

  double most_;
  double step_;
};

class Stratifier {
 public:
  Stratifier(const Shifted& shifted, Team& team);

  // The whole tensor, under no box.
  const Strata& strata() const { return all_; }
  // What a partition must be cut by for each of its tiles to lie in one grade.
  const Partitioner::Groups* groups() const { return groups_.empty() ? nullptr : &groups_; }
  Index grade(const Cell& cell) const { return grades_ ? (*grades_)(coarse_.at(cell)) : 0; }
  double range() const {
    return std::max(shifted_.margins.highest - shifted_.margins.lowest, 1e-300);
  }

  // The histogram in `strata` of each tile, by slot, given the box on top of each. As with masses,
  // every cell first counts as absent, and count_stored() then corrects that.
  std::vector<Histogram*> count_tiles(const Partition& partition,
                                      const std::vector<std::size_t>& top, Strata& strata) const;

  // Bins are even in the square root of the value's share of the range, so they are finest near the
  // lowest value.
  void count_stored(Histogram& histogram, double value) const {
    if (shifted_.tensor.absent_is_zero) --histogram[0];
    if (std::isnan(value)) return;
    const double share = (value - shifted_.margins.lowest) / range();
    ++histogram[static_cast<std::size_t>(
        static_cast<int>(std::sqrt(4 * (kBins - 1) * (kBins - 1) * share) + 1) / 2)];
  }

 private:
  void group_elements();

  const Shifted& shifted_;
  Baseline coarse_;
  Partitioner::Groups groups_;
  std::optional<LogScale> grades_;
  Strata all_;
};

}  // namespace boxclust

#endif
