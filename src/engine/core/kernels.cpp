#include "core/kernels_body.h"

namespace boxclust {

const Kernels& kernels_for([[maybe_unused]] Instructions instructions) {
#ifdef BOXCLUST_HAS_AVX
  if (instructions == Instructions::kAvx512) return avx512_kernels();
  if (instructions == Instructions::kAvx2) return avx2_kernels();
#endif
  static const Kernels kernels = KernelsOfWidth<16>::kernels(Instructions::kPortable);
  return kernels;
}

}  // namespace boxclust
