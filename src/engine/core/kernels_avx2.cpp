#include "core/kernels.h"

#ifdef BOXCLUST_HAS_AVX

BOXCLUST_BEGIN_TARGET(BOXCLUST_AVX2)
#include "core/kernels_body.h"

const boxclust::Kernels& boxclust::avx2_kernels() {
  static const Kernels kernels = KernelsOfWidth<32>::kernels(Instructions::kAvx2);
  return kernels;
}
BOXCLUST_END_TARGET

#endif
