#include "model/capped.h"

namespace boxclust {
namespace {

// At most this share of the values that are not 0 counts as stray, or else a single one.
constexpr double kStrayShare = 1e-3;
// A ceiling that shrinks the range by less than this factor is not worth a copy of the values.
constexpr double kLeastShrinkage = 4;
constexpr std::size_t kOctaves = 256;

// Within a factor of two, how far the values reach above the lowest, the stray ones aside.
double span_without_strays(const Shifted& shifted, Team& team) {
  const Margins& margins = shifted.margins;
  const double range = margins.highest - margins.lowest;
  std::vector<std::array<std::size_t, kOctaves>> counts(team.size());
  team.for_ranges(shifted.tensor.stored, kCellsPerJob,
                  [&](std::size_t from, std::size_t to, std::size_t worker) {
                    for (std::size_t i = from; i < to; ++i) {
                      const double share = (shifted.tensor.values[i] - margins.lowest) / range;
                      if (!(share > 0)) continue;
                      const auto octave = static_cast<std::size_t>(-std::ilogb(share));
                      ++counts[worker][std::min(octave, kOctaves - 1)];
                    }
                  });
  double strays = std::max(1.0, kStrayShare * margins.nonzero / shifted.tensor.undirected.copies());
  for (std::size_t octave = 0; octave < kOctaves; ++octave) {
    for (const auto& own : counts) strays -= static_cast<double>(own[octave]);
    if (strays < 0) return std::ldexp(range, 1 - static_cast<int>(octave));
  }
  return range;
}

}  // namespace

Capped::Capped(const Shifted& given, double headroom, Team& team) : given_(given) {
  const Margins& margins = given.margins;
  const double greatest_span = (margins.highest - margins.lowest) / (headroom * kLeastShrinkage);
  // No box lies below the baseline, so the ceiling must not either.
  const double least_span = std::max(margins.mean, given.baseline.constant) - margins.lowest;
  if (given.tensor.boolean() || least_span >= greatest_span) return;
  const double span = std::max(least_span, span_without_strays(given, team));
  if (span >= greatest_span) return;
  const double ceiling = margins.lowest + headroom * span;
  values_.resize(given.tensor.stored);
  team.for_ranges(values_.size(), kCellsPerJob, [&](std::size_t from, std::size_t to, std::size_t) {
    for (std::size_t i = from; i < to; ++i) values_[i] = std::min(given.tensor.values[i], ceiling);
  });
  tensor_ = given.tensor;
  tensor_.values = values_.data();
  capped_.emplace(tensor_, given.baseline.kind, given.baseline.constant, team);
}

}  // namespace boxclust
