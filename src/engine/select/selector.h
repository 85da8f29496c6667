// Algorithm 5 of NclusterBox: stepwise regression over candidate boxes.
#ifndef BOXCLUST_SELECT_SELECTOR_H
#define BOXCLUST_SELECT_SELECTOR_H

#include "model.h"

namespace boxclust {

enum class Criterion { kBic, kAic, kRss };
enum class Stop { kCriterion, kMaxBoxes, kCandidates, kPerfect, kNoise, kCover, kGiven };

// A summary in the user's terms: an edge is one cell.
struct Summary {
  std::vector<Box> boxes;
  std::vector<double> area;
  std::vector<double> density;
  std::vector<double> excess;
  std::vector<double> rss;  // before any box, then after each
  std::size_t candidates = 0;
  Stop stop = Stop::kGiven;
};

// Of two equally good candidates, the earlier wins.
Summary select_boxes(const Shifted& shifted, const std::vector<Box>& candidates,
                     std::size_t max_boxes, Criterion criterion, const Context& context);

// Each next box is the one that lowers the RSS most, for as long as one does.
Summary rank_boxes(const Shifted& shifted, const std::vector<Box>& boxes, const Context& context);

// All of `boxes`, in their order.
Summary fit_boxes(const Shifted& shifted, const std::vector<Box>& boxes, const Context& context);

}  // namespace boxclust

#endif
