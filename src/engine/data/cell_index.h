// A CellIndex finds the stored cells of a box without a pass over the whole tensor. It gives their
// values as the user gave them, not rounded as in a layout, so reported figures come from here.
#ifndef BOXCLUST_DATA_CELL_INDEX_H
#define BOXCLUST_DATA_CELL_INDEX_H

#include "core/marks.h"
#include "core/team.h"
#include "data/tensor.h"

namespace boxclust {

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
  // For a dense tensor whose cells are all observed.
  double total_of_dense(const Box& box) const;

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
