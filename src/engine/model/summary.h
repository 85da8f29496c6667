// An ordered list of boxes with their figures, in the user's terms: elements are numbered as in the
// tensor, and an undirected edge is one cell.
#ifndef BOXCLUST_MODEL_SUMMARY_H
#define BOXCLUST_MODEL_SUMMARY_H

#include "core/box.h"
#include "core/stop.h"

namespace boxclust {

struct Summary {
  std::vector<Box> boxes;
  std::vector<double> area;
  std::vector<double> density;
  std::vector<double> excess;
  std::vector<double> rss;  // before any box, then after each
  std::size_t candidates = 0;
  Stop stop = Stop::kGiven;
};

}  // namespace boxclust

#endif
