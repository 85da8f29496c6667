// This is the method behind getf(). It covers the ones of a Boolean tensor with boxes, one at a
// time, so that few cells are wrong. The union of the boxes is a Boolean CP decomposition.
#ifndef BOXCLUST_BOOLEAN_GETF_H
#define BOXCLUST_BOOLEAN_GETF_H

#include <optional>

#include "core/stop.h"
#include "data/margins.h"

namespace boxclust {

struct GetfSettings {
  std::size_t max_boxes;
  double tolerance;
  std::optional<double> cover;  // with none, the search stops at noise
  bool exhaustive;
  bool refine;
};

struct Decomposition {
  std::vector<Box> boxes;
  // The share of the observed cells that the boxes up to each get wrong.
  std::vector<double> errors;
  // The zeros that the boxes up to each cover, and the ones that they leave out. Both count an edge
  // twice.
  std::vector<double> false_ones;
  std::vector<double> false_zeros;
  Stop stop = Stop::kGiven;
};

// The tensor must be Boolean.
Decomposition decompose(const Tensor& tensor, const Margins& margins, const GetfSettings& settings,
                        Team& team);
Decomposition count_errors(const Tensor& tensor, const Margins& margins, std::vector<Box> boxes,
                           Team& team);

}  // namespace boxclust

#endif
