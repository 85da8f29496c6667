// This finds the best move in a mode whose slices differ in their observed cells or their baseline.
//
// The extreme sums do not name the best moves there. With a baseline by cell, each block of
// elements gets a bound, and only the blocks that might win are read. Groups of blocks get bounds
// in the same way. Where only the observed cells differ, a Screener does the work.
#ifndef BOXCLUST_SEARCH_CLIMB_UNEVEN_MOVES_H
#define BOXCLUST_SEARCH_CLIMB_UNEVEN_MOVES_H

#include "search/climb/screener.h"
#include "search/climb/slice_sums.h"

namespace boxclust {

class UnevenMoves {
 public:
  UnevenMoves(const ShiftedLayout& layout, std::size_t mode, const Loops& loops);

  // `mask` and `baseline` are null where the layout has none.
  void offer(const Outlook& outlook, SliceSums& values, SliceSums* mask,
             const SliceBaseline* baseline, BestMove& best);

 private:
  // The extremes among the elements of a block, or of a group of blocks.
  struct Block {
    bool stale = true;
    Range<std::int64_t> keys{0, 0};
    double most_masked = 0;
    Range<double> weights{0, 0};
  };
  template <class Sums>
  struct Reader;

  template <class Sums>
  void offer_by_bounds(const Reader<Sums>& reader, BestMove& best);

  const ShiftedLayout& layout_;
  Screener screener_;
  std::vector<Block> blocks_;
  std::vector<Block> groups_;
};

}  // namespace boxclust

#endif
