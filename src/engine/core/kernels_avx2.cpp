#include "core/kernels.h"

#ifdef BOXCLUST_HAS_AVX2

#include <immintrin.h>

#include <algorithm>

#define BOXCLUST_AVX2 __attribute__((target("avx2,popcnt")))

namespace boxclust {
namespace {

BOXCLUST_AVX2 inline __m256i load(const void* from) {
  return _mm256_loadu_si256(static_cast<const __m256i*>(from));
}

BOXCLUST_AVX2 inline __m256i widen_words(const void* from) {
  return _mm256_cvtepu16_epi32(_mm_loadu_si128(static_cast<const __m128i*>(from)));
}

BOXCLUST_AVX2 inline void add_to(std::int32_t* sums, __m256i total, __m256i signs) {
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(sums),
                      _mm256_add_epi32(load(sums), _mm256_sign_epi32(total, signs)));
}

// `sign` in the first `left` lanes and 0 in the others, which hold what follows the fiber.
BOXCLUST_AVX2 inline __m256i tail_signs(std::ptrdiff_t left, __m256i signs) {
  const __m256i inside = _mm256_cmpgt_epi32(_mm256_set1_epi32(static_cast<int>(left)),
                                            _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
  return _mm256_and_si256(inside, signs);
}

// Each of these adds `Width` vectors of every fiber in one loop. `left` items of a fiber remain.
template <std::size_t Width>
BOXCLUST_AVX2 inline void add_vectors(const std::uint8_t* base, const Index* offsets,
                                      std::size_t count, std::ptrdiff_t left, __m256i signs,
                                      std::int32_t* sums) {
  __m256i totals[Width] = {};
  for (std::size_t f = 0; f < count; ++f) {
#pragma GCC unroll 4
    for (std::size_t k = 0; k < Width; ++k)
      totals[k] = _mm256_add_epi8(totals[k], load(base + offsets[f] + 32 * k));
  }
  const __m256i lanes = _mm256_setr_epi64x(0x0706050403020100, 0x0f0e0d0c0b0a0908,
                                           0x1716151413121110, 0x1f1e1d1c1b1a1918);
  const auto last = static_cast<char>(
      std::min<std::ptrdiff_t>(left - 32 * static_cast<std::ptrdiff_t>(Width - 1), 32));
  totals[Width - 1] =
      _mm256_and_si256(totals[Width - 1], _mm256_cmpgt_epi8(_mm256_set1_epi8(last), lanes));
#pragma GCC unroll 4
  for (std::size_t k = 0; k < Width; ++k) {
    const __m128i low = _mm256_castsi256_si128(totals[k]);
    const __m128i high = _mm256_extracti128_si256(totals[k], 1);
    add_to(sums + 32 * k, _mm256_cvtepu8_epi32(low), signs);
    add_to(sums + 32 * k + 8, _mm256_cvtepu8_epi32(_mm_srli_si128(low, 8)), signs);
    add_to(sums + 32 * k + 16, _mm256_cvtepu8_epi32(high), signs);
    add_to(sums + 32 * k + 24, _mm256_cvtepu8_epi32(_mm_srli_si128(high, 8)), signs);
  }
}

template <std::size_t Width>
BOXCLUST_AVX2 inline void add_vectors(const std::uint16_t* base, const Index* offsets,
                                      std::size_t count, std::ptrdiff_t left, __m256i signs,
                                      std::int32_t* sums) {
  // Pairs of words are added as 32-bit lanes; the odd words' own total then parts them.
  __m256i pairs[Width] = {};
  __m256i odd[Width] = {};
  for (std::size_t f = 0; f < count; ++f) {
#pragma GCC unroll 4
    for (std::size_t k = 0; k < Width; ++k) {
      const __m256i words = load(base + offsets[f] + 16 * k);
      pairs[k] = _mm256_add_epi32(pairs[k], words);
      odd[k] = _mm256_add_epi32(odd[k], _mm256_srli_epi32(words, 16));
    }
  }
#pragma GCC unroll 4
  for (std::size_t k = 0; k < Width; ++k, left -= 16) {
    const __m256i even = _mm256_sub_epi32(pairs[k], _mm256_slli_epi32(odd[k], 16));
    const __m256i low = _mm256_unpacklo_epi32(even, odd[k]);
    const __m256i high = _mm256_unpackhi_epi32(even, odd[k]);
    add_to(sums + 16 * k, _mm256_permute2x128_si256(low, high, 0x20),
           k + 1 < Width ? signs : tail_signs(left, signs));
    add_to(sums + 16 * k + 8, _mm256_permute2x128_si256(low, high, 0x31),
           k + 1 < Width ? signs : tail_signs(left - 8, signs));
  }
}

template <class Value>
BOXCLUST_AVX2 inline void add_fibers(const Value* base, const Index* offsets, std::size_t count,
                                     std::size_t length, __m256i signs, std::int32_t* sums) {
  constexpr auto kVector = static_cast<std::ptrdiff_t>(32 / sizeof(Value));
  auto left = static_cast<std::ptrdiff_t>(length);
  for (; left > 3 * kVector; left -= 4 * kVector) {
    add_vectors<4>(base, offsets, count, left, signs, sums);
    if (left <= 4 * kVector) return;
    base += 4 * kVector;
    sums += 4 * kVector;
  }
  if (left > 2 * kVector) {
    add_vectors<3>(base, offsets, count, left, signs, sums);
  } else if (left > kVector) {
    add_vectors<2>(base, offsets, count, left, signs, sums);
  } else if (left > 0) {
    add_vectors<1>(base, offsets, count, left, signs, sums);
  }
}

// Bytes hold 0 or 1, so 255 of them add up within a byte.
BOXCLUST_AVX2 void add_bytes(const std::uint8_t* base, const Index* offsets, std::size_t count,
                             std::size_t length, int sign, std::int32_t* sums) {
  for (std::size_t first = 0; first < count; first += 255) {
    add_fibers(base, offsets + first, std::min<std::size_t>(count - first, 255), length,
               _mm256_set1_epi32(sign), sums);
  }
}

BOXCLUST_AVX2 void add_words(const std::uint16_t* base, const Index* offsets, std::size_t count,
                             std::size_t length, int sign, std::int32_t* sums) {
  const __m256i signs = _mm256_set1_epi32(sign);
  std::size_t from = 0;
  for (; count == 1 && from + 16 <= length; from += 16) {
    add_to(sums + from, widen_words(base + offsets[0] + from), signs);
    add_to(sums + from + 8, widen_words(base + offsets[0] + from + 8), signs);
  }
  add_fibers(base + from, offsets, count, length - from, signs, sums + from);
}

BOXCLUST_AVX2 Range<std::int32_t> range(const std::int32_t* lows, const std::int32_t* highs,
                                        std::size_t length) {
  __m256i low = load(lows);
  __m256i high = load(highs);
  std::size_t i = 8;
  for (; lows == highs && i + 24 < length; i += 32) {
    const __m256i a = load(lows + i);
    const __m256i b = load(lows + i + 8);
    const __m256i c = load(lows + i + 16);
    const __m256i d = load(lows + i + 24);
    low = _mm256_min_epi32(low, _mm256_min_epi32(_mm256_min_epi32(a, b), _mm256_min_epi32(c, d)));
    high = _mm256_max_epi32(high, _mm256_max_epi32(_mm256_max_epi32(a, b), _mm256_max_epi32(c, d)));
  }
  for (; i < length; i += 8) {
    low = _mm256_min_epi32(low, load(lows + i));
    high = _mm256_max_epi32(high, load(highs + i));
  }
  // Flipping the bits of the lows reverses their order, so one reduction serves both.
  low = _mm256_xor_si256(low, _mm256_set1_epi32(-1));
  const __m256i mixed =
      _mm256_max_epi32(_mm256_unpacklo_epi32(low, high), _mm256_unpackhi_epi32(low, high));
  __m128i both = _mm_max_epi32(_mm256_castsi256_si128(mixed), _mm256_extracti128_si256(mixed, 1));
  both = _mm_max_epi32(both, _mm_srli_si128(both, 8));
  return {~_mm_cvtsi128_si32(both), _mm_extract_epi32(both, 1)};
}

BOXCLUST_AVX2 inline unsigned matches(const std::int32_t* keys, __m256i key) {
  return static_cast<unsigned>(
      _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(load(keys), key))));
}

BOXCLUST_AVX2 std::size_t find_first(const std::int32_t* keys, std::size_t /*length*/,
                                     std::int32_t key) {
  const __m256i sought = _mm256_set1_epi32(key);
  for (std::size_t i = 0;; i += 8) {
    const unsigned found = matches(keys + i, sought);
    if (found != 0) return i + static_cast<std::size_t>(__builtin_ctz(found));
  }
}

BOXCLUST_AVX2 std::size_t find_last(const std::int32_t* keys, std::size_t length,
                                    std::int32_t key) {
  const __m256i sought = _mm256_set1_epi32(key);
  for (std::size_t i = round_up(length, 8) - 8;; i -= 8) {
    const unsigned found = matches(keys + i, sought);
    if (found != 0) return i + 31 - static_cast<std::size_t>(__builtin_clz(found));
  }
}

}  // namespace

const Kernels* avx2_kernels() {
  static const Kernels kernels{add_bytes,  add_words, range,
                               find_first, find_last, Instructions::kAvx2};
  return __builtin_cpu_supports("avx2") ? &kernels : nullptr;
}

}  // namespace boxclust

#else

const boxclust::Kernels* boxclust::avx2_kernels() { return nullptr; }

#endif
