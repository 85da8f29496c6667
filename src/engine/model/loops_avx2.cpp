#include <cmath>

#include "model/loops.h"

#ifdef BOXCLUST_HAS_AVX

BOXCLUST_BEGIN_TARGET(BOXCLUST_AVX2)
#include "model/loops_body.h"

const boxclust::Loops& boxclust::avx2_loops() { return LoopsOfWidth<32>::loops(); }
BOXCLUST_END_TARGET

#endif
