#include "model.h"

#include <numeric>

namespace boxclust {
namespace {

constexpr std::size_t kCacheBytes = std::size_t{32} << 20U;
constexpr std::size_t kCachedSlots = 16384;
constexpr std::size_t kRowsPerJob = 384;

}  // namespace

Model::Model(const Shifted& shifted, const std::vector<Box>& boxes, const Context& context)
    : context_(context),
      boxes_(boxes),
      index_(shifted.tensor, boxes, context.team),
      shifted_(shifted),
      tools_(context.team.size()),
      measures_(measure_boxes(shifted, index_, boxes, context.team)),
      states_(boxes.size(), State::kCandidate),
      rss_(1, shifted.null_rss(context.team)),
      holder_begin_(shifted.tensor.modes()),
      holders_(shifted.tensor.modes()),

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
std::vector<Index> Model::neighbours(Index box, std::vector<std::uint8_t>& listed) const {
  std::size_t rarest = 0;
  std::size_t least = std::numeric_limits<std::size_t>::max();
  for (std::size_t mode = 0; mode < holders_.size(); ++mode) {
    std::size_t count = 0;
    for (const Index e : boxes_[box][mode])
      count += holder_begin_[mode][e + 1] - holder_begin_[mode][e];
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
      if (listed[other] != 0 || other == box || states_[other] == State::kRetired) continue;
      listed[other] = 1;
      found.push_back(other);
    }
  }
  for (const Index other : found) listed[other] = 0;
  return found;
}

Model::Tools& Model::tools(std::size_t worker) {
  if (!tools_[worker]) {
    tools_[worker].emplace(Tools{Measurer(shifted_, index_),
                                 Partitioner(shifted_.tensor.dim, boxes_, context_.team),
                                 std::vector<std::uint8_t>(boxes_.size())});
  }
  return *tools_[worker];
}

template <class Use>
void Model::build_tables(Index box, std::size_t worker, Use use) {
  Tools& own = tools(worker);
  own.partitioner.cut(boxes_[box], neighbours(box, own.listed), [&](Partition&& partition) {
    std::vector<double> masses;
    if (!partition.overlaps.empty()) masses = own.measurer.tile_masses(partition);
    use(Table{std::move(partition), std::move(masses)});
  });
}

std::size_t Model::Table::bytes() const {
  std::size_t total = sizeof(double) * masses.size();
  for (const auto& overlap : partition.overlaps)
    total += 2 * sizeof(overlap) + sizeof(Index) * (overlap.rows.size() + 2 * overlap.bands.size());
  return total;
}

void Model::store(Index box, Table table) {
  cached_bytes_ += table.bytes();
  cache_[box] = std::make_unique<Table>(std::move(table));
}

void Model::discard(Index box) {
  cached_bytes_ -= cache_[box]->bytes();
  cache_[box].reset();
}

bool Model::is_worth_preparing(Index box) const {
  if (cache_[box]) return false;
  const double cells = count_cells(boxes_[box], {});
  return cells > 256 && cells <= kMaxTiles;
}

void Model::prepare(const std::vector<Index>& boxes) {
  std::vector<Table> tables(boxes.size());
  context_.team.for_each(boxes.size(), [&](std::size_t k, std::size_t worker) {
    build_tables(boxes[k], worker, [&](Table&& table) { tables[k] = std::move(table); });
  });
  for (std::size_t k = 0; k < boxes.size(); ++k) store(boxes[k], std::move(tables[k]));
}

void Model::push(Index box) {
  changes_.emplace_back();
  const double level = levels_[box];
  if (cache_[box]) {
    update_gains(*cache_[box], level);
  } else if (level > 0) {
    build_tables(box, 0, [&](Table&& table) {
      update_gains(table, level);
      if (table.partition.box == boxes_[box]) store(box, std::move(table));
    });
  }
  if (cache_[box] && cache_[box]->partition.slots() > kCachedSlots) discard(box);
  // The boxes that are pushed again change as the selection goes on, so a full cache starts afresh.
  const bool full = cached_bytes_ > kCacheBytes;
  for (Index other = 0; full && other < cache_.size(); ++other) {
    if (cache_[other]) discard(other);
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
  if (partition.overlaps.empty()) return;
  const bool painted = paint(partition);
  // A job takes a few bands, which stay in the processor's cache while every overlap reads them.
  const std::size_t step = round_up(kRowsPerJob / partition.rows + 1, 4);
  const std::size_t count = partition.overlaps.size();
  taken_.assign((partition.bands() + step - 1) / step * count, 0);
  context_.team.for_ranges(
      partition.bands(), step, [&](std::size_t from, std::size_t to, std::size_t) {
        for (std::size_t k = 0; k < count; ++k) {
          const Partition::Overlap& overlap = partition.overlaps[k];
          if (states_[overlap.box] == State::kRetired) continue;
          const Band* first = overlap.bands.data();
          const Band* last = first + overlap.bands.size();
          if (from > 0)
            first = std::partition_point(first, last,
                                         [&](const Band& band) { return band.band < from; });
          if (to < partition.bands())
            last =
                std::partition_point(first, last, [&](const Band& band) { return band.band < to; });
          const Tiles tiles{overlap.rows.data(), overlap.rows.size(), first,
                            static_cast<std::size_t>(last - first), partition.rows};
          const double* before = !painted                                 ? nullptr
                                 : states_[overlap.box] == State::kChosen ? second_.data()
                                                                          : top_.data();
          taken_[from / step * count + k] = context_.kernels.lift_gain(
              table.masses.data(), before, tiles, std::min(level, levels_[overlap.box]));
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
