// These are the compiler's vector types, with the few operations on them
// that are no operator. Code that uses only these is written once, and becomes SSE2, NEON, AVX2 or
// AVX-512 by the width and the target that it is compiled for.
//
// A file that widens its target includes every other header first, and this one between
// BOXCLUST_BEGIN_TARGET and BOXCLUST_END_TARGET. The unnamed namespace keeps the linker from
// handing its copies to a file with another target.
#ifndef BOXCLUST_CORE_VECTORS_H
#define BOXCLUST_CORE_VECTORS_H

#include "core/instructions.h"

namespace boxclust {
namespace {  // NOLINT(cert-dcl59-cpp,google-build-namespaces)

template <class Item, std::size_t Bytes>
struct VectorOf {
  // NOLINTNEXTLINE(modernize-use-using): older compilers drop the attribute from an alias.
  typedef Item Type __attribute__((vector_size(Bytes)));
};
template <class Item, std::size_t Bytes>
using Vector = typename VectorOf<Item, Bytes>::Type;

template <class To>
To load_vector(const void* from) {
  To values;
  std::memcpy(&values, from, sizeof(values));
  return values;
}

template <class From>
void store_vector(void* to, From values) {
  std::memcpy(to, &values, sizeof(values));
}

template <class Values>
Values greater(Values a, Values b) {
  return a > b ? a : b;
}

template <class Values>
Values lesser(Values a, Values b) {
  return a < b ? a : b;
}

// A lambda would not do: GCC leaves the file's target off one that captures nothing.
template <class Values>
Values plus(Values a, Values b) {
  return a + b;
}

template <class Values>
constexpr std::size_t kLanesOf = sizeof(Values) / sizeof(Values{}[0]);

// Lane k of the result is lane Pattern::from(k) of `a` followed by `b`, which hold integers.
template <class Pattern, class Values, std::size_t... Lanes>
Values shuffle(Values a, Values b, std::index_sequence<Lanes...> /*lanes*/) {
#ifdef __clang__
  return __builtin_shufflevector(a, b, Pattern::from(Lanes)...);
#else
  return __builtin_shuffle(a, b, Values{Pattern::from(Lanes)...});
#endif
}

template <class Pattern, class Values>
Values shuffle(Values a, Values b) {
  return shuffle<Pattern>(a, b, std::make_index_sequence<kLanesOf<Values>>());
}

template <std::size_t Lanes, std::size_t Half>
struct Alternating {
  static constexpr std::size_t from(std::size_t k) {
    return Half * Lanes / 2 + k / 2 + k % 2 * Lanes;
  }
};

// One half of the lanes of `a` and `b`, taken in turns.
template <std::size_t Half, class Values>
Values interleave(Values a, Values b) {
  return shuffle<Alternating<kLanesOf<Values>, Half>>(a, b);
}

constexpr bool kLittleEndian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;

// One half of the lanes, which are not negative, at twice their size.
template <class Wider, std::size_t Half, class Values>
Wider widen(Values values) {
  return reinterpret_cast<Wider>(kLittleEndian ? interleave<Half>(values, Values{})
                                               : interleave<Half>(Values{}, values));
}

template <std::size_t Step>
struct Swapping {
  static constexpr std::size_t from(std::size_t k) { return k ^ Step; }
};

// Combines all the lanes of a vector of integers.
template <class Values, std::size_t Step = kLanesOf<Values> / 2, class Combine>
auto reduce(Values values, Combine combine) {
  if constexpr (Step == 0) {
    return values[0];
  } else {
    return reduce<Values, Step / 2>(combine(values, shuffle<Swapping<Step>>(values, values)),
                                    combine);
  }
}

template <class Values, std::size_t... Lanes>
constexpr Values count_lanes(std::index_sequence<Lanes...> /*lanes*/) {
  return Values{Lanes...};
}

// 0, 1, 2 and so on.
template <class Values>
constexpr Values lane_numbers() {
  return count_lanes<Values>(std::make_index_sequence<kLanesOf<Values>>());
}

// A bit for each lane of 32 bits in which a comparison holds.
template <class Flags>
unsigned lane_bits(Flags flags) {
#ifdef __x86_64__
  if constexpr (sizeof(Flags) == 16) {
    using Floats = Vector<float, sizeof(Flags)>;
    return static_cast<unsigned>(__builtin_ia32_movmskps(reinterpret_cast<Floats>(flags)));
  }
  if constexpr (sizeof(Flags) == 32) {
    using Floats = Vector<float, sizeof(Flags)>;
    return static_cast<unsigned>(__builtin_ia32_movmskps256(reinterpret_cast<Floats>(flags)));
  }
#endif
  return static_cast<unsigned>(
      reduce(flags & ((Flags{} + 1) << lane_numbers<Flags>()), plus<Flags>));
}

}  // namespace
}  // namespace boxclust

#endif
