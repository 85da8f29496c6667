// A Context carries the threads and the inner loops of one engine call. No result depends on
// either.
#ifndef BOXCLUST_CORE_CONTEXT_H
#define BOXCLUST_CORE_CONTEXT_H

#include "core/kernels.h"
#include "core/team.h"

namespace boxclust {

// What one engine call has at its disposal.
struct Context {
  Team& team;
  const Kernels& kernels;
};

}  // namespace boxclust

#endif
