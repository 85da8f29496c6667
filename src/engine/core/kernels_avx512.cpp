#include "core/kernels.h"

#ifdef BOXCLUST_HAS_AVX

BOXCLUST_BEGIN_TARGET(BOXCLUST_AVX512)
#include "core/kernels_body.h"

const boxclust::Kernels& boxclust::avx512_kernels() {
  static const Kernels kernels = KernelsOfWidth<64>::kernels(Instructions::kAvx512);
  return kernels;
}
BOXCLUST_END_TARGET

#endif
