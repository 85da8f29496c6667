// A tensor's values as floats, kept once for each mode, for the families that are not least
// squares.
//
// Their loss depends on each cell's own baseline, so slices cannot be summed ahead of it. What
// matters is to reach the cells of a cross-section quickly: in a dense store each mode has a copy
// with its fibers in one piece, and in a sparse one each mode has its slices listed.
#ifndef BOXCLUST_DATA_CELL_STORE_H
#define BOXCLUST_DATA_CELL_STORE_H

#include <functional>

#include "core/buffer.h"
#include "data/tensor.h"

namespace boxclust {

// Vector loops may read this many floats past the end of what they are given.
constexpr std::size_t kFloatPadding = 16;

class CellStore {
 public:
  struct Copy {
    Buffer<float> values;  // NaN where unobserved
    // A second number for each cell, which the model adds to or multiplies into its baseline.
    Buffer<float> offsets;
    // Dense: the step between two elements of each mode.
    std::vector<std::size_t> strides;
    // Sparse: where each element's entries begin, and each entry's elements in the other modes.
    std::vector<std::size_t> begin;
    Buffer<Index> others;
  };
  using Convert = std::function<float(double value)>;
  using ChangeOffset = std::function<float(const Cell& cell, float offset)>;

  // Stores convert(value) for each cell, and both directions of an edge. With `every_cell`, no 0 is
  // left implied. `offsets` is null or has a number for each stored cell of `tensor`.
  CellStore(const Tensor& tensor, const double* offsets, bool every_cell, const Convert& convert,
            Team& team);

  // Gives every cell an offset, unless it has one.
  void add_offsets(float offset);
  void change_offsets(const ChangeOffset& change, Team& team);
  // visit(cell, position) for the positions [from, to) of the first copy.
  template <class Visit>
  void for_each_cell(std::size_t from, std::size_t to, Visit visit) const {
    Cell cell = locate(from);
    for (std::size_t position = from; position < to; ++position) {
      if (dense && position > from) next_tuple(cell, dim, kNoMode);
      while (!dense && position >= copies[0].begin[cell[0] + 1]) ++cell[0];
      for (std::size_t k = 1; !dense && k < dim.size(); ++k)
        cell[k] = copies[0].others[position * (dim.size() - 1) + k - 1];
      visit(cell, position);
    }
  }

  const std::vector<Index> dim;
  const Undirected undirected;
  const bool dense;
  // Whether the cells that are not listed are zeros, rather than unobserved.
  const bool implies_zeros;
  const std::size_t size;
  bool has_offsets;
  std::vector<Copy> copies;

 private:
  void fill_dense(const Tensor& tensor, const double* offsets, const Convert& convert, Team& team);
  void fill_slices(std::size_t mode, const Tensor& tensor, const double* offsets,
                   const Convert& convert, const Team& team);
  Cell locate(std::size_t position) const;
  void read_entry(std::size_t mode, std::size_t position, Cell& cell) const;
};

}  // namespace boxclust

#endif
