// This finds one box by geometric folding (Algorithms 1, 2, 4 and 5 of GETF).
//
// It picks a pattern fiber, one that is likely to run through a box. A fold then removes that
// fiber's mode: each parallel fiber becomes a 1 if it has enough of the pattern's ones. Folding
// mode after mode yields the sides of the box.
#ifndef BOXCLUST_BOOLEAN_FOLDING_H
#define BOXCLUST_BOOLEAN_FOLDING_H

#include "boolean/bits.h"

namespace boxclust {

// Where the pattern fiber is sought.
enum class Aim : std::uint8_t {
  kSegment,      // 1/n of the way down the sums above the noise
  kHeaviest,     // at the greatest sums
  kIntersection  // the first is what the two heaviest fibers share
};

struct Folding {
  std::vector<std::size_t> order;
  Aim aim;
  double tolerance;
};

// `totals` are the residual's slice sums, by mode. Gives an empty list if the fibers run out.
Box fold_box(const Bits& bits, const Hidden& hidden, const std::vector<std::vector<double>>& totals,
             const Folding& folding);

}  // namespace boxclust

#endif
