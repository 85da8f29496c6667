// A Partition cuts a box into tiles, each wholly inside or outside every other box. The same boxes
// fit all cells of a tile, so a fit needs only a sum and a count for each tile.
//
// The elements of a mode that the same other boxes hold form a class, and a tile is a product of
// one class from each mode. Its slot is its position in memory. The number of tiles follows how the
// boxes overlap, not how large they are.
#ifndef BOXCLUST_GEOMETRY_PARTITION_H
#define BOXCLUST_GEOMETRY_PARTITION_H

#include <functional>

#include "core/marks.h"
#include "core/offsets.h"
#include "core/team.h"
#include "core/word.h"
#include "geometry/tiles.h"

namespace boxclust {

// Tiles form a table. Its columns are the classes of one mode, in bands of kLanes for the vector
// kernels, and its rows are the products of the classes of the other modes.
struct Partition {
  // The tiles that another box holds.
  struct Overlap {
    Index box;
    Index row_count;
    std::size_t first_row;   // in `held_rows`
    std::size_t first_word;  // in `held_columns`
  };

  std::size_t bands() const { return round_up(class_count[column_mode], kLanes) / kLanes; }
  std::size_t slots() const { return bands() * rows * kLanes; }
  std::size_t bytes() const;
  // A tile's slot is the sum of these over its classes.
  Index slot_part(std::size_t mode, Index of_class) const {
    constexpr auto kWidth = static_cast<Index>(kLanes);
    return mode == column_mode ? of_class / kWidth * rows * kWidth + of_class % kWidth
                               : of_class * row_stride[mode] * kWidth;
  }
  // The elements of each class of each mode.
  std::vector<std::vector<Elements>> members() const;

  // visit(the tile's class in each mode, its slot)
  template <class Visit>
  void for_each_tile(Visit visit) const {
    Cell classes{};
    do {
      Index slot = 0;
      for (std::size_t mode = 0; mode < box.size(); ++mode) slot += slot_part(mode, classes[mode]);
      visit(classes, slot);
    } while (next_tuple(classes, class_count, kNoMode));
  }

  // visit(one cell of the tile, its slot)
  template <class Visit>
  void for_each_tile_cell(Visit visit) const {
    const auto elements = members();
    Cell cell{};
    for_each_tile([&](const Cell& classes, Index slot) {
      for (std::size_t mode = 0; mode < box.size(); ++mode)
        cell[mode] = elements[mode][classes[mode]][0];
      visit(cell, slot);
    });
  }

  // The overlap's tiles in the bands [from, to), which are numbered from 0 and listed in `room`.
  Tiles tiles(const Overlap& overlap, std::size_t from, std::size_t to, Band* room) const {
    constexpr std::size_t kBands = kWordBits / kLanes;
    constexpr Word kLaneBits = (Word{1} << kLanes) - 1;
    std::size_t count = 0;
    for (std::size_t band = from; band < to;) {
      const std::size_t end = std::min(to, round_up(band + 1, kBands));
      Word bits = held_columns[overlap.first_word + band / kBands] >> band % kBands * kLanes;
      for (band = bits == 0 ? end : band; band < end; ++band, bits >>= kLanes) {
        room[count] = {static_cast<Index>(band - from), static_cast<Index>(bits & kLaneBits)};
        count += (bits & kLaneBits) != 0 ? 1 : 0;
      }
    }
    return {&held_rows[overlap.first_row], overlap.row_count, room, count, rows};
  }

  template <class Visit>
  void for_each_slot(const Overlap& overlap, Visit visit) const {
    const Index* held = &held_rows[overlap.first_row];
    for (Index column = 0; column < class_count[column_mode]; ++column) {
      if (!has_bit(&held_columns[overlap.first_word], column)) continue;
      const std::size_t first = slot_part(column_mode, column);
      for (Index r = 0; r < overlap.row_count; ++r) visit(first + held[r] * kLanes);
    }
  }

  Box box;
  std::vector<std::vector<Index>> class_of;  // by mode and position in the box
  std::vector<Index> class_count;
  std::size_t column_mode = 0;
  Index rows = 1;
  std::vector<Index> row_stride;
  std::vector<Overlap> overlaps;
  std::vector<Index> held_rows;
  std::vector<Word> held_columns;
};

// A box with more tiles is cut in parts. More takes memory, and fewer repeats work for each part.
constexpr double kMaxTiles = 1 << 20;

class Partitioner {
 public:
  // Elements of different groups never share a class. By mode and element.
  using Groups = std::vector<std::vector<Index>>;

  Partitioner(const std::vector<Index>& dim, const std::vector<Box>& boxes, const Team& team)
      : boxes_(boxes), team_(team), marks_(dim), modes_(dim.size()) {}

  // Hands `use` the partitions of disjoint parts that together make `box`: one, unless the tiles
  // are too many to hold at once. `others` are the positions in `boxes` of those to cut by.
  void cut(const Box& box, const std::vector<Index>& others,
           const std::function<void(Partition&&)>& use, const Groups* groups = nullptr);
  // For a box in which few cells count: a partition of one row, with a column for each of `count`
  // cells, which are given as their elements end to end. Its `box` is left empty.
  Partition list(const Index* cells, std::size_t count, const std::vector<Index>& others);

 private:
  void meet(const Box& box, const std::vector<Index>& others);
  void classify(Partition& partition, std::size_t mode, const Groups* groups);
  void list_overlaps(Partition& partition);

  const std::vector<Box>& boxes_;
  const Team& team_;
  BoxMarks marks_;
  std::size_t modes_;
  // The boxes that meet the one being cut, and for each of them and each mode the run of
  // `positions_` that they share with it.
  std::vector<Index> met_;
  std::vector<Index> positions_;
  std::vector<std::size_t> runs_;
  Offsets rows_;
};

// The number of cells in each tile, by slot, the diagonal of undirected modes aside.
std::vector<double> count_tile_cells(const Partition& partition, const Undirected& undirected);

}  // namespace boxclust

#endif
