// A heatmap cannot show every cell of a large tensor, so this averages the cells within bins of
// elements.
#ifndef BOXCLUST_PRESENT_COARSEN_H
#define BOXCLUST_PRESENT_COARSEN_H

#include "data/margins.h"

namespace boxclust {

// The mean of the observed cells for each tuple of bins, in array order. `bins` has the bin of each
// element of each mode.
std::vector<double> coarsen(const Tensor& tensor, const std::vector<Elements>& bins, Team& team);

}  // namespace boxclust

#endif
