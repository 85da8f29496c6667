// The dense core is the part of a layer (see layer.h) that is stored as an array. This gives its
// shape, and finds the fibers that cross a box. A box's cross-section along a mode is the product
// of its other sides.
#ifndef BOXCLUST_DATA_DENSE_CORE_H
#define BOXCLUST_DATA_DENSE_CORE_H

#include "core/offsets.h"
#include "core/sort.h"

namespace boxclust {

struct DenseCore {
  DenseCore() = default;
  DenseCore(const std::vector<Index>& tensor_dim, std::size_t lead_mode, Index lead_size);

  Index lead_size() const { return dim[lead]; }
  // Appends where the fibers along `target` through the cross-section of `box` begin. If `pinned`
  // is a mode, `element` stands in for its members. Members may come in any order.
  void list_fibers(const Box& box, std::size_t target, std::size_t pinned, Index element,
                   Offsets& offsets, Elements& scratch) const {
    const Index* stride = strides[target].data();
    Index base = pinned == kNoMode ? 0 : element * stride[pinned];
    struct Side {
      const Index* members;
      std::size_t size;
      Index stride;
    };
    std::array<Side, kMaxModes> sides;
    std::size_t count = 0;
    for (std::size_t mode = 0; mode < box.size(); ++mode) {
      if (mode == target || mode == pinned) continue;
      const Elements* members = &box[mode];
      if (mode == lead && partial) {
        scratch = *members;
        keep_if(scratch, [size = lead_size()](Index member) { return member < size; });
        if (scratch.empty()) return;
        members = &scratch;
      }
      base += members->front() * stride[mode];
      // A mode with one member only shifts the offsets.
      sides[count] = {members->data(), members->size(), stride[mode]};
      count += members->size() > 1 ? 1 : 0;
    }
    offsets.begin_product(base);
    for (std::size_t k = 0; k < count; ++k)
      offsets.multiply(sides[k].members, sides[k].size, sides[k].stride);
  }

  std::vector<Index> dim;
  std::size_t lead = 0;
  bool partial = false;
  std::size_t cells = 0;
  std::vector<std::vector<Index>> strides;  // by copy and mode
};

inline DenseCore::DenseCore(const std::vector<Index>& tensor_dim, std::size_t lead_mode,
                            Index lead_size)
    : dim(tensor_dim), lead(lead_mode), partial(lead_size < tensor_dim[lead_mode]) {
  dim[lead] = lead_size;
  for (std::size_t copy = 0; copy < dim.size(); ++copy) {
    strides.emplace_back(dim.size(), 1);
    cells = dim[copy];
    for (std::size_t mode = 0; mode < dim.size(); ++mode) {
      if (mode == copy) continue;
      strides[copy][mode] = static_cast<Index>(cells);
      cells *= dim[mode];
    }
  }
}

}  // namespace boxclust

#endif
