#include "test/significance.h"

#include <numeric>

#include "model/measure.h"

namespace boxclust {
namespace {

double bound_sum(const Draws& draws, double sum) {
  // At this tilt only the top bin counts any more.
  constexpr double kGreatestTilt = 600;
  Histogram values{};
  for (std::size_t bin = 0; bin < kBins; ++bin) values[bin] = bin_value(bin);
  return chernoff(values, draws, sum, kGreatestTilt);
}

class Tester {
 public:
  Tester(const Shifted& shifted, const Stratifier& stratifier, const Summary& summary, Team& team)
      : shifted_(shifted),
        stratifier_(stratifier),
        summary_(summary),
        index_(shifted.tensor, summary.boxes, team),
        measurer_(shifted, index_),
        partitioner_(shifted.tensor.dim, summary.boxes, team),
        all_(stratifier.strata()) {}

  double test(Index box, const Allowance& allowance, double alpha) {
    Strata inside;
    const auto count = [&](Partition&& partition) {
      const std::vector<Histogram*> strata =
          stratifier_.count_tiles(partition, top_boxes(partition), inside);
      measurer_.for_each_stored(partition, [&](const Cell&, Index slot, double value) {
        stratifier_.count_stored(*strata[slot], value);
      });
    };
    partitioner_.cut(summary_.boxes[box], kept_, count, stratifier_.groups());
    const double log_p = allowance.log_p(summary_.boxes[box], log_bound(box, inside));
    if (std::min(0.0, log_p) > std::log(alpha)) return log_p;
    kept_.push_back(box);
    for (const auto& [key, histogram] : inside) {
      if (effect(key.first) >= summary_.excess[box]) continue;
      add(all_[key], histogram, -1);
      add(all_[{box, key.second}], histogram, 1);
    }
    return log_p;
  }

 private:
  double effect(std::size_t box) const { return box == kNoBox ? 0 : summary_.excess[box]; }

  std::vector<std::size_t> top_boxes(const Partition& partition) const {
    std::vector<std::size_t> top(partition.slots(), kNoBox);
    for (const Partition::Overlap& overlap : partition.overlaps) {
      partition.for_each_slot(overlap, [&](std::size_t slot) {
        if (effect(overlap.box) > effect(top[slot])) top[slot] = overlap.box;
      });
    }
    return top;
  }

  double log_bound(Index box, const Strata& inside) {
    const double copies = shifted_.tensor.undirected.copies();
    Draws draws;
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
      residual -= count * effect(key.first);
      draws.emplace_back(count, shares);
    }
    if (!shifted_.baseline.by_cell()) return bound_sum(draws, sum);
    // Baselines vary within a stratum, so a box is credited only with what passes its own. And a
    // box can fill its stratum, so Hoeffding's bound, which needs none, is the other half of the
    // test.
    const double by_strata =
        bound_sum(draws, std::min(sum, expected + residual / stratifier_.range()));
    const double density = summary_.density[box];
    return std::log(2) +
           std::min(by_strata, -summary_.area[box] *
                                   divergence(density, density - residual / summary_.area[box]));
  }

  const Shifted& shifted_;
  const Stratifier& stratifier_;
  const Summary& summary_;
  CellIndex index_;
  Measurer measurer_;
  Partitioner partitioner_;
  Strata all_;
  std::vector<Index> kept_;
};

}  // namespace

std::vector<double> Significance::test(const Summary& summary, double alpha) {
  std::vector<double> log_p;
  if (summary.boxes.empty()) return log_p;
  if (!stratifier_) stratifier_.emplace(shifted_, team_);
  Tester tester(shifted_, *stratifier_, summary, team_);
  team_.begin_stage("Testing boxes", summary.boxes.size());
  for (Index box = 0; box < summary.boxes.size(); ++box) {
    team_.report(box);
    log_p.push_back(tester.test(box, allowance_, alpha));
  }
  return log_p;
}

}  // namespace boxclust
