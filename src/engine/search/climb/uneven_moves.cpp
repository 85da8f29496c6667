#include "search/climb/uneven_moves.h"

namespace boxclust {

// Blocks in a group. Larger groups skip more at once, but their bounds are looser.
constexpr Index kGroupSize = 32;

template <class Sums>
struct UnevenMoves::Reader {
  const ShiftedLayout& layout;
  const Outlook& outlook;
  Sums& values;
  Sums* mask;
  const SliceBaseline* baseline;

  Index size() const { return layout.dim[outlook.mode]; }
  double area(bool adds, double masked) const {
    return layout.observed(adds ? outlook.outside_cells : outlook.inside_cells, masked);
  }

  void offer(Index element, BestMove& best) const {
    const auto key = values.key(element);
    const bool adds = key >= 0;
    const double cells = area(adds, mask != nullptr ? static_cast<double>(mask->key(element)) : 0);
    const bool may_leave = Sums::role_of(key) == Role::kMember && outlook.may_shrink &&
                           outlook.copies * cells < outlook.area;
    double sum = static_cast<double>(Sums::sum_of(key)) - layout.shift * cells;
    if (cells <= 0 || (adds ? sum <= 0 && outlook.sum > 0 : !may_leave)) return;
    if (baseline != nullptr) sum -= layout.scale * baseline->of_element(element);
    best.offer({outlook.power_after(adds ? 1 : -1, sum, cells), outlook.mode, adds, element});
  }

  void summarize(Index first, Block& block) const {
    const auto [low, high] = values.block_extremes(first);
    block.keys = {low, high};
    if (mask != nullptr) block.most_masked = static_cast<double>(mask->block_extremes(first).high);
    block.stale = false;
  }

  // Whether an element in [first, last) may win. The power is convex in a slice's area, so its
  // bound lies at an end of the range.
  bool may_win(const Block& block, Index first, Index last, const BestMove& best) const {
    const auto side_may_win = [&](bool adds, std::int64_t key, double weight) {
      const auto sum = static_cast<double>(key & (Sums::kRoleStep - 1));
      const double expected = layout.scale * baseline->of_weight(weight);
      const auto wins = [&](double masked) {
        const double cells = area(adds, masked);
        const double power =
            outlook.power_after(adds ? 1 : -1, sum - layout.shift * cells - expected, cells);
        return best.would_take({power, outlook.mode, adds, adds ? first : last - 1}) ||
               (!adds && outlook.copies * cells >= outlook.area);
      };
      return wins(0) || (block.most_masked > 0 && wins(block.most_masked));
    };
    return (block.keys.high >= 0 && side_may_win(true, block.keys.high, block.weights.low)) ||
           (block.keys.low < 0 && outlook.may_shrink &&
            side_may_win(false, block.keys.low, block.weights.high));
  }
};

UnevenMoves::UnevenMoves(const ShiftedLayout& layout, std::size_t mode, const Loops& loops)
    : layout_(layout),
      screener_(layout, mode, loops),
      blocks_(layout.baseline ? round_up(layout.dim[mode], kBlockSize) / kBlockSize : 0),
      groups_(round_up(blocks_.size(), kGroupSize) / kGroupSize) {
  for (std::size_t block = 0; block < blocks_.size(); ++block) {
    const double* weights = layout.baseline->weights[mode].data();
    const auto [least, most] = std::minmax_element(
        weights + block * kBlockSize,
        weights + std::min<std::size_t>(layout.dim[mode], (block + 1) * kBlockSize));
    blocks_[block].weights = {*least, *most};
    Range<double>& group = groups_[block / kGroupSize].weights;
    group = {block % kGroupSize == 0 ? *least : std::min(group.low, *least),
             std::max(group.high, *most)};
  }
}

template <class Sums>
void UnevenMoves::offer_by_bounds(const Reader<Sums>& reader, BestMove& best) {
  for (Sums* tally : {&reader.values, reader.mask}) {
    if (tally == nullptr) continue;
    tally->changed().for_each(
        [&](Index block) { blocks_[block].stale = groups_[block / kGroupSize].stale = true; });
    tally->changed().clear();
  }
  const auto read = [&](Index block) {
    const Index first = block * kBlockSize;
    const Index last = std::min(reader.size(), first + kBlockSize);
    if (blocks_[block].stale) reader.summarize(first, blocks_[block]);
    if (!reader.may_win(blocks_[block], first, last, best)) return;
    for (Index element = first; element < last; ++element) reader.offer(element, best);
  };
  // A slice with nothing in it can only help a box that is not above the baseline.
  const BlockSet& used = reader.values.used();
  if (reader.outlook.sum > 0 && used.size_at_most() < groups_.size()) return used.for_each(read);
  for (Index first = 0; first < blocks_.size(); first += kGroupSize) {
    Block& group = groups_[first / kGroupSize];
    const Index last = std::min(static_cast<Index>(blocks_.size()), first + kGroupSize);
    for (Index block = first; group.stale && block < last; ++block) {
      Block& own = blocks_[block];
      if (own.stale) reader.summarize(block * kBlockSize, own);
      if (block == first) group = {true, own.keys, 0, group.weights};
      group.keys = {std::min(group.keys.low, own.keys.low),
                    std::max(group.keys.high, own.keys.high)};
      group.most_masked = std::max(group.most_masked, own.most_masked);
    }
    group.stale = false;
    if (!reader.may_win(group, first * kBlockSize, last * kBlockSize, best)) continue;
    for (Index block = first; block < last; ++block) read(block);
  }
}

void UnevenMoves::offer(const Outlook& outlook, SliceSums& values, SliceSums* mask,
                        const SliceBaseline* baseline, BestMove& best) {
  values.with(outlook.mode, [&](auto& sums) {
    using Sums = std::remove_reference_t<decltype(sums)>;
    Sums* counts = mask != nullptr ? &mask->as<Sums>(outlook.mode) : nullptr;
    const Reader<Sums> reader{layout_, outlook, sums, counts, baseline};
    if (baseline != nullptr) return offer_by_bounds(reader, best);
    if constexpr (std::is_same_v<Sums, Tally<std::int32_t>>) {
      const auto offer = [&](Index element) { reader.offer(element, best); };
      if (outlook.sum > 0) return screener_.screen(outlook, sums, *counts, best, offer);
    }
    for (Index element = 0; element < reader.size(); ++element) reader.offer(element, best);
  });
}

}  // namespace boxclust
