// The order in which peeling removes the slices, each with its sum at that moment.
//
// It is kept in chunks of about the square root of its length, each with its greatest sum and its
// total, so that a search or a merge steps over most slices. No result depends on the chunks.
#ifndef BOXCLUST_STREAM_ORDERING_H
#define BOXCLUST_STREAM_ORDERING_H

#include "cells.h"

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
  Position position(Index slice) const { return ranks_[places_[slice].chunk] | places_[slice].offset; }
  // The slice must be in the order.
  const Item& item(Index slice) const { return chunks_[places_[slice].chunk].items[places_[slice].offset]; }
  bool is_kept(Index slice) const { return places_[slice].chunk != 0 && item(slice).kept; }
  std::vector<Item> items() const;
  Elements kept_slices() const;

  // The first position after `after` whose sum is at least `least`, or kEnd.
  Position first_reaching(Position after, Weight least) const;
  // The greatest sum up to and including this position.
  Weight peak_up_to(Position last) const;
  bool are_adjacent(Position a, Position b) const;

  void add_to_sum(Index slice, Weight change);
  // Takes out the `moved` slices, none of which is before `from`. Then, going on from there, puts
  // each of `items` in turn before the next slice whose sum is at least its own.
  void merge(Position from, const Elements& moved, const std::vector<Item>& items);

  // The longest of the densest suffixes, or none if that scores below `least`.
  Suffix densest_suffix(double least);
  void keep_from(Position from);

 private:
  struct Place {
    Index chunk = 0;
    Index offset = 0;
  };
  struct Chunk {
    Weight peak = 0;
    Weight total = 0;
    std::vector<Item> items;
    Index kept = 0;
    Index leaving = 0;
    // No suffix of the chunk has more than `surplus` above `rate` a slice. Negative `rate`: unknown.
    double rate = -1;
    double surplus = 0;
  };

  static Position at(std::size_t rank, std::size_t offset) { return Position{rank + 1} << 32U | offset; }
  // Position 0 is in the first chunk as well.
  static std::size_t rank_of(Position position) { return position == 0 ? 0 : (position >> 32U) - 1; }
  static std::size_t offset_of(Position position) { return position & 0xffffffffU; }
  const Chunk& chunk(std::size_t rank) const { return chunks_[order_[rank]]; }
  void summarize(Index id, std::size_t moved_from);
  Index new_chunk();
  void rebalance();

  std::vector<Chunk> chunks_;  // the first is never used
  std::vector<Position> ranks_;
  std::vector<Index> order_;
  std::vector<Index> free_;
  std::vector<Place> places_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 16;
  std::vector<Item> scratch_;
};

}  // namespace boxclust

#endif
