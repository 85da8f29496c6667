#ifndef BOXCLUST_CORE_CONTEXT_H
#define BOXCLUST_CORE_CONTEXT_H

#include "kernels.h"
#include "team.h"

namespace boxclust {

// What one engine call has at its disposal.
struct Context {
  Team& team;
  const Kernels& kernels;
};

}  // namespace boxclust

#endif
