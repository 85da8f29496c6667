// Hill climbing turns starts into candidate boxes (Algorithms 1, 3 and 4 of NclusterBox).
//
// A climb adds or removes one element at a time, whichever raises the box's power most, until no
// move does. The power is the fall in RSS that the box would bring on its own.
#ifndef BOXCLUST_SEARCH_CLIMB_CLIMBER_H
#define BOXCLUST_SEARCH_CLIMB_CLIMBER_H

#include "model/shifted_layout.h"
#include "search/climb/starts.h"

namespace boxclust {

// Its figures are in the layout's units.
struct Maximum {
  double power;
  double effect;
  Box box;
};

struct ClimbRules {
  // No element of a start leaves, and a maximum that would gain by such a removal is dropped.
  bool grow = false;
  // A climb ends once its box has so many members in all, as if that were a maximum.
  std::size_t most_members = ~std::size_t{0};
};

// The distinct local maxima that the climbs end at, the most powerful first.
std::vector<Maximum> climb(const ShiftedLayout& layout, const Starts& starts,
                           const ClimbRules& rules, const Context& context);

std::vector<Box> boxes_of(std::vector<Maximum> maxima);

}  // namespace boxclust

#endif
