// A CellTable holds the positive cells of a stream. It finds a cell from its elements, and lists
// the cells of each slice. An entry is a cell's number in the table.
#ifndef BOXCLUST_STREAM_CELLS_H
#define BOXCLUST_STREAM_CELLS_H

#include "core/box.h"
#include "stream/weight.h"

namespace boxclust {

constexpr Index kNone = ~Index{0};

// Slices of all modes share one numbering, and a cell is the slice numbers of its modes.
class CellTable {
 public:
  explicit CellTable(std::size_t modes) : modes_(modes), slots_(16, kNone) {}

  std::size_t modes() const { return modes_; }
  std::size_t size() const { return balances_.size() - free_.size(); }
  // Entries are below this. A free one has no value.
  Index end() const { return static_cast<Index>(balances_.size()); }

  Index find(const Index* cell) const { return slots_[slot_of(cell)]; }
  Index insert(const Index* cell);
  void erase(Index entry);
  // Erases every cell. `slices` are all that have one.
  void clear(const Elements& slices);

  const Index* cell(Index entry) const { return &cells_[entry * modes_]; }
  Balance& balance(Index entry) { return balances_[entry]; }
  const Balance& balance(Index entry) const { return balances_[entry]; }

  void reserve_slices(std::size_t count) {
    if (count > links_.size()) links_.resize(count);
  }
  // `modes` numbers for each entry of the slice: the entry, then its other slices.
  const std::vector<Index>& links(Index slice) const { return links_[slice]; }
  std::size_t degree(Index slice) const { return links_[slice].size() / modes_; }
  // Adds the links of `slice`, which is of this mode, to the cells that it shares with `other`.
  void add_shared_links(Index slice, std::size_t mode, Index other,
                        std::vector<const Index*>& shared) const;

 private:
  std::size_t home(const Index* cell) const;
  std::size_t slot_of(const Index* cell) const;

  std::size_t modes_;
  std::vector<Index> slots_;
  std::vector<Index> cells_;
  std::vector<Index> places_;  // of each entry among the links of each of its slices
  std::vector<Balance> balances_;
  std::vector<Index> free_;
  std::vector<std::vector<Index>> links_;
};

}  // namespace boxclust

#endif
