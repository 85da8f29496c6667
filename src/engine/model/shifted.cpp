#include "model/shifted.h"

#include <numeric>

namespace boxclust {

double Shifted::find_null_rss(Team& team) const {
  if (!baseline.by_cell()) {
    const double gap = margins.mean - baseline.constant;
    return margins.squares + margins.observed * gap * gap;
  }
  std::vector<double> parts(jobs_for(tensor.stored));
  team.for_ranges(tensor.stored, kCellsPerJob, [&](std::size_t from, std::size_t to, std::size_t) {
    double part = 0;
    tensor.for_each_stored(from, to, [&](const Cell& cell, double value) {
      const double expected = baseline.at(cell);
      if (!std::isnan(value)) part += (value - expected) * (value - expected);
      if (tensor.absent_is_zero) part -= expected * expected;
    });
    parts[from / kCellsPerJob] = part;
  });
  double rss = std::accumulate(parts.begin(), parts.end(), 0.0);
  if (tensor.absent_is_zero) {
    const Baseline squared = baseline.squared();
    rss += SliceBaseline(squared, tensor.undirected).of_box(whole_box(tensor.dim));
  }
  // A baseline that fits every cell leaves only rounding.
  return rss > kRounding * margins.squares && margins.squares > 0 ? rss : 0;
}

}  // namespace boxclust
