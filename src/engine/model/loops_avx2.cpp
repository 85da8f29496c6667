// Shared headers come before the instructions change, so that no other file gets AVX2 from them.
#include <cmath>
#include <cstring>

#include "model/loops.h"

#ifdef BOXCLUST_HAS_AVX2

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2"))), apply_to = function)
#else
#pragma GCC target("avx2")
#endif

#include "model/loops_body.h"

const boxclust::Loops& boxclust::avx2_loops() {
  using Doubles = double __attribute__((vector_size(32)));
  using Floats = float __attribute__((vector_size(32)));
  return LoopsOfWidth<Doubles, Floats>::loops();
}

#ifdef __clang__
#pragma clang attribute pop
#endif

#endif
