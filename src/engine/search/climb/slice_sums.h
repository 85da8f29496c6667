// To judge a move, a climb needs the sum of each element's slice of the box. SliceSums keeps these
// sums for every mode, and updates them as the box changes (Algorithm 4 of NclusterBox).
#ifndef BOXCLUST_SEARCH_CLIMB_SLICE_SUMS_H
#define BOXCLUST_SEARCH_CLIMB_SLICE_SUMS_H

#include <variant>

#include "data/layout.h"
#include "search/climb/tally.h"

namespace boxclust {

// The box being climbed. Its members come in any order, and their marks are their positions.
struct LiveBox {
  explicit LiveBox(const std::vector<Index>& dim) : members(dim.size()), marks(dim) {}

  void assign(const Box& box) {
    marks.clear(members);
    members = box;
    marks.set(members, [](std::size_t, Index position) { return position; });
  }
  void add(std::size_t mode, Index element) {
    marks.set(mode, element, static_cast<Index>(members[mode].size()));
    members[mode].push_back(element);
  }
  void remove(std::size_t mode, Index element) {
    const Index position = marks.get(mode, element);
    members[mode][position] = members[mode].back();
    marks.set(mode, members[mode].back(), position);
    members[mode].pop_back();
    marks.unset(mode, element);
  }

  Box members;
  BoxMarks marks;
  // Sums are kept for the elements of the lead mode below `reach`, and for the stragglers: the few
  // members beyond it, which lie outside the dense core.
  Index reach = 0;
  Elements stragglers;
};

class SliceSums {
 public:
  SliceSums(const Layout& layout, const Layer& layer, const Kernels& kernels);

  template <class Use>
  auto with(std::size_t mode, Use use) {
    auto* narrow = std::get_if<0>(&tallies_[mode]);
    return narrow != nullptr ? use(*narrow) : use(*std::get_if<1>(&tallies_[mode]));
  }
  template <class Sums>
  Sums& as(std::size_t mode) {
    return std::get<Sums>(tallies_[mode]);
  }
  std::int64_t sum(std::size_t mode, Index element) {
    return with(mode,
                [&](auto& tally) -> std::int64_t { return tally.sum_of(tally.key(element)); });
  }

  void restart(const LiveBox& box);
  void forget(std::size_t mode, Index element) { add(mode, element, -sum(mode, element)); }
  // Zeroes the sums of the lead elements from `first` up to the reach that are not members.
  void forget_outsiders(const LiveBox& box, Index first);
  // Computes the sums of the elements [from, to) of a mode, which must be zero.
  void gather(const LiveBox& box, std::size_t mode, Index from, Index to);
  // Adds to the other modes' sums, or takes off them, the slice of one element.
  void spread(const LiveBox& box, std::size_t mode, Index element, int sign);

 private:
  void spread_entries(const LiveBox& box, std::size_t mode, const Index* first, const Index* last,
                      int sign);
  void add(std::size_t mode, Index element, std::int64_t amount) {
    with(mode, [&](auto& tally) { tally.add(element, amount); });
  }

  const Layout& layout_;
  const Layer& layer_;
  // The second undirected mode would repeat the sums of the first, and keeps none.
  std::vector<std::variant<Tally<std::int32_t>, Tally<std::int64_t>>> tallies_;
  Offsets offsets_;
  Elements scratch_;
  std::vector<Addend> addends_;
};

}  // namespace boxclust

#endif
