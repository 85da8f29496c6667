// The sets of vector instructions that the inner loops are compiled for. The processor's widest is
// chosen when a call starts, and no result depends on the choice.
#ifndef BOXCLUST_CORE_INSTRUCTIONS_H
#define BOXCLUST_CORE_INSTRUCTIONS_H

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

// MinGW spills wide registers to a stack that is not aligned for them (GCC bug 54412).
#if defined(__x86_64__) && !defined(_WIN32)
#define BOXCLUST_HAS_AVX
#endif

#define BOXCLUST_AVX2 "avx2"
#define BOXCLUST_AVX512 "avx512f,avx512bw,avx512dq,avx512vl,avx512vpopcntdq"

// The functions between these two may use the named instructions.
#define BOXCLUST_PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define BOXCLUST_BEGIN_TARGET(names) \
  BOXCLUST_PRAGMA(clang attribute push(__attribute__((target(names))), apply_to = function))
#define BOXCLUST_END_TARGET BOXCLUST_PRAGMA(clang attribute pop)
#else
#define BOXCLUST_BEGIN_TARGET(names) BOXCLUST_PRAGMA(GCC target(names))
#define BOXCLUST_END_TARGET
#endif

namespace boxclust {

// The portable set has vectors of 16 bytes: SSE2 on any x86-64 processor, and NEON on Arm.
enum class Instructions : std::uint8_t { kPortable, kAvx2, kAvx512 };

inline Instructions widest_instructions() {
#ifdef BOXCLUST_HAS_AVX
  // The first processors with AVX-512 slow down when they use it. They lack its bit count too.
  if (__builtin_cpu_supports("avx512vpopcntdq") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
    return Instructions::kAvx512;
  if (__builtin_cpu_supports("avx2")) return Instructions::kAvx2;
#endif
  return Instructions::kPortable;
}

}  // namespace boxclust

#endif
