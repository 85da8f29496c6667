// boxclust() for the fuzzy family: NclusterBox's climbs, then the search over whole summaries, then
// a test of each box.
#ifndef BOXCLUST_METHODS_FUZZY_BOXES_H
#define BOXCLUST_METHODS_FUZZY_BOXES_H

#include "methods/findings.h"
#include "model/shifted.h"

namespace boxclust {

// With `may_give_up`, gives nothing if the first climbs show that the data needs margins.
std::optional<Findings> find_fuzzy_boxes(const Shifted& shifted, const Wanted& wanted,
                                         bool may_give_up, const Context& context);

// Some of the boxes that were found, ranked and measured on `shifted`, each with its p-value.
Findings remeasure(const Findings& found, const std::vector<Box>& boxes, const Shifted& shifted,
                   const Context& context);

}  // namespace boxclust

#endif
