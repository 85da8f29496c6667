// An Ordering is the order in which peeling removes the slices, each with its sum at that moment. A
// suffix of the order is a box.
//
// It is kept in chunks of about the square root of its length, each with its greatest sum and its
// total, so that a search or a merge steps over most slices. No result depends on the chunks.
#ifndef BOXCLUST_STREAM_ORDERING_H
#define BOXCLUST_STREAM_ORDERING_H

#include <algorithm>

#include "stream/cells.h"

namespace boxclust {

class Ordering {
 public:
  // Positions compare as numbers, and hold until the order changes. A slice that is not in the
  // order is at 0, before all others.
  using Position = std::uint64_t;
  static constexpr Position kEnd = ~Position{0};

  struct Item {
    Weight sum;
    Index slice;
    bool kept;  // in the kept box
  };
  struct Insertion {
    Item item;
    Position before;
  };
  struct Suffix {
    Position from = kEnd;
    Weight mass = 0;
    std::size_t size = 0;

    double score() const { return size > 0 ? to_double(mass) / static_cast<double>(size) : 0; }
  };

  Ordering() : chunks_(1), ranks_(1, 0) {}

  void reserve_slices(std::size_t count) {
    if (count > places_.size()) places_.resize(count);
  }
  std::size_t size() const { return size_; }
  Position position(Index slice) const {
    return ranks_[places_[slice].chunk] | places_[slice].offset;
  }
  Position earliest(const Index* slices, std::size_t count) const {
    Position least = position(slices[0]);
    for (std::size_t i = 1; i < count; ++i) least = std::min(least, position(slices[i]));
    return least;
  }
  Position before(Position position) const {
    if (offset_of(position) > 0) return position - 1;
    return rank_of(position) == 0
               ? 0
               : at(rank_of(position) - 1, chunk(rank_of(position) - 1).items.size() - 1);
  }
  // The position `count` slices earlier, or 0.
  Position before(Position position, std::size_t count) const;
  // Adds the slices after a position, unless there are more than `most`.
  bool add_slices_after(Position after, std::size_t most, Elements& slices) const;
  // The slice must be in the order.
  const Item& item(Index slice) const {
    return chunks_[places_[slice].chunk].items[places_[slice].offset];
  }
  bool is_kept(Index slice) const { return places_[slice].chunk != 0 && item(slice).kept; }
  std::vector<Item> items() const;
  Elements kept_slices() const;

  // The first position in (after, last] whose sum is at least `least`, or kEnd.
  Position first_reaching(Position after, Weight least, Position last = kEnd) const;
  // The greatest sum in [from, last].
  Weight peak_between(Position from, Position last) const;

  void add_to_sum(Index slice, Weight change);
  // Takes out some slices and puts in others, which come in order.
  void move(const Elements& removed, const std::vector<Insertion>& insertions);

  // The longest of the densest suffixes, or none if that scores below `least`.
  Suffix densest_suffix(double least);
  void keep_from(Position from);

 private:
  // Scores within this share are tied. Less would let rounding pick the box, and more would hide
  // real differences.
  static constexpr double kTie = 1e-12;

  struct Place {
    Index chunk = 0;
    Index offset = 0;
  };
  struct Chunk {
    Weight peak = 0;
    Weight total = 0;
    std::vector<Item> items;
    Index kept = 0;
    Index at_peak = 0;
    Index first_change = kNone;  // during a move
    // No suffix of the chunk has more than `surplus` above `rate` a slice. Negative `rate`:
    // unknown.
    double rate = -1;
    double surplus = 0;
  };

  static Position at(std::size_t rank, std::size_t offset) {
    return Position{rank + 1} << 32U | offset;
  }
  // Position 0 is in the first chunk as well.
  static std::size_t rank_of(Position position) {
    return position == 0 ? 0 : (position >> 32U) - 1;
  }
  static std::size_t offset_of(Position position) { return position & 0xffffffffU; }
  const Chunk& chunk(std::size_t rank) const { return chunks_[order_[rank]]; }
  static bool may_score(const Chunk& own, const Suffix& tail, double least);
  template <class Visit>
  void scan_suffixes(std::size_t rank, Suffix suffix, double least, Visit visit);
  static void tally(Chunk& own, const Item& item, bool in);
  static void find_peak(Chunk& own);
  void append(Index id, const Item* first, const Item* last);
  Index new_chunk();
  void rebalance();

  std::vector<Chunk> chunks_;  // the first is never used
  std::vector<Position> ranks_;
  std::vector<Index> order_;
  std::vector<Index> free_;
  std::vector<Place> places_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 12;
  std::vector<Item> scratch_;
  Elements touched_;
  std::vector<Suffix> tails_;  // from the start of each chunk
};

}  // namespace boxclust

#endif
