// Visited remembers, as hashes, the boxes that climbs have passed through. All threads share it.
//
// A box ends at the same maximum whoever climbs from it, so a climb that meets one can stop. The
// table may forget a box, which only repeats work.
#ifndef BOXCLUST_SEARCH_CLIMB_VISITED_H
#define BOXCLUST_SEARCH_CLIMB_VISITED_H

#include <atomic>

#include "core/box.h"
#include "core/hash.h"

namespace boxclust {

struct BoxHash {
  std::uint64_t slot = 0;
  std::uint64_t tag = 0;

  void toggle(std::size_t mode, Index element) {
    const std::uint64_t id = (std::uint64_t{element} * kMaxModes + mode) * 2;
    slot ^= mix(id);
    tag ^= mix(id + 1);
  }
  // After cheap moves, a climb looks up only one box in four, chosen by its hash so that all climbs
  // agree. Fewer look-ups would save time, but notice a repeated climb later.
  bool is_landmark() const { return slot >> 62U == 0; }
};

class Visited {
 public:
  explicit Visited(std::size_t starts) : tags_(size_for(starts)) {}

  void prefetch(const BoxHash& hash) const {
    __builtin_prefetch(&tags_[hash.slot & (tags_.size() - 1)], 1);
  }

  // Records the box, and tells whether it was there already.
  bool visit(const BoxHash& hash) {
    std::atomic<std::uint64_t>& tag = tags_[hash.slot & (tags_.size() - 1)];
    if (tag.load(std::memory_order_relaxed) == hash.tag) return true;
    tag.store(hash.tag, std::memory_order_relaxed);
    return false;
  }

 private:
  // A larger table forgets fewer boxes, but takes longer to clear and misses the cache more.
  static constexpr std::size_t kSlotsPerStart = 32;
  static constexpr std::size_t kLeastSlots = 1024;
  static constexpr std::size_t kMostSlots = std::size_t{1} << 21U;

  static std::size_t size_for(std::size_t starts) {
    std::size_t size = kLeastSlots;
    while (size < kSlotsPerStart * starts && size < kMostSlots) size *= 2;
    return size;
  }

  std::vector<std::atomic<std::uint64_t>> tags_;
};

}  // namespace boxclust

#endif
