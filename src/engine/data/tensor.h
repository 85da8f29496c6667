// A Tensor is the engine's read-only view of a box_tensor, whose memory R owns.
//
// A dense tensor stores every cell. A sparse one stores some, and the others are absent: they are
// either all 0 or all unobserved.
#ifndef BOXCLUST_DATA_TENSOR_H
#define BOXCLUST_DATA_TENSOR_H

#include <cmath>
#include <limits>
#include <utility>

#include "core/box.h"
#include "core/team.h"

namespace boxclust {

constexpr double kUnobserved = std::numeric_limits<double>::quiet_NaN();
// Boolean values take a byte each: 0, 1 or this.
constexpr std::uint8_t kUnobservedFlag = 2;

inline double to_value(double value) { return value; }
inline double to_value(std::uint8_t flag) { return flag < kUnobservedFlag ? flag : kUnobserved; }

[[noreturn]] inline void refuse_damaged_tensor() {
  throw Error("The tensor is damaged. Build it again from its data with `as_fuzzy_tensor()`.");
}

struct Tensor {
  std::vector<Index> dim;
  std::size_t stored = 0;
  // One of these two holds the stored values. NaN marks an unobserved cell.
  const double* values = nullptr;
  const std::uint8_t* flags = nullptr;
  // For a sparse tensor, each mode's coordinates, from 1. Cells come in array order, and an edge
  // comes once, with the lower vertex first. Empty for a dense tensor, which is never undirected.
  std::vector<const int*> index;
  // Whether a cell that is not stored is a 0, rather than unobserved.
  bool absent_is_zero = false;
  bool fuzzy = true;  // whether a value outside [0, 1] is damage
  Undirected undirected;

  std::size_t modes() const { return dim.size(); }
  bool dense() const { return index.empty(); }
  bool boolean() const { return flags != nullptr; }
  double value(std::size_t i) const { return boolean() ? to_value(flags[i]) : values[i]; }
  Index coordinate(std::size_t mode, std::size_t i) const {
    return static_cast<Index>(index[mode][i] - 1);
  }

  // Calls `use` with the pointer that holds the values, so that a hot loop need not ask each time.
  template <class Use>
  void with_values(Use use) const {
    if (boolean()) {
      use(flags);
    } else {
      use(values);
    }
  }

  // Counts both directions of an edge.
  double cells() const {
    double cells = 1;
    for (std::size_t mode = 0; mode < modes(); ++mode) {
      cells *= static_cast<double>(dim[mode]) - (mode == undirected.second ? 1 : 0);
    }
    return cells;
  }

  void locate(std::size_t i, Cell& cell) const {
    if (dense()) cell = tuple_at(i, dim);
    for (std::size_t mode = 0; mode < index.size(); ++mode) cell[mode] = coordinate(mode, i);
  }

  // visit(cell, value) for the stored cells in [from, to), and for their mirror images if
  // undirected.
  template <class Visit>
  void for_each_stored(std::size_t from, std::size_t to, Visit visit) const {
    Cell cell{};
    for (std::size_t i = from; i < to; ++i) {
      if (dense() && i > from) {
        next_tuple(cell, dim, kNoMode);
      } else {
        locate(i, cell);
      }
      visit(cell, value(i));
      if (!undirected) continue;
      std::swap(cell[undirected.first], cell[undirected.second]);
      visit(cell, value(i));
    }
  }
};

// The step between two elements of each mode in an array of these dimensions.
inline std::vector<std::size_t> strides_of(const std::vector<Index>& dim) {
  std::vector<std::size_t> strides(dim.size(), 1);
  for (std::size_t mode = 1; mode < dim.size(); ++mode) {
    strides[mode] = strides[mode - 1] * dim[mode - 1];
  }
  return strides;
}

// visit(a cell of it, its number) for each fiber along the first mode of an array, on all threads.
// `visit` may change the cell's first element.
template <class Visit>
void for_each_fiber(const std::vector<Index>& dim, Team& team, Visit visit) {
  const std::size_t length = dim[0];
  team.for_ranges(strides_of(dim).back() * dim.back() / length, kCellsPerJob / length + 1,
                  [&](std::size_t from, std::size_t to, std::size_t) {
                    Cell cell = tuple_at(from * length, dim);
                    for (std::size_t fiber = from; fiber < to; ++fiber, next_tuple(cell, dim, 0))
                      visit(cell, fiber);
                  });
}

}  // namespace boxclust

#endif
