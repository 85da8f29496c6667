// BoxMarks tell in one step whether an element is a member of a box, and what number it was given.
#ifndef BOXCLUST_CORE_MARKS_H
#define BOXCLUST_CORE_MARKS_H

#include "core/box.h"
#include "core/buffer.h"

namespace boxclust {

// A number for each element of one box. Setting and clearing cost only the box's sides.
class BoxMarks {
 public:
  explicit BoxMarks(const std::vector<Index>& dim) {
    for (const Index size : dim) marks_.emplace_back(size);
  }

  bool has(std::size_t mode, Index element) const { return marks_[mode][element] != 0; }
  // Not 0 for the marked elements.
  const Index* of(std::size_t mode) const { return marks_[mode].data(); }
  Index get(std::size_t mode, Index element) const { return marks_[mode][element] - 1; }
  void set(std::size_t mode, Index element, Index mark) { marks_[mode][element] = mark + 1; }
  void unset(std::size_t mode, Index element) { marks_[mode][element] = 0; }
  // mark(mode, position) gives the number of box[mode][position].
  template <class Mark>
  void set(const Box& box, Mark mark) {
    for (std::size_t mode = 0; mode < box.size(); ++mode) {
      for (Index i = 0; i < box[mode].size(); ++i) set(mode, box[mode][i], mark(mode, i));
    }
  }
  void clear(const Box& box) {
    for (std::size_t mode = 0; mode < box.size(); ++mode) {
      for (const Index element : box[mode]) unset(mode, element);
    }
  }

 private:
  std::vector<Buffer<Index>> marks_;
};

}  // namespace boxclust

#endif
