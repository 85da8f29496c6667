// A Crowd repairs the order of a two-mode stream whose few slices share many cells of whole weight.
//
// There the Peeler's queue takes in most of the order, as nearly every slice is a neighbour of one
// that moved. A Crowd keeps the cells as a matrix, and every slice's sum at regular checkpoints
// along the order. It peels from the checkpoint before a change, and stops as soon as it has
// removed the same slices as the old order had. It is only a cache: no result depends on when it
// was built.
#ifndef BOXCLUST_STREAM_CROWD_H
#define BOXCLUST_STREAM_CROWD_H

#include <array>

#include "stream/peeler.h"

namespace boxclust {

class Crowd {
 public:
  // A key holds a slice's sum above these bits, and in them its turn, so that the least key names
  // the slice to peel, and ties keep the old order.
  static constexpr unsigned kTurnBits = 11;
  static constexpr std::size_t kMostSlices = (std::size_t{1} << kTurnBits) - 3;
  // The mass must stay below this, so that keys stay below those of the peeled slices.
  static constexpr Weight kMassLimit = kUnitWeight << (30 - kTurnBits);

  Crowd(const CellTable& cells, const std::vector<std::uint64_t>& seniority, Ordering& order)
      : cells_(cells), seniority_(seniority), order_(order) {}

  void reserve_slices(std::size_t count) {
    if (count > columns_.size()) columns_.resize(count);
  }
  // Comes before each change to a cell.
  void prepare();
  // To be called when the cells or the order change by other means.
  void forget() { lineup_.clear(); }
  // Both follow the change to the cell. `peak` is the greatest old sum up to the cell's first
  // slice. increase() gives the greatest new sum.
  Weight increase(const Index* cell, Weight change);
  void decrease(const Index* cell, Weight change, Weight peak);

 private:
  using Key = std::int32_t;
  // Rows start on a cache line, so that no vector straddles two.
  template <class Item>
  struct LineAllocator {
    using value_type = Item;
    static constexpr std::align_val_t kLine{64};
    Item* allocate(std::size_t count) {
      return static_cast<Item*>(::operator new(count * sizeof(Item), kLine));
    }
    void deallocate(Item* items, std::size_t /*count*/) { ::operator delete(items, kLine); }
    bool operator==(const LineAllocator& /*other*/) const { return true; }
    bool operator!=(const LineAllocator& /*other*/) const { return false; }
  };
  using Columns = std::vector<Key, LineAllocator<Key>>;
  // A depth counts from the end of the order, so it holds while slices come and go at the front.
  struct Member {
    Index slice;
    Index column;
    Key sum;
  };

  std::size_t width() const { return widths_[0] + widths_[1]; }
  std::size_t mode_of(Index column) const { return column < widths_[0] ? 0 : 1; }
  std::size_t first_column(std::size_t mode) const { return mode * widths_[0]; }
  std::size_t depth_of(Index column) const;
  Key* cells_of(Index column);
  Key& cell_at(Index column, Index other) {
    return cells_of(column)[other - first_column(mode_of(other))];
  }
  Key* checkpoint(std::size_t left);
  void seat(Index slice, Key sum);
  std::size_t add(const Index* cell, Key change);
  template <class Loops>
  Key remove(Index column);
  Weight repeel(std::size_t from, std::size_t through);
  void publish(std::size_t depth);

  const CellTable& cells_;
  const std::vector<std::uint64_t>& seniority_;
  Ordering& order_;
  std::array<std::size_t, 2> widths_{};  // the columns of each mode, the first mode's first
  std::array<Elements, 2> free_;
  Elements columns_;            // by slice
  std::vector<Member> lineup_;  // by depth
  std::vector<Key> turns_;      // by column
  Columns keys_;                // by column
  Columns matrix_;              // for each column, its cells with the other mode's
  Columns checkpoints_;
  std::vector<Member> peeled_;
  Elements moved_;
  std::vector<Ordering::Insertion> insertions_;
};

}  // namespace boxclust

#endif
