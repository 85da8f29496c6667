// Kernels are the innermost loops over integers: they add up fibers and find the extremes of the
// sums. Each is written once, in kernels_body.h, and compiled for each set of instructions.
#ifndef BOXCLUST_CORE_KERNELS_H
#define BOXCLUST_CORE_KERNELS_H

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "core/box.h"
#include "core/instructions.h"

namespace boxclust {

// Kernels may read this many items past a fiber's end, and sums come in multiples of it. It is the
// bytes in the widest register: a little spare memory saves every loop a slow ending.
constexpr std::size_t kPadding = 64;
// The keys in a block. Larger blocks make fewer tiers of extremes, but more to read after a change.
constexpr Index kBlockSize = 64;
// So many 16-bit values add up within an int32.
constexpr std::size_t kMaxFibers = 32768;

template <class Sum>
struct Range {
  Sum low;
  Sum high;
};

struct Kernels {
  // sums[i] += sign * base[offset + i], for i below `length` and each of `count` offsets.
  void (*add_bytes)(const std::uint8_t* base, const Index* offsets, std::size_t count,
                    std::size_t length, int sign, std::int32_t* sums);
  void (*add_words)(const std::uint16_t* base, const Index* offsets, std::size_t count,
                    std::size_t length, int sign, std::int32_t* sums);
  // The rest may read up to the next multiple of 16. A key that is sought must be there.
  Range<std::int32_t> (*range)(const std::int32_t* lows, const std::int32_t* highs,
                               std::size_t length);
  // The extremes of each of so many whole blocks.
  void (*block_ranges)(const std::int32_t* keys, std::size_t blocks, std::int32_t* lows,
                       std::int32_t* highs);
  std::size_t (*find_first)(const std::int32_t* keys, std::size_t length, std::int32_t key);
  std::size_t (*find_last)(const std::int32_t* keys, std::size_t length, std::int32_t key);
  Instructions instructions;
};

// Three of the kernels for sums that are too wide for them.
template <class Sum>
Range<Sum> scalar_range(const Sum* lows, const Sum* highs, std::size_t length) {
  Range<Sum> even{lows[0], highs[0]};
  Range<Sum> odd = even;
  for (std::size_t i = 0; i < round_up(length, 8); i += 2) {
    even = {std::min(even.low, lows[i]), std::max(even.high, highs[i])};
    odd = {std::min(odd.low, lows[i + 1]), std::max(odd.high, highs[i + 1])};
  }
  return {std::min(even.low, odd.low), std::max(even.high, odd.high)};
}

template <class Sum>
std::size_t scalar_find_first(const Sum* keys, std::size_t length, Sum key) {
  return static_cast<std::size_t>(std::find(keys, keys + length, key) - keys);
}

template <class Sum>
std::size_t scalar_find_last(const Sum* keys, std::size_t length, Sum key) {
  while (keys[--length] != key) {
  }
  return length;
}

// The processor must have these instructions.
const Kernels& kernels_for(Instructions instructions);
const Kernels& avx2_kernels();
const Kernels& avx512_kernels();

}  // namespace boxclust

#endif
