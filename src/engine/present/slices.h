// What each member's slice of a box holds, and what the baseline expects of it.
#ifndef BOXCLUST_PRESENT_SLICES_H
#define BOXCLUST_PRESENT_SLICES_H

#include "model/expectation.h"
#include "model/shifted.h"

namespace boxclust {

// Sums over the observed cells of one slice.
struct MemberSums {
  double cells = 0;
  double total = 0;
  double expected = 0;
};

// Both give the sums by box, then by mode, then by member.
std::vector<MemberSums> sum_fuzzy_slices(const Shifted& shifted, const std::vector<Box>& boxes,
                                         Team& team);
// In the model's units. `exposure` may be null. The caller has checked the cells of both tensors.
std::vector<MemberSums> sum_likely_slices(const Tensor& tensor, const Tensor* exposure,
                                          const Expectation& expectation,
                                          const std::vector<Box>& boxes, const Context& context);

}  // namespace boxclust

#endif
