// This finds the best move in a mode whose slices differ in their observed cells or their baseline.
//
// The extreme sums do not name the best moves there, so each block of elements gets a bound, and
// only the blocks that might win are read. Groups of blocks get bounds in the same way.
#ifndef BOXCLUST_SEARCH_CLIMB_UNEVEN_MOVES_H
#define BOXCLUST_SEARCH_CLIMB_UNEVEN_MOVES_H

#include "search/climb/move.h"
#include "search/climb/slice_sums.h"

namespace boxclust {

class UnevenMoves {
 public:
  UnevenMoves(const ShiftedLayout& layout, std::size_t mode);

  // `mask` and `baseline` are null where the layout has none.
  void offer(const Outlook& outlook, SliceSums& values, SliceSums* mask,
             const SliceBaseline* baseline, BestMove& best);

 private:
  // A bound on the outsiders, or on the members, of a block: each has sign * (sum - slope * masked)
  // <= edge, where `masked` counts its cells in the mask.
  struct Side {
    double edge;
    double least_masked;
    double most_masked;
  };
  struct Block {
    bool stale = true;
    double slope = 0;
    std::array<Side, 2> sides{};  // outsiders, members
    double least_weight = 0;
    double most_weight = 0;
  };
  template <class Sums>
  struct Reader;

  const ShiftedLayout& layout_;
  std::vector<Block> blocks_;
  std::vector<Block> groups_;
};

}  // namespace boxclust

#endif
