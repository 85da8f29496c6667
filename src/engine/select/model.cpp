#include "model.h"

#include <numeric>

namespace boxclust {
namespace {

constexpr std::size_t kCacheBytes = std::size_t{16} << 20U;
constexpr std::size_t kCachedSlots = 4096;
constexpr std::size_t kRowsPerJob = 384;

}  // namespace

Model::Model(const Shifted& shifted, const std::vector<Box>& boxes, const Context& context)
    : context_(context),
      boxes_(boxes),
      index_(shifted.tensor, boxes, context.team),
      measurer_(shifted, index_),
      partitioner_(shifted.tensor.dim, boxes, context.team),
      measures_(measure_boxes(shifted, index_, boxes, context.team)),
      states_(boxes.size(), State::kCandidate),
      rss_(1, shifted.null_rss(context.team)),
      holder_begin_(shifted.tensor.modes()),
      holders_(shifted.tensor.modes()),
      listed_(boxes.size(), 0),
      cache_(boxes.size()) {
  for (const BoxMeasure& measure : measures_) {
    // A box that is not above the baseline lifts no cell.
    const bool above = measure.sum > kRounding * measure.total;
    levels_.push_back(above ? measure.excess() : 0);
    gains_.push_back(levels_.back() * measure.sum);
  }
  index_elements();
}

void Model::index_elements() {
  context_.team.for_each(holders_.size(), [&](std::size_t mode, std::size_t) {
    std::vector<std::size_t>& begin = holder_begin_[mode];
    Index last = 0;
    for (const Box& box : boxes_) last = std::max(last, box[mode].back());
    begin.assign(std::size_t{last} + 3, 0);
    for (const Box& box : boxes_) {
      for (const Index element : box[mode]) ++begin[element + 2];
    }
    std::partial_sum(begin.begin(), begin.end(), begin.begin());
    holders_[mode].resize(begin.back());
    for (Index box = 0; box < boxes_.size(); ++box) {
      for (const Index element : boxes_[box][mode]) holders_[mode][begin[element + 1]++] = box;
    }
  });
}

// The boxes that share an element with this one, in the mode where that is rarest.
std::vector<Index> Model::neighbours(Index box) {
  std::size_t rarest = 0;
  std::size_t least = std::numeric_limits<std::size_t>::max();
  for (std::size_t mode = 0; mode < holders_.size(); ++mode) {
    std::size_t count = 0;
    for (const Index e : boxes_[box][mode]) count += holder_begin_[mode][e + 1] - holder_begin_[mode][e];
    if (count < least) {
      least = count;
      rarest = mode;
    }
  }
  std::vector<Index> found;
  const std::vector<std::size_t>& begin = holder_begin_[rarest];
  for (const Index element : boxes_[box][rarest]) {
    for (std::size_t i = begin[element]; i < begin[element + 1]; ++i) {
      const Index other = holders_[rarest][i];
      if (listed_[other] != 0 || other == box || states_[other] == State::kRetired) continue;
      listed_[other] = 1;
      found.push_back(other);
    }
  }
  for (const Index other : found) listed_[other] = 0;
  return found;
}

void Model::push(Index box) {
  changes_.emplace_back();
  const double level = levels_[box];
  for (const Table& table : cache_[box]) update_gains(table, level);
  if (cache_[box].empty() && level > 0) {
    partitioner_.cut(boxes_[box], neighbours(box), [&](Partition&& partition) {
      if (partition.overlaps.empty()) return;
      std::vector<double> masses = measurer_.tile_masses(partition);
      Table table{std::move(partition), std::move(masses)};
      update_gains(table, level);
      if (table.partition.slots() > kCachedSlots || cached_bytes_ > kCacheBytes ||
          table.partition.box != boxes_[box]) {
        return;
      }
      cached_bytes_ += sizeof(double) * table.masses.size();
      for (const auto& overlap : table.partition.overlaps) {
        cached_bytes_ += 2 * sizeof(overlap) + sizeof(Index) * (overlap.rows.size() + 2 * overlap.bands.size());
      }
      cache_[box].push_back(std::move(table));
    });
  }
  states_[box] = State::kChosen;
  chosen_.push_back(box);
  const double left = rss() - gains_[box];
  rss_.push_back(left > negligible() ? left : 0);
}

void Model::pop() {
  const std::vector<Change>& changes = changes_.back();
  for (auto change = changes.rbegin(); change != changes.rend(); ++change) {
    gains_[change->box] = change->old_gain;
  }
  changes_.pop_back();
  states_[chosen_.back()] = State::kCandidate;
  chosen_.pop_back();
  rss_.pop_back();
}

// Tells whether any chosen box meets the partition.
bool Model::paint(const Partition& partition) {
  bool painted = false;
  for (const Partition::Overlap& overlap : partition.overlaps) {
    if (states_[overlap.box] != State::kChosen) continue;
    if (!std::exchange(painted, true)) {
      top_.assign(partition.slots(), 0);
      second_.assign(partition.slots(), 0);
    }
    const double level = levels_[overlap.box];
    partition.for_each_slot(overlap, [&](std::size_t slot) {
      second_[slot] = std::max(second_[slot], std::min(top_[slot], level));
      top_[slot] = std::max(top_[slot], level);
    });
  }
  return painted;
}

// A new box at `level` takes from each box that it meets the gain of lifting their shared cells to
// the lower of their two levels. A chosen box would lift them from the second level, not the top.
void Model::update_gains(const Table& table, double level) {
  const Partition& partition = table.partition;
  const bool painted = paint(partition);
  // A job takes a few bands, which stay in the processor's cache while every overlap reads them.
  const std::size_t step = round_up(kRowsPerJob / partition.rows + 1, 4);
  const std::size_t count = partition.overlaps.size();
  taken_.assign((partition.bands() + step - 1) / step * count, 0);
  context_.team.for_ranges(partition.bands(), step, [&](std::size_t from, std::size_t to, std::size_t) {
    for (std::size_t k = 0; k < count; ++k) {
      const Partition::Overlap& overlap = partition.overlaps[k];
      if (states_[overlap.box] == State::kRetired) continue;
      const Band* first = overlap.bands.data();
      const Band* last = first + overlap.bands.size();
      if (from > 0) first = std::partition_point(first, last, [&](const Band& band) { return band.band < from; });
      if (to < partition.bands()) last = std::partition_point(first, last, [&](const Band& band) { return band.band < to; });
      const Tiles tiles{overlap.rows.data(), overlap.rows.size(), first, static_cast<std::size_t>(last - first), partition.rows};
      const double* before = !painted ? nullptr : states_[overlap.box] == State::kChosen ? second_.data() : top_.data();
      taken_[from / step * count + k] = context_.kernels.lift_gain(table.masses.data(), before, tiles, std::min(level, levels_[overlap.box]));
    }
  });
  for (std::size_t k = 0; k < count; ++k) {
    const Index box = partition.overlaps[k].box;
    if (states_[box] == State::kRetired) continue;
    changes_.back().push_back({box, gains_[box]});
    for (std::size_t part = k; part < taken_.size(); part += count) gains_[box] -= taken_[part];
  }
}

}  // namespace boxclust
