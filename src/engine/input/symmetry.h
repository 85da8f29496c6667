#ifndef BOXCLUST_INPUT_SYMMETRY_H
#define BOXCLUST_INPUT_SYMMETRY_H

#include "../core/team.h"
#include "../tensor/tensor.h"

namespace boxclust {

// Whether swapping the two modes of `pair` changes no value. `mirror` maps each element of the
// first to the same one in the second.
bool is_symmetric(const Tensor& tensor, const Tie& pair, const Elements& mirror, Team& team);

}  // namespace boxclust

#endif
