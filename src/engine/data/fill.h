// These functions write a tensor's cells into a layer of its layout. The caller supplies code(cell,
// value), which gives the integer to store.
#ifndef BOXCLUST_DATA_FILL_H
#define BOXCLUST_DATA_FILL_H

#include "data/layout.h"

namespace boxclust {

inline Index offset_in_first_copy(const Layout& layout, const Cell& cell) {
  Index offset = 0;
  for (std::size_t mode = 0; mode < layout.dim.size(); ++mode) {
    offset += layout.rank[mode][cell[mode]] * layout.core.strides[0][mode];
  }
  return offset;
}

// Writes the first copy fiber by fiber, in the array's order: write(cell, fiber number, out).
template <class Write>
void fill_fibers(const Layout& layout, Layer& layer, Team& team, Write write) {
  layer.with_first_copy([&](auto* copy) {
    for_each_fiber(layout.dim, team, [&](Cell& cell, std::size_t fiber) {
      cell[0] = layout.original[0][0];
      write(cell, fiber, copy + offset_in_first_copy(layout, cell));
    });
  });
}

// For a core that spans the whole tensor and whose absent cells need not be 0.
template <class Code>
void fill_every_cell(const Tensor& tensor, const Layout& layout, Layer& layer, Team& team,
                     Code code) {
  const Index* original = layout.original[0].data();
  const std::size_t length = layout.dim[0];
  const Undirected undirected = layout.undirected;
  const bool dense = tensor.dense();
  tensor.with_values([&](const auto* values) {
    fill_fibers(layout, layer, team, [=](Cell& cell, std::size_t fiber, auto* out) {
      using Stored = std::remove_pointer_t<decltype(out)>;
      // Local copies, which a store of a byte cannot be taken to change.
      const Code encode = code;
      const Index* elements = original;
      const std::size_t count = length;
      if (dense) {
        const auto* source = values + fiber * count;
        for (std::size_t rank = 0; rank < count; ++rank) {
          const Index element = cell[0] = elements[rank];
          out[rank] = static_cast<Stored>(encode(cell, to_value(source[element])));
        }
        return;
      }
      for (std::size_t rank = 0; rank < count; ++rank) {
        cell[0] = elements[rank];
        if (!undirected || cell[undirected.first] != cell[undirected.second])
          out[rank] = static_cast<Stored>(encode(cell, 0.0));
      }
    });
  });
  layer.with_first_copy([&](auto* copy) {
    using Stored = std::remove_pointer_t<decltype(copy)>;
    tensor.for_each_stored(
        0, tensor.dense() ? 0 : tensor.stored, [&](const Cell& cell, double value) {
          copy[offset_in_first_copy(layout, cell)] = static_cast<Stored>(code(cell, value));
        });
  });
  layer.transpose(team);
}

template <class Code>
void fill_stored_cells(const Tensor& tensor, const Layout& layout, Layer& layer, Team& team,
                       Code code) {
  // A cell is dearer to place than to read, so jobs are shorter than usual to keep threads even.
  constexpr std::size_t kStep = kCellsPerJob / 8;
  std::vector<std::vector<Index>> rest(round_up(tensor.stored, kStep) / kStep);
  team.for_ranges(tensor.stored, kStep, [&](std::size_t from, std::size_t to, std::size_t) {
    std::vector<Index> outside;
    with_mode_count(tensor.modes(), [&](auto modes) {
      Cell ranks{};
      tensor.for_each_stored(from, to, [&](const Cell& cell, double value) {
        const Index coded = code(cell, value);
        if (coded == 0) return;
        for (std::size_t mode = 0; mode < modes; ++mode)
          ranks[mode] = layout.rank[mode][cell[mode]];
        layer.set(ranks, modes, coded, outside);
      });
    });
    rest[from / kStep].assign(outside.begin(), outside.end());
  });
  layer.keep(std::move(rest));
}

}  // namespace boxclust

#endif
