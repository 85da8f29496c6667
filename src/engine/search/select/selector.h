// Algorithm 5 of NclusterBox: stepwise regression over candidate boxes.
#ifndef BOXCLUST_SEARCH_SELECT_SELECTOR_H
#define BOXCLUST_SEARCH_SELECT_SELECTOR_H

#include "model/shifted.h"
#include "model/summary.h"

namespace boxclust {

enum class Criterion { kBic, kAic, kRss };

// Of two equally good candidates, the earlier wins.
Summary select_boxes(const Shifted& shifted, const std::vector<Box>& candidates,
                     std::size_t max_boxes, Criterion criterion, const Context& context);

// Each next box is the one that lowers the RSS most, for as long as one does.
Summary rank_boxes(const Shifted& shifted, const std::vector<Box>& boxes, const Context& context);

// All of `boxes`, in their order.
Summary fit_boxes(const Shifted& shifted, const std::vector<Box>& boxes, const Context& context);

}  // namespace boxclust

#endif
