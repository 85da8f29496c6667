// This checks whether a tensor is symmetric in two modes, as the adjacency matrix of an undirected
// graph is.
#ifndef BOXCLUST_DATA_SYMMETRY_H
#define BOXCLUST_DATA_SYMMETRY_H

#include "core/team.h"
#include "data/tensor.h"

namespace boxclust {

// Whether swapping the two modes of `pair` changes no value. `mirror` maps each element of the
// first to the same one in the second.
bool is_symmetric(const Tensor& tensor, const Undirected& pair, const Elements& mirror, Team& team);

}  // namespace boxclust

#endif
