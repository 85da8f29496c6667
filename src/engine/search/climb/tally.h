// A Tally holds the slice sums of one mode for the box being climbed, and finds their extremes.
//
// An outsider's key is its sum, and a member's is its sum less a large constant. The greatest key
// is then the best outsider and the least key the worst member, which are the only two moves that a
// mode need offer. In a long mode, tiers of extremes over blocks of keys spare a full scan.
#ifndef BOXCLUST_SEARCH_CLIMB_TALLY_H
#define BOXCLUST_SEARCH_CLIMB_TALLY_H

#include <type_traits>

#include "data/layer.h"

namespace boxclust {

// A set of blocks: a prefix, which dense updates extend, and a list of others.
class BlockSet {
 public:
  explicit BlockSet(std::size_t blocks) : listed_(blocks, 0) {}

  bool empty() const { return prefix_ == 0 && list_.empty(); }
  std::size_t size_at_most() const { return prefix_ + list_.size(); }
  void add_prefix(Index blocks) { prefix_ = std::max(prefix_, blocks); }
  void add(Index block) {
    if (block < prefix_ || listed_[block] != 0) return;
    listed_[block] = 1;
    list_.push_back(block);
  }
  Index prefix() const { return prefix_; }
  // Leaves out the first `skipped` blocks of the prefix.
  template <class Visit>
  void for_each(Visit visit, Index skipped = 0) const {
    for (Index block = skipped; block < prefix_; ++block) visit(block);
    for (const Index block : list_) {
      if (block >= prefix_) visit(block);
    }
  }
  // visit(first block, last block + 1), in order. A run may take in blocks that are not in the set.
  template <class Visit>
  void for_each_run(Visit visit) const {
    // With more blocks than this in the list, skipping the others saves little.
    constexpr std::size_t kFewBlocks = 8;
    if (list_.size() > kFewBlocks) return visit(0, static_cast<Index>(listed_.size()));
    std::array<Index, kFewBlocks> sorted{};
    const auto end =
        std::partial_sort_copy(list_.begin(), list_.end(), sorted.begin(), sorted.end());
    if (prefix_ > 0) visit(0, prefix_);
    for (auto block = sorted.begin(); block != end; ++block) {
      if (*block >= prefix_) visit(*block, *block + 1);
    }
  }
  void clear() {
    for (const Index block : list_) listed_[block] = 0;
    list_.clear();
    prefix_ = 0;
  }

 private:
  Index prefix_ = 0;
  std::vector<Index> list_;
  std::vector<std::uint8_t> listed_;
};

struct Addend {
  Index element;
  Index amount;
};

// A pinned member may not leave.
enum class Role : std::uint8_t { kOutsider = 0, kPinned = 1, kMember = 2 };

template <class Sum>
class Tally {
 public:
  // Sums stay below this, so keys of different roles never mix.
  static constexpr Sum kRoleStep = Sum{1} << (8 * sizeof(Sum) - 2);

  Tally(Index size, const Kernels& kernels)
      : kernels_(&kernels),
        size_(size),
        keys_(round_up(size, kBlockSize) + kPadding),
        used_(blocks(size)) {
    changed_.emplace_back(blocks(size));
    for (std::size_t length = size; length > (tiers_.empty() ? kFlatSize : 2 * kBlockSize);) {
      length = blocks(length);
      const std::size_t padded = round_up(length, kBlockSize);
      tiers_.push_back({length, Buffer<Sum>(padded), Buffer<Sum>(padded)});
      changed_.emplace_back(blocks(length));
    }
  }

  static Sum sum_of(Sum key) { return key & (kRoleStep - 1); }
  static Role role_of(Sum key) {
    return key >= 0 ? Role::kOutsider : key >= -kRoleStep ? Role::kPinned : Role::kMember;
  }
  Sum key(Index element) const { return keys_[element]; }
  const Sum* keys() const { return keys_.data(); }
  const BlockSet& used() const { return used_; }
  // For a reader that never asks for extremes(), and clears what it has seen.
  BlockSet& changed() { return changed_[0]; }

  void add(Index element, std::int64_t amount) {
    keys_[element] += static_cast<Sum>(amount);
    touch(element);
  }
  void add(const Addend* first, const Addend* last, int sign) {
    // Many addends reach most blocks anyway.
    const bool many = static_cast<std::size_t>(last - first) > size_ / kBlockSize;
    Sum* keys = keys_.data();
    Index highest = 0;
    for (; many && first != last; ++first) {
      keys[first->element] += sign * static_cast<Sum>(first->amount);
      highest = std::max(highest, first->element);
    }
    if (many) touch_prefix(highest + 1);
    for (; first != last; ++first) add(first->element, std::int64_t{sign} * first->amount);
  }

  void set_role(Index element, Role role) {
    keys_[element] = sum_of(keys_[element]) + static_cast<Sum>(role) * -kRoleStep;
    touch(element);
  }

