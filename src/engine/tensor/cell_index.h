// Finds the stored cells of a box, with their exact values.
#ifndef BOXCLUST_TENSOR_CELL_INDEX_H
#define BOXCLUST_TENSOR_CELL_INDEX_H

#include "../core/buffer.h"
#include "../core/team.h"
#include "tensor.h"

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

class CellIndex {
 public:
  // Serves `boxes` and any box within the elements that they use.
  CellIndex(const Tensor& tensor, const std::vector<Box>& boxes, Team& team);

  // visit(cell, slot, value) for each stored cell of `box`, whose elements, and no others, are
  // marked. The slot is the sum of the marks of the cell's elements.
  template <class Visit>
  void for_each_in(const Box& box, const BoxMarks& marks, Visit visit) const {
    if (tensor_.dense()) {
      tensor_.with_values([&](const auto* values) { walk(values, box, marks, visit); });
    } else {
      scan(box, marks, visit);
    }
  }

 private:
  template <class Value, class Visit>
  void walk(const Value* values, const Box& box, const BoxMarks& marks, Visit& visit) const {
    const std::vector<Index> sizes = sizes_of(box);
    Cell at{};
    Cell cell{};
    do {
      team_.check();
      const Value* fiber = values;
      Index slot = 0;
      for (std::size_t mode = 1; mode < box.size(); ++mode) {
        cell[mode] = box[mode][at[mode]];
        fiber += cell[mode] * strides_[mode];
        slot += marks.get(mode, cell[mode]);
      }
      for (const Index element : box[0]) {
        cell[0] = element;
        visit(cell, slot + marks.get(0, element), to_value(fiber[element]));
      }
    } while (next_tuple(at, sizes, 0));
  }

  template <class Visit>
  void scan(const Box& box, const BoxMarks& marks, Visit& visit) const {
    const std::size_t modes = box.size();
    const std::size_t pivot = lightest_mode(box);
    const Slices& slices = slices_[pivot];
    Cell cell{};
    for (const Index element : box[pivot]) {
      team_.check();
      for (std::size_t i = slices.begin[element]; i < slices.begin[element + 1]; ++i) {
        const Index* entry = &cells_[slices.entries[i] * modes];
        bool inside = true;
        for (std::size_t mode = 0; mode < modes; ++mode) inside &= marks.has(mode, entry[mode]);
        if (!inside) continue;
        Index slot = 0;
        for (std::size_t mode = 0; mode < modes; ++mode) {
          cell[mode] = entry[mode];
          slot += marks.get(mode, entry[mode]);
        }
        visit(cell, slot, values_[slices.entries[i]]);
      }
    }
  }

  std::size_t lightest_mode(const Box& box) const;

  struct Slices {
    std::vector<std::size_t> begin;
    std::vector<Index> entries;
  };
  const Tensor& tensor_;
  const Team& team_;
  std::vector<std::size_t> strides_;
  std::vector<Index> cells_;
  std::vector<double> values_;
  std::vector<Slices> slices_;
};

}  // namespace boxclust

#endif
