// The package's own method: NclusterBox, then a search over whole models, then a test of each box.
#ifndef BOXCLUST_METHODS_BOXCLUST_H
#define BOXCLUST_METHODS_BOXCLUST_H

#include "model/shifted.h"
#include "model/summary.h"

namespace boxclust {

struct TestedSummary {
  Summary summary;
  std::vector<double> p_values;
};

TestedSummary find_boxes(const Shifted& shifted, std::size_t max_boxes, double alpha, double effort,
                         const Context& context);

}  // namespace boxclust

#endif
