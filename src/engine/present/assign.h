// Which boxes of a summary the new elements of one mode would join.
#ifndef BOXCLUST_PRESENT_ASSIGN_H
#define BOXCLUST_PRESENT_ASSIGN_H

#include "geometry/cover.h"
#include "model/expectation.h"
#include "model/shifted.h"

namespace boxclust {

struct Newcomers {
  // The new elements in `mode`, by the summary's own elements in the other modes.
  const Tensor& tensor;
  std::size_t mode;
  // The summary's boxes, and the fall in loss that a new member must bring to each.
  const std::vector<Fitted>& boxes;
  std::vector<double> prices;
};

// Both give the new members of each box. `fitted` is the summary's own tensor and baseline.
std::vector<Elements> assign_fuzzy(const Newcomers& newcomers, const Shifted& fitted, Team& team);
// `exposure` is null or has a number for each stored cell. With `has_margin`, each new element gets
// a weight of its own.
std::vector<Elements> assign_likely(const Newcomers& newcomers, const double* exposure,
                                    const Expectation& fitted, bool has_margin,
                                    const Context& context);

}  // namespace boxclust

#endif
