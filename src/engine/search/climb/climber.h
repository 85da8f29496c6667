// Hill climbing turns starts into candidate boxes (Algorithms 1, 3 and 4 of NclusterBox).
//
// A climb adds or removes one element at a time, whichever raises the box's power most, until no
// move does. The power is the fall in RSS that the box would bring on its own.
#ifndef BOXCLUST_SEARCH_CLIMB_CLIMBER_H
#define BOXCLUST_SEARCH_CLIMB_CLIMBER_H

#include "model/shifted_layout.h"
#include "search/climb/starts.h"

namespace boxclust {

// The distinct local maxima that the climbs end at, the most powerful first. With `grow`, no
// element of a start leaves, and a maximum that would gain by such a removal is dropped.
std::vector<Box> climb(const ShiftedLayout& layout, const Starts& starts, bool grow,
                       const Context& context);

}  // namespace boxclust

#endif
