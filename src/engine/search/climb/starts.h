// Starts are the boxes that climbs begin from. They are the user's own, or are made here from the
// cells, slices or fibers that are furthest above the baseline.
#ifndef BOXCLUST_SEARCH_CLIMB_STARTS_H
#define BOXCLUST_SEARCH_CLIMB_STARTS_H

#include "model/shifted.h"

namespace boxclust {

// Boxes, or single cells, which can be too many to hold as boxes.
class Starts {
 public:
  explicit Starts(std::vector<Box> boxes) : boxes_(std::move(boxes)) {}
  Starts(const Tensor& tensor, std::vector<Index> cells)
      : tensor_(&tensor), cells_(std::move(cells)) {}

  std::size_t size() const { return boxes_.size() + cells_.size(); }
  void get(std::size_t start, Box& box) const;

 private:
  std::vector<Box> boxes_;
  const Tensor* tensor_ = nullptr;
  std::vector<Index> cells_;
};

// The positions among the stored cells of the `count` that are furthest above the baseline, in
// order of position. Ties at the last place are drawn.
std::vector<Index> densest_cells(const Shifted& shifted, std::size_t count, Team& team);

// For each element of `mode`, itself with every element that shares a cell above the baseline with
// it (equation 3). The `count` with the most above the baseline, in falling order of that.
std::vector<Box> slice_starts(const Shifted& shifted, std::size_t mode, std::size_t count,
                              Team& team);

// For each fiber along `mode`, its cells above the baseline. The `count` most powerful, in order.
std::vector<Box> fiber_starts(const Shifted& shifted, std::size_t mode, std::size_t count,
                              Team& team);

}  // namespace boxclust

#endif
