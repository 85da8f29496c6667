#include "model/loops_body.h"

namespace boxclust {

// Vectors of 16 bytes are SSE2 on any x86-64 processor, and NEON on Arm.
const Loops& loops_for([[maybe_unused]] const Context& context) {
#ifdef BOXCLUST_HAS_AVX2
  if (context.kernels.instructions == Instructions::kAvx2) return avx2_loops();
#endif
  using Doubles = double __attribute__((vector_size(16)));
  using Floats = float __attribute__((vector_size(16)));
  return LoopsOfWidth<Doubles, Floats>::loops();
}

}  // namespace boxclust
