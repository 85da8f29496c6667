// Hill climbing (Algorithms 1, 3 and 4 of NclusterBox).
#ifndef BOXCLUST_SEARCH_CLIMB_CLIMBER_H
#define BOXCLUST_SEARCH_CLIMB_CLIMBER_H

#include "model/shifted_layout.h"
#include "search/climb/starts.h"

namespace boxclust {

// The distinct local maxima that the starts lead to, the most powerful first. With `grow`, no
// element of a start leaves, and a maximum that would gain by such a removal is dropped.
std::vector<Box> climb(const ShiftedLayout& layout, const Starts& starts, bool grow,
                       const Context& context);

}  // namespace boxclust

#endif
