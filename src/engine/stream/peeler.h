// Peeling: repeatedly removing the slice with the least sum.
#ifndef BOXCLUST_STREAM_PEELER_H
#define BOXCLUST_STREAM_PEELER_H

#include <functional>

#include "ordering.h"

namespace boxclust {

class Peeler {
 public:
  void reserve_slices(std::size_t count) {
    if (count > numbers_.size()) numbers_.resize(count, 0);
  }

  // Peels again the part of the region [from, to) that is connected to `seeds`, which lie in it, and
  // merges it into the order. Ties go to the lower of `seniority`; a slice with no cell leaves. Gives
  // the greatest new sum. `poll` is called now and then, and may throw only to abandon everything.
  Weight repeel(const CellTable& cells, const std::vector<std::uint64_t>& seniority, Ordering& order, const Elements& seeds,
                Ordering::Position from, Ordering::Position to, const std::function<void()>& poll = nullptr);

 private:
  struct Node {
    Weight sum;
    std::uint64_t seniority;
    Index number;

    bool operator<(const Node& other) const { return sum < other.sum || (sum == other.sum && seniority < other.seniority); }
  };

  void gather(const CellTable& cells, const Ordering& order, Index slice, Ordering::Position from, Ordering::Position to);
  Node pop();
  void lower(Index number, Weight amount);
  void put(std::size_t place, const Node& node);

  // A slice's number is its position in `slices_` plus one, and 0 if it is not being peeled.
  std::vector<Index> numbers_;
  Elements slices_;
  // For each number, the end of its run of `links_`: those of its links that are inside the suffix
  // and reach another slice of the region.
  std::vector<std::size_t> ends_;
  std::vector<const Index*> links_;
  // A few slices are quicker to scan than to keep as a heap.
  bool heaped_ = false;
  std::vector<Node> queue_;
  std::vector<Index> places_;  // in the queue, by number; kNone once peeled
  std::vector<Ordering::Item> peeled_;
};

}  // namespace boxclust

#endif
