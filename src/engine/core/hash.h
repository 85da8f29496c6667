// This hash function serves every hash table of the engine. It gives the same numbers on every
// platform.
#ifndef BOXCLUST_CORE_HASH_H
#define BOXCLUST_CORE_HASH_H

#include <cstdint>

namespace boxclust {

// The finalizer of SplitMix64 (Steele, Lea and Flood, 2014): a bijection that spreads every bit.
constexpr std::uint64_t mix(std::uint64_t x) {
  x += 0x9e3779b97f4a7c15ULL;
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111ebULL;
  return x ^ (x >> 31U);
}

}  // namespace boxclust

#endif
