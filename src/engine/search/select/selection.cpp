#include "search/select/selection.h"

#include "core/sort.h"

namespace boxclust {
namespace {

// The memory for tables that may be needed again follows the stored cells. With less, more tables
// are made twice.
constexpr std::size_t kCacheBytesPerCell = 16;
constexpr std::size_t kLeastCacheBytes = std::size_t{32} << 20U;
constexpr std::size_t kMostCacheBytes = std::size_t{1} << 30U;

// A smaller box's table is quicker to make on the spot than to hand to a thread.
constexpr double kLeastCellsToPrepare = 256;

// With fewer boxes around it, a box has few tiles however many cells it has.
constexpr std::size_t kManyNeighbours = 10;

std::size_t cache_budget(const Tensor& tensor) {
  return std::clamp<std::size_t>(kCacheBytesPerCell * tensor.stored, kLeastCacheBytes,
                                 kMostCacheBytes);
}

}  // namespace

Selection::Selection(const Shifted& shifted, const std::vector<Box>& boxes, const Context& context)
    : context_(context),
      boxes_(boxes),
      index_(shifted.tensor, boxes, context.team),
      shifted_(shifted),
      tools_(context.team.size()),
      measures_(measure_boxes(shifted, index_, boxes, context.team)),
      standings_(boxes.size(), Standing::kCandidate),
      rss_(1, shifted.null_rss(context.team)),
      holder_begin_(shifted.tensor.modes()),
      holders_(shifted.tensor.modes()),
      cache_(boxes.size()),
      cache_budget_(cache_budget(shifted.tensor)),
      lifter_(effects_, standings_, context) {
  for (const BoxMeasure& measure : measures_) {
    effects_.push_back(measure.effect());
    gains_.push_back(measure.gain());
  }
  index_elements();
}

void Selection::index_elements() {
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
std::vector<Index> Selection::neighbours(Index box, std::vector<std::uint8_t>& listed) const {
  const std::size_t rarest = cheapest_mode(holders_.size(), [&](std::size_t mode) {
    return count_listed(boxes_[box][mode], holder_begin_[mode]);
  });
  std::vector<Index> found;
  const std::vector<std::size_t>& begin = holder_begin_[rarest];
  for (const Index element : boxes_[box][rarest]) {
    for (std::size_t i = begin[element]; i < begin[element + 1]; ++i) {
      const Index other = holders_[rarest][i];
      if (listed[other] != 0 || other == box || standings_[other] == Standing::kRetired) continue;
      listed[other] = 1;
      found.push_back(other);
    }
  }
  for (const Index other : found) listed[other] = 0;
  return found;
}

Selection::Tools& Selection::tools(std::size_t worker) {
  if (!tools_[worker]) {
    tools_[worker].emplace(Tools{Measurer(shifted_, index_),
                                 Partitioner(shifted_.tensor.dim, boxes_, context_.team),
                                 std::vector<std::uint8_t>(boxes_.size())});
  }
  return *tools_[worker];
}

void Selection::tabulate(Index box, std::size_t worker, bool only_whole, const UseTable& use) {
  Tools& own = tools(worker);
  const std::vector<Index> others = neighbours(box, own.listed);
  // Among many boxes, nearly every cell is a tile. If most are unobserved, the others are listed.
  const Tensor& tensor = shifted_.tensor;
  const double observed = measures_[box].area;
  if (!tensor.dense() && !tensor.absent_is_zero && others.size() >= kManyNeighbours &&
      observed > 0 && observed <= kMaxTiles && 2 * observed < count_cells(boxes_[box], {})) {
    auto [cells, masses] = own.measurer.cell_masses(boxes_[box]);
    Partition partition = own.partitioner.list(cells.data(), cells.size() / tensor.modes(), others);
    use({std::move(partition), std::move(masses), {}, {}}, true);
    return;
  }
  own.partitioner.cut(boxes_[box], others, [&](Partition&& partition) {
    const bool whole = partition.box == boxes_[box];
    if (only_whole && !whole) return;
    std::vector<double> masses;
    if (!partition.overlaps.empty()) masses = own.measurer.tile_masses(partition);
    use({std::move(partition), std::move(masses), {}, {}}, whole);
  });
}

void Selection::store(Index box, Table table) {
  cached_bytes_ += table.bytes();
  cache_[box] = std::make_unique<Table>(std::move(table));
}

void Selection::discard(Index box) {
  cached_bytes_ -= cache_[box]->bytes();
  cache_[box].reset();
}

bool Selection::is_worth_preparing(Index box) const {
  return !cache_[box] && count_cells(boxes_[box], {}) > kLeastCellsToPrepare;
}

void Selection::prepare(const std::vector<Index>& boxes) {
  std::vector<std::optional<Table>> tables(boxes.size());
  context_.team.for_each(boxes.size(), [&](std::size_t k, std::size_t worker) {
    tabulate(boxes[k], worker, true, [&](Table&& table, bool) { tables[k] = std::move(table); });
  });
  for (std::size_t k = 0; k < boxes.size(); ++k) {
    if (tables[k]) store(boxes[k], std::move(*tables[k]));
  }
}

void Selection::push(Index box) {
  changes_.emplace_back();
  const double effect = effects_[box];
  if (cache_[box]) {
    update_gains(*cache_[box], effect);
  } else if (effect > 0) {
    tabulate(box, 0, false, [&](Table&& table, bool whole) {
      update_gains(table, effect);
      if (whole) store(box, std::move(table));
    });
  }
  // Boxes come back in much the same order, so a full cache keeps what it has. Only the tables of
  // runners-up that never came can overfill it.
  if (cache_[box] && cached_bytes_ > cache_budget_) discard(box);
  const bool overfull = cached_bytes_ > cache_budget_ + cache_budget_ / 2;
  for (Index other = 0; overfull && other < cache_.size(); ++other) {
    if (cache_[other]) discard(other);
  }
  standings_[box] = Standing::kChosen;
  chosen_.push_back(box);
  const double left = rss() - gains_[box];
  rss_.push_back(left > negligible() ? left : 0);
}

std::vector<Selection::Change> Selection::pop() {
  std::vector<Change> changes = std::move(changes_.back());
  for (auto change = changes.rbegin(); change != changes.rend(); ++change) {
    gains_[change->box] = change->old_gain;
  }
  changes_.pop_back();
  standings_[chosen_.back()] = Standing::kCandidate;
  chosen_.pop_back();
  rss_.pop_back();
  return changes;
}

void Selection::retire(Index box) {
  standings_[box] = Standing::kRetired;
  if (cache_[box]) discard(box);
}

void Selection::update_gains(Table& table, double effect) {
  lifter_.update(table, effect);
  std::vector<Change>& changes = changes_.back();
  changes.reserve(changes.size() + table.taken.size());
  for (std::size_t k = 0; k < table.taken.size(); ++k) {
    const Index box = table.partition.overlaps[k].box;
    if (standings_[box] == Standing::kRetired) continue;
    changes.push_back({box, gains_[box]});
    gains_[box] -= table.taken[k];
  }
}

}  // namespace boxclust
