// AVX-512 brings fused multiply-add with it, which core/arithmetic.h could not foresee.
#ifndef __clang__
#pragma GCC optimize("fp-contract=off")
#endif

#include <cmath>

#include "model/loops.h"

#ifdef BOXCLUST_HAS_AVX

BOXCLUST_BEGIN_TARGET(BOXCLUST_AVX512)
#include "model/loops_body.h"

const boxclust::Loops& boxclust::avx512_loops() { return LoopsOfWidth<64>::loops(); }
BOXCLUST_END_TARGET

#endif
