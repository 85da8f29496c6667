#include "search/climb/uneven_moves.h"

namespace boxclust {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
// Blocks in a group. Larger groups skip more at once, but their bounds are looser.
constexpr Index kGroupSize = 32;

template <class Sums>
struct UnevenMoves::Reader {
  const ShiftedLayout& layout;
  const Outlook& outlook;
  const Sums& values;
  const Sums* mask;
  const SliceBaseline* baseline;

  double masked(Index element) const {
    return mask != nullptr ? static_cast<double>(mask->key(element)) : 0;
  }

  double break_even() const {
    return layout.shift + (outlook.area > 0 ? outlook.sum / outlook.area / 2 : 0);
  }

  // The worth of a masked cell at which a slice just breaks even, which makes a bound tight.
  double slope() const { return layout.mask_is_observed ? break_even() : -break_even(); }

  // A bound that misled was taken at a slope that has since drifted.
  void doubt(Block& block) const { block.stale |= mask != nullptr && block.slope != slope(); }

  static void include(Side& side, double edge, double count) {
    side = {std::max(side.edge, edge), std::min(side.least_masked, count),
            std::max(side.most_masked, count)};
  }

  void merge(const Block* first, const Block* last, Block& group) const {
    group.slope = slope();
    group.stale = false;
    group.sides.fill({-kInfinity, kInfinity, 0});
    for (const Block* block = first; block != last; ++block) {
      for (std::size_t k = 0; k < 2; ++k) {
        const Side& side = block->sides[k];
        if (side.edge == -kInfinity) continue;
        const double drift = k == 0 ? block->slope - group.slope : group.slope - block->slope;
        for (const double count : {side.least_masked, side.most_masked})
          include(group.sides[k], side.edge + drift * count, count);
      }
    }
  }

  void summarize(Index first, Index last, Block& block) const {
    block.slope = slope();
    block.stale = false;
    if (mask == nullptr) {
      const auto [low, high] = values.block_extremes(first);
      block.sides = {Side{high >= 0 ? static_cast<double>(high) : -kInfinity, 0, 0},
                     Side{low < 0 ? -static_cast<double>(Sums::sum_of(low)) : -kInfinity, 0, 0}};
      return;
    }
    Side outsiders{-kInfinity, kInfinity, 0};
    Side members = outsiders;
    for (Index element = first; element < last; ++element) {
      const auto key = values.key(element);
      const double count = masked(element);
      const double edge = static_cast<double>(Sums::sum_of(key)) - block.slope * count;
      if (key >= 0) {
        include(outsiders, edge, count);
      } else {
        include(members, -edge, count);
      }
    }
    block.sides = {outsiders, members};
  }

  // The power is convex in a slice's sum and area, so its bound lies at an end of the range.
  bool may_win(const Block& block, bool adds, const BestMove& best) const {
    const Side& side = block.sides[adds ? 0 : 1];
    if (side.edge == -kInfinity || !(adds || outlook.may_shrink)) return false;
    const double sign = adds ? 1 : -1;
    const double expected =
        baseline != nullptr
            ? layout.scale * baseline->of_weight(adds ? block.least_weight : block.most_weight)
            : 0;
    const auto reaches = [&](double count) {
      const double area =
          layout.observed(adds ? outlook.outside_cells : outlook.inside_cells, count);
      return may_reach(sign,
                       sign * side.edge + block.slope * count - layout.shift * area - expected,
                       area, best);
    };
    return reaches(side.least_masked) || reaches(side.most_masked);
  }

  bool may_reach(double sign, double slice_sum, double slice_area, const BestMove& best) const {
    const double sum = std::max(0.0, outlook.sum + sign * outlook.copies * slice_sum);
    const double area = outlook.area + sign * outlook.copies * slice_area;
    return power_may_reach(sum, area, best.floor());
  }

