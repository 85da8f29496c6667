// The search for boxes that are too small to be found from single cells, or to win a place by gain.
#ifndef BOXCLUST_SEARCH_REFINE_SMALL_BOXES_H
#define BOXCLUST_SEARCH_REFINE_SMALL_BOXES_H

#include "search/refine/search.h"

namespace boxclust {

struct SmallBoxes {
  // The summary with the small boxes in it, if any was found.
  std::optional<std::vector<Fitted>> boxes;
  // Whether more effort might have found more.
  bool cut_short = false;
};

// Grows boxes from pairs of elements, beside the boxes that are `kept`, which have their gains.
// Those with evidence enough for `alpha` join the summary. If it is full, up to a quarter of its
// places go from its faintest boxes to small ones that are far beyond chance.
SmallBoxes add_small_boxes(const Model& model, const Search& large, std::vector<Fitted> kept,
                           std::size_t max_boxes, double alpha, double effort,
                           const Context& context);

}  // namespace boxclust

#endif
