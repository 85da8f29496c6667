#include "model/loops_body.h"

namespace boxclust {

const Loops& loops_for([[maybe_unused]] Instructions instructions) {
#ifdef BOXCLUST_HAS_AVX
  if (instructions == Instructions::kAvx512) return avx512_loops();
  if (instructions == Instructions::kAvx2) return avx2_loops();
#endif
  return LoopsOfWidth<16>::loops();
}

}  // namespace boxclust