  void offer(Index first, Index last, bool adds, BestMove& best) const {
    const Role role = adds ? Role::kOutsider : Role::kMember;
    for (Index element = first; element < last; ++element) {
      const auto key = values.key(element);
      const double area =
          layout.observed(adds ? outlook.outside_cells : outlook.inside_cells, masked(element));
      double sum = static_cast<double>(Sums::sum_of(key)) - layout.shift * area;
      // The one test that nearly always fails comes first, for the branch predictor's sake.
      if (baseline == nullptr && !may_reach(adds ? 1 : -1, sum, area, best)) continue;
      if (Sums::role_of(key) != role || area <= 0 ||
          (!adds && outlook.copies * area >= outlook.area))
        continue;
      if (adds && sum <= 0 && outlook.sum > 0) continue;
      if (baseline != nullptr) sum -= layout.scale * baseline->of_element(element);
      best.offer({outlook.power_after(adds ? 1 : -1, sum, area), outlook.mode, adds, element});
    }
  }
};

UnevenMoves::UnevenMoves(const ShiftedLayout& layout, std::size_t mode)
    : layout_(layout),
      blocks_(round_up(layout.dim[mode], kBlockSize) / kBlockSize),
      groups_(round_up(blocks_.size(), kGroupSize) / kGroupSize) {
  for (std::size_t block = 0; layout.baseline && block < blocks_.size(); ++block) {
    const double* weights = layout.baseline->weights[mode].data();
    const auto [least, most] = std::minmax_element(
        weights + block * kBlockSize,
        weights + std::min<std::size_t>(layout.dim[mode], (block + 1) * kBlockSize));
    blocks_[block].least_weight = *least;
    blocks_[block].most_weight = *most;
    Block& group = groups_[block / kGroupSize];
    group.least_weight = block % kGroupSize == 0 ? *least : std::min(group.least_weight, *least);
    group.most_weight = std::max(group.most_weight, *most);
  }
}

void UnevenMoves::offer(const Outlook& outlook, SliceSums& values, SliceSums* mask,
                        const SliceBaseline* baseline, BestMove& best) {
  const std::size_t mode = outlook.mode;
  values.with(mode, [&](auto& sums) {
    using Sums = std::remove_reference_t<decltype(sums)>;
    Sums* counts = mask != nullptr ? &mask->as<Sums>(mode) : nullptr;
    for (Sums* tally : {&sums, counts}) {
      if (tally == nullptr) continue;
      tally->changed().for_each(
          [&](Index block) { blocks_[block].stale = groups_[block / kGroupSize].stale = true; });
      tally->changed().clear();
    }
    const Reader<Sums> reader{layout_, outlook, sums, counts, baseline};
    const auto end_of = [&](Index block) {
      return std::min(layout_.dim[mode], (block + 1) * kBlockSize);
    };
    const auto refresh = [&](Index block) {
      if (blocks_[block].stale) reader.summarize(block * kBlockSize, end_of(block), blocks_[block]);
    };
    const auto read = [&](Index block) {
      refresh(block);
      for (const bool adds : {true, false}) {
        if (!reader.may_win(blocks_[block], adds, best)) continue;
        const double before = best.floor();
        reader.offer(block * kBlockSize, end_of(block), adds, best);
        if (best.floor() == before) reader.doubt(blocks_[block]);
      }
    };
    // A slice with nothing in it can only help a box that is not above the baseline.
    if (outlook.sum > 0 && sums.used().size_at_most() < kGroupSize + 2 * groups_.size()) {
      sums.used().for_each(read);
      return;
    }
    for (Index first = 0; first < blocks_.size(); first += kGroupSize) {
      Block& group = groups_[first / kGroupSize];
      const Index last = std::min(static_cast<Index>(blocks_.size()), first + kGroupSize);
      for (Index block = first; group.stale && block < last; ++block) refresh(block);
      if (group.stale) reader.merge(&blocks_[first], blocks_.data() + last, group);
      if (!reader.may_win(group, true, best) && !reader.may_win(group, false, best)) continue;
      const double before = best.floor();
      for (Index block = first; block < last; ++block) read(block);
      if (best.floor() == before) reader.doubt(group);
    }
  });
}

}  // namespace boxclust
