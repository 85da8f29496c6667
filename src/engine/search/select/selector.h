// These functions turn candidate boxes into a summary. select_boxes() does so by stepwise
// regression (Algorithm 5 of NclusterBox), and the others rank or measure boxes that are given.
#ifndef BOXCLUST_SEARCH_SELECT_SELECTOR_H
#define BOXCLUST_SEARCH_SELECT_SELECTOR_H

#include "model/shifted.h"
#include "model/summary.h"

namespace boxclust {

enum class Criterion : std::uint8_t { kBic, kAic, kRss };

// Of two equally good candidates, the earlier wins.
Summary select_boxes(const Shifted& shifted, const std::vector<Box>& candidates,
                     std::size_t max_boxes, Criterion criterion, const Context& context);

// Each next box is the one that lowers the RSS most, for as long as one does.
Summary rank_boxes(const Shifted& shifted, const std::vector<Box>& boxes, const Context& context);

// All of `boxes`, in their order.
Summary fit_boxes(const Shifted& shifted, const std::vector<Box>& boxes, const Context& context);

}  // namespace boxclust

#endif
