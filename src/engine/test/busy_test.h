// Whether boxes that stand out from a flat baseline are more than busy elements.
//
// One block in a matrix of zeros is nothing but its margins, and users still expect it back. So
// the margins here may vary only as much as they do beside the boxes.
#ifndef BOXCLUST_TEST_BUSY_TEST_H
#define BOXCLUST_TEST_BUSY_TEST_H

#include "core/context.h"
#include "geometry/cover.h"
#include "model/shifted.h"
#include "model/summary.h"
#include "test/allowance.h"

namespace boxclust {

// For values within [0, 1]. The `cleared` boxes have passed in a thinned copy of the tensor, with
// less evidence, so those that grew from them need no second test.
std::vector<bool> are_more_than_busy(const Shifted& shifted, const Summary& summary,
                                     const std::vector<Fitted>& cleared, const Allowance& allowance,
                                     double alpha, const Context& context);

// Whether the first few of these boxes are far above the mean, and nothing but busy. Then no search
// on a flat baseline is worth its time.
bool are_plainly_busy(const Shifted& shifted, const std::vector<Box>& boxes,
                      const Allowance& allowance, double alpha, const Context& context);

}  // namespace boxclust

#endif
