// This is the method behind box_factorize(). It seeks the boxes whose union gets the fewest cells
// of a Boolean tensor wrong, by annealing from several starts, of which GETF's boxes are one.
#ifndef BOXCLUST_BOOLEAN_FACTORIZE_H
#define BOXCLUST_BOOLEAN_FACTORIZE_H

#include "boolean/getf.h"
#include "core/context.h"

namespace boxclust {

struct FactorizeSettings {
  std::size_t max_boxes;
  double zero_price;  // of covering a zero, where leaving out a one costs 1; may be infinite
  double effort;
};

// The tensor must be Boolean, and not undirected.
Decomposition factorize(const Tensor& tensor, const Margins& margins,
                        const FactorizeSettings& settings, const Context& context);

}  // namespace boxclust

#endif