  void add_fibers(const Layer& layer, std::size_t mode, const Offsets& offsets, Index from,
                  Index to, int sign) {
    if constexpr (kNarrow) {
      layer.add_fibers(*kernels_, mode, offsets.data(), offsets.size(), from, to - from, sign,
                       &keys_[from]);
    } else {
      for (std::size_t first = 0; first < offsets.size(); first += kMaxFibers) {
        scratch_.resize(round_up(to - from, kPadding));
        layer.add_fibers(*kernels_, mode, offsets.data() + first,
                         std::min(kMaxFibers, offsets.size() - first), from, to - from, sign,
                         scratch_.data());
        for (Index e = from; e < to; ++e) keys_[e] += std::exchange(scratch_[e - from], 0);
      }
    }
    touch_prefix(to);
  }

  // Costs what was used, not the size of the mode.
  void clear() {
    used_.for_each([&](Index block) {
      std::fill_n(&keys_[std::size_t{block} * kBlockSize], kBlockSize, 0);
      changed_[0].add(block);
    });
    used_.clear();
  }

  Range<Sum> block_extremes(Index first) const {
    return range(&keys_[first], &keys_[first], kBlockSize);
  }

  Range<Sum> extremes() {
    if (changed_[0].empty()) return extremes_;
    for (std::size_t tier = 0; tier < tiers_.size(); ++tier) {
      Tier& above = tiers_[tier];
      const Index at_once = kNarrow && tier == 0 ? changed_[0].prefix() : 0;
      if constexpr (kNarrow) {
        if (at_once > 0)
          kernels_->block_ranges(keys_.data(), at_once, above.lows.data(), above.highs.data());
      }
      changed_[tier + 1].add_prefix(blocks(at_once));
      const auto refresh = [&](Index block) {
        const std::size_t first = std::size_t{block} * kBlockSize;
        const Range<Sum> found = range(lows(tier) + first, highs(tier) + first, kBlockSize);
        above.lows[block] = found.low;
        above.highs[block] = found.high;
        changed_[tier + 1].add(block / kBlockSize);
      };
      changed_[tier].for_each(refresh, at_once);
      changed_[tier].clear();
    }
    changed_.back().clear();
    return extremes_ = range(lows(tiers_.size()), highs(tiers_.size()), top_length());
  }

  // The first element with the greatest key, or the last with the least, as of extremes().
  Index locate(bool greatest) const {
    std::size_t at = 0;
    std::size_t length = top_length();
    for (std::size_t tier = tiers_.size() + 1; tier-- > 0; length = kBlockSize) {
      at *= kBlockSize;
      at += greatest ? find_first(highs(tier) + at, length, extremes_.high)
                     : find_last(lows(tier) + at, length, extremes_.low);
    }
    return static_cast<Index>(at);
  }

 private:
  static constexpr bool kNarrow = std::is_same_v<Sum, std::int32_t>;
  // Up to here, one pass over the keys is quicker than a tree of the extremes of their blocks.
  static constexpr std::size_t kFlatSize = kNarrow ? 1024 : 128;

  struct Tier {
    std::size_t length;
    Buffer<Sum> lows;
    Buffer<Sum> highs;
  };

  static Index blocks(std::size_t length) {
    return static_cast<Index>((length + kBlockSize - 1) / kBlockSize);
  }
  const Sum* lows(std::size_t tier) const {
    return tier == 0 ? keys_.data() : tiers_[tier - 1].lows.data();
  }
  const Sum* highs(std::size_t tier) const {
    return tier == 0 ? keys_.data() : tiers_[tier - 1].highs.data();
  }
  std::size_t top_length() const { return tiers_.empty() ? size_ : tiers_.back().length; }

  void touch(Index element) {
    used_.add(element / kBlockSize);
    changed_[0].add(element / kBlockSize);
  }

  void touch_prefix(Index length) {
    used_.add_prefix(blocks(length));
    changed_[0].add_prefix(blocks(length));
  }

  Range<Sum> range(const Sum* low, const Sum* high, std::size_t length) const {
    if constexpr (kNarrow) return kernels_->range(low, high, length);
    return scalar_range(low, high, length);
  }
  std::size_t find_first(const Sum* keys, std::size_t length, Sum key) const {
    if constexpr (kNarrow) return kernels_->find_first(keys, length, key);
    return scalar_find_first(keys, length, key);
  }
  std::size_t find_last(const Sum* keys, std::size_t length, Sum key) const {
    if constexpr (kNarrow) return kernels_->find_last(keys, length, key);
    return scalar_find_last(keys, length, key);
  }

  const Kernels* kernels_;
  Index size_;
  Buffer<Sum> keys_;
  BlockSet used_;
  std::vector<Tier> tiers_;
  std::vector<BlockSet> changed_;
  Range<Sum> extremes_{0, 0};
  std::vector<std::int32_t> scratch_;
};

}  // namespace boxclust

#endif
