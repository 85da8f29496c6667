// Offsets list the positions in an array of the cells of some boxes. A list is built one side at a
// time, as outer() would build it.
#ifndef BOXCLUST_CORE_OFFSETS_H
#define BOXCLUST_CORE_OFFSETS_H

#include <cstring>

#include "core/box.h"

namespace boxclust {

class Offsets {
 public:
  const Index* data() const { return room_.data(); }
  std::size_t size() const { return size_; }
  void clear() { size_ = 0; }

  // Appends a product whose first offset is `base`.
  void begin_product(Index base) {
    first_ = size_;
    grow_to(size_ + 1);
    room_[first_] = base;
  }

  // Crosses the last product with a side, whose first element must be in the base already.
  void multiply(const Index* elements, std::size_t count, Index stride) {
    const std::size_t filled = size_ - first_;
    grow_to(first_ + filled * count);
    Index* offsets = &room_[first_];
    if (filled == 1) {
      const Index base = offsets[0] - elements[0] * stride;
      for (std::size_t i = 0; i < count; ++i) offsets[i] = base + elements[i] * stride;
      return;
    }
    // Sides are mostly short, so each copy runs on past its end, where the next then overwrites it.
    Run run;
    std::memcpy(&run, offsets, sizeof(run));
    for (std::size_t i = 1; i < count; ++i) {
      const Index shift = (elements[i] - elements[0]) * stride;
      const Run head = run + shift;
      std::memcpy(offsets + i * filled, &head, sizeof(head));
      for (std::size_t j = kRun; j < filled; j += kRun) {
        Run more;
        std::memcpy(&more, offsets + j, sizeof(more));
        more += shift;
        std::memcpy(offsets + i * filled + j, &more, sizeof(more));
      }
    }
  }

 private:
  // Offsets copied at once. Longer runs suit long sides, and waste work on short ones.
  static constexpr std::size_t kRun = 4;
  using Run = Index __attribute__((vector_size(kRun * sizeof(Index))));

  void grow_to(std::size_t size) {
    size_ = size;
    if (room_.size() < size + kRun) room_.resize(size + size / 2 + kRun);
  }

  std::vector<Index> room_;
  std::size_t first_ = 0;
  std::size_t size_ = 0;
};

}  // namespace boxclust

#endif
