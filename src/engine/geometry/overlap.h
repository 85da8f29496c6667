// These functions compare two lists of boxes by the cells that they share. They read no values, so
// they need only the dimensions of the tensor.
#ifndef BOXCLUST_GEOMETRY_OVERLAP_H
#define BOXCLUST_GEOMETRY_OVERLAP_H

#include "core/box.h"
#include "core/team.h"

namespace boxclust {

struct Space {
  std::vector<Index> dim;
  Undirected undirected;
};

// The Jaccard index of each box of `a` with each of `b`, the former varying fastest.
std::vector<double> jaccard(const Space& space, const std::vector<Box>& a,
                            const std::vector<Box>& b, Team& team);

// Equation 7 of NclusterBox. Two empty lists agree perfectly.
double quality(const Space& space, const std::vector<Box>& found, const std::vector<Box>& truth,
               Team& team);

}  // namespace boxclust

#endif
