#include "search/select/table.h"

namespace boxclust {
namespace {

// The size of a strip. Larger strips have less overhead, and smaller ones stay in the cache.
constexpr std::size_t kBandRowsPerStrip = 384;
// The work, in rows of bands times overlaps, from which threads share a table. With less, one
// thread would be done before a second could start.
constexpr std::size_t kSharedWork = 12000;

std::size_t bands_per_strip(const Partition& partition) {
  const std::size_t band_rows = partition.bands() * partition.rows;
  if (band_rows * partition.overlaps.size() < kSharedWork) return partition.bands();
  const std::size_t strips = round_up(band_rows / kBandRowsPerStrip + 1, 2);
  const std::size_t bands = round_up(partition.bands(), strips) / strips;
  // The vector kernel takes four bands at a time.
  return strips > 2 ? round_up(bands, 4) : bands;
}

}  // namespace

std::size_t Table::bytes() const {
  return sizeof(double) * (masses.size() + partition.overlaps.size()) + partition.bytes();
}

void Lifter::update(Table& table, double effect) {
  const Partition& partition = table.partition;
  const std::size_t count = partition.overlaps.size();
  // After a removal, most boxes come back among the same neighbours.
  bool same = table.taken.size() == count;
  table.was_chosen.resize(count);
  for (std::size_t k = 0; k < count; ++k) {
    const std::uint8_t chosen = standings_[partition.overlaps[k].box] == Standing::kChosen ? 1 : 0;
    same &= std::exchange(table.was_chosen[k], chosen) == chosen;
  }
  if (same) return;

  const std::size_t step = bands_per_strip(partition);
  parts_.resize(round_up(partition.bands(), step) / step * count);
  context_.team.for_ranges(
      partition.bands(), step, [&](std::size_t from, std::size_t to, std::size_t worker) {
        lift(table, effect, from, to, strips_[worker], &parts_[from / step * count]);
      });
  table.taken.assign(count, 0);
  for (std::size_t first = 0; first < parts_.size(); first += count) {
    for (std::size_t k = 0; k < count; ++k) table.taken[k] += parts_[first + k];
  }
}

// Tells whether any chosen box meets the strip.
bool Lifter::paint(const Partition& partition, std::size_t from, std::size_t to,
                   Strip& strip) const {
  bool painted = false;
  for (const Partition::Overlap& overlap : partition.overlaps) {
    if (standings_[overlap.box] != Standing::kChosen) continue;
    const Tiles tiles = partition.tiles(overlap, from, to, strip.bands.data());
    if (tiles.band_count == 0) continue;
    if (!std::exchange(painted, true)) {
      strip.top.assign((to - from) * partition.rows * kLanes, 0);
      strip.second.assign(strip.top.size(), 0);
    }
    loops_.paint(strip.top.data(), strip.second.data(), tiles, effects_[overlap.box]);
  }
  return painted;
}

// A new box at `effect` takes from each box that it meets the gain of lifting their shared cells to
// the lower of their two effects. A chosen box would lift them from the second effect, not the top.
void Lifter::lift(const Table& table, double effect, std::size_t from, std::size_t to, Strip& strip,
                  double* taken) const {
  const Partition& partition = table.partition;
  if (strip.bands.size() < to - from) strip.bands.resize(to - from);
  const bool painted = paint(partition, from, to, strip);
  const double* masses = &table.masses[2 * from * partition.rows * kLanes];
  for (const Partition::Overlap& overlap : partition.overlaps) {
    const Standing standing = standings_[overlap.box];
    const std::vector<double>& before = standing == Standing::kChosen ? strip.second : strip.top;
    *taken++ = standing == Standing::kRetired
                   ? 0
                   : loops_.lift_gain(masses, painted ? before.data() : nullptr,
                                      partition.tiles(overlap, from, to, strip.bands.data()),
                                      std::min(effect, effects_[overlap.box]));
  }
}

}  // namespace boxclust
