// A Board is a Boolean tensor with boxes placed on it. It knows how many boxes cover each cell, so
// it can tell the best side for one box given all the others.
#ifndef BOXCLUST_BOOLEAN_BOARD_H
#define BOXCLUST_BOOLEAN_BOARD_H

#include <memory>

#include "boolean/ballot.h"
#include "core/context.h"
#include "data/margins.h"

namespace boxclust {

// At this price no count of ones pays for a zero. Unlike infinity, it can be multiplied by 0.
constexpr double kForbidden = 1e18;

// A box as bits, with its sides end to end.
using BitBox = std::vector<Word>;

// Where each side lies in a BitBox.
class Sides {
 public:
  explicit Sides(std::vector<Index> sizes) : dim(std::move(sizes)), starts_(1, 0) {
    for (const Index size : dim) starts_.push_back(starts_.back() + words_for(size));
  }

  std::size_t modes() const { return dim.size(); }
  std::size_t begin(std::size_t mode) const { return starts_[mode]; }
  std::size_t end(std::size_t mode) const { return starts_[mode + 1]; }
  BitBox blank() const { return BitBox(starts_.back(), Word{0}); }
  bool has(const BitBox& box, std::size_t mode, Index element) const {
    return has_bit(&box[begin(mode)], element);
  }
  void add(BitBox& box, std::size_t mode, Index element) const {
    set_bit(&box[begin(mode)], element);
  }
  void clear(BitBox& box, std::size_t mode) const {
    std::fill(box.data() + begin(mode), box.data() + end(mode), 0);
  }
  bool meet(const BitBox& a, const BitBox& b, std::size_t mode) const {
    for (std::size_t word = begin(mode); word < end(mode); ++word) {
      if ((a[word] & b[word]) != 0) return true;
    }
    return false;
  }
  void list(const BitBox& box, std::size_t mode, Elements& elements) const {
    elements.clear();
    for (std::size_t word = begin(mode), first = 0; word < end(mode); ++word, first += kWordBits) {
      for (Word bits = box[word]; bits != 0; bits &= bits - 1)
        elements.push_back(static_cast<Index>(first + first_bit(bits)));
    }
  }

  const std::vector<Index> dim;

 private:
  std::vector<std::size_t> starts_;
};

// Not for sharing between threads.
class Board {
 public:
  virtual ~Board() = default;

  // Another board on the same cells, with no box, and room for `most` over any cell.
  virtual std::unique_ptr<Board> blank(std::size_t most) const = 0;
  // Places the box if `sign` is 1, and lifts it if it is -1.
  virtual void paint(const BitBox& box, int sign) = 0;
  // Sets side `mode` of `gaining` to the elements whose slices of `box` are worth more than nothing
  // where no other box lies, and returns what they cover there. That side of `tied` gets elements
  // that are worth nothing, and may get bits past the mode's end. `placed` tells if `box` is.
  virtual Covered vote(const BitBox& box, std::size_t mode, bool placed, double price,
                       BitBox& gaining, BitBox& tied) = 0;
  // A one that no box covers, of which there must be some.
  virtual Cell pick_open_one(std::uint64_t random) = 0;

  Covered covered;
  // Steps taken so far, which stand in for time so that results can be repeated.
  std::size_t work = 0;
};

// Words of 64 cells, once for each mode. Its counts are exact.
std::unique_ptr<Board> pack_board(const Tensor& tensor, const Context& context);
double count_board_words(const std::vector<Index>& dim);
// Lists of cells. A zero is counted once for each box over it, so its cost is an upper bound.
std::unique_ptr<Board> list_board(const Tensor& tensor, const Team& team);

// visit(cell, value) for each stored cell, until the team is stopped.
template <class Visit>
void read_cells(const Tensor& tensor, const Team& team, Visit visit) {
  for (std::size_t from = 0; from < tensor.stored; from += kCellsPerJob) {
    team.check();
    tensor.for_each_stored(from, std::min(tensor.stored, from + kCellsPerJob), visit);
  }
}

}  // namespace boxclust

#endif
