// The text of the kernels that kernels.h declares, for vectors of so many bytes. See vectors.h for
// how to include it.
#ifndef BOXCLUST_CORE_KERNELS_BODY_H
#define BOXCLUST_CORE_KERNELS_BODY_H

#include "core/kernels.h"
#include "core/vectors.h"

namespace boxclust {
namespace {  // NOLINT(cert-dcl59-cpp,google-build-namespaces)

template <std::size_t Bytes>
class KernelsOfWidth {
 public:
  static Kernels kernels(Instructions instructions) {
    return {add_bytes, add_words, range, block_ranges, find_first, find_last, instructions};
  }

  // Bytes hold 0 or 1, so 255 of them add up within a byte.
  static void add_bytes(const std::uint8_t* base, const Index* offsets, std::size_t count,
                        std::size_t length, int sign, std::int32_t* sums) {
    for (std::size_t first = 0; first < count; first += 255)
      add_fibers(base, offsets + first, std::min<std::size_t>(count - first, 255), length, sign,
                 sums);
  }

  static void add_words(const std::uint16_t* base, const Index* offsets, std::size_t count,
                        std::size_t length, int sign, std::int32_t* sums) {
    std::size_t from = 0;
    const std::uint16_t* lone = count == 1 ? base + offsets[0] : nullptr;
    for (; lone != nullptr && from + 2 * kInts <= length; from += 2 * kInts) {
      const auto words = load_vector<Words>(lone + from);
      add_to(sums + from, widen<Ints, 0>(words), sign);
      add_to(sums + from + kInts, widen<Ints, 1>(words), sign);
    }
    add_fibers(base + from, offsets, count, length - from, sign, sums + from);
  }

  template <class Value>
  static void add_fibers(const Value* base, const Index* offsets, std::size_t count,
                         std::size_t length, int sign, std::int32_t* sums) {
    constexpr std::size_t kStep = Bytes / sizeof(Value);
    for (; length > 4 * kStep; length -= 4 * kStep, base += 4 * kStep, sums += 4 * kStep)
      add_vectors<4>(base, offsets, count, 4 * kStep, sign, sums);
    if (length > 3 * kStep) return add_vectors<4>(base, offsets, count, length, sign, sums);
    if (length > 2 * kStep) return add_vectors<3>(base, offsets, count, length, sign, sums);
    if (length > kStep) return add_vectors<2>(base, offsets, count, length, sign, sums);
    // A short fiber would leave most of a wide vector empty.
    if constexpr (Bytes > 16) {
      if (length <= kStep / 2)
        return KernelsOfWidth<Bytes / 2>::add_fibers(base, offsets, count, length, sign, sums);
    }
    if (length > 0) add_vectors<1>(base, offsets, count, length, sign, sums);
  }

  static Range<std::int32_t> range(const std::int32_t* lows, const std::int32_t* highs,
                                   std::size_t length) {
    Ints low = load_vector<Ints>(lows);
    Ints high = load_vector<Ints>(highs);
    std::size_t i = kInts;
    for (; lows == highs && i + 3 * kInts < length; i += 4 * kInts) take_in<4>(lows + i, low, high);
    for (; i < length; i += kInts) {
      low = lesser(low, load_vector<Ints>(lows + i));
      high = greater(high, load_vector<Ints>(highs + i));
    }
    return extremes(low, high);
  }

  static void block_ranges(const std::int32_t* keys, std::size_t blocks, std::int32_t* lows,
                           std::int32_t* highs) {
    for (std::size_t block = 0; block < blocks; ++block, keys += kBlockSize) {
      Ints low = load_vector<Ints>(keys);
      Ints high = low;
      take_in<kBlockSize / kInts>(keys, low, high);
      const Range<std::int32_t> found = extremes(low, high);
      lows[block] = found.low;
      highs[block] = found.high;
    }
  }

  static std::size_t find_first(const std::int32_t* keys, std::size_t /*length*/,
                                std::int32_t key) {
    for (std::size_t i = 0;; i += kInts) {
      const unsigned found = lane_bits(load_vector<Ints>(keys + i) == key);
      if (found != 0) return i + static_cast<std::size_t>(__builtin_ctz(found));
    }
  }

  static std::size_t find_last(const std::int32_t* keys, std::size_t length, std::int32_t key) {
    for (std::size_t i = round_up(length, kInts) - kInts;; i -= kInts) {
      const unsigned found = lane_bits(load_vector<Ints>(keys + i) == key);
      if (found != 0) return i + 31 - static_cast<std::size_t>(__builtin_clz(found));
    }
  }

 private:
  using Octets = Vector<std::uint8_t, Bytes>;
  using Words = Vector<std::uint16_t, Bytes>;
  using Pairs = Vector<std::uint32_t, Bytes>;
  using Ints = Vector<std::int32_t, Bytes>;
  static constexpr std::size_t kInts = Bytes / sizeof(std::int32_t);

  static void add_to(std::int32_t* sums, Ints total, int sign) {
    const Ints before = load_vector<Ints>(sums);
    store_vector(sums, sign > 0 ? before + total : before - total);
  }

  // Each of these adds `Count` vectors of every fiber in one loop. The last may run on past the
  // fiber's `length`, and those lanes are dropped.
  template <std::size_t Count>
  static void add_vectors(const std::uint8_t* base, const Index* offsets, std::size_t count,
                          std::size_t length, int sign, std::int32_t* sums) {
    Octets totals[Count] = {};
    for (std::size_t f = 0; f < count; ++f) {
#pragma GCC unroll 4
      for (std::size_t k = 0; k < Count; ++k)
        totals[k] += load_vector<Octets>(base + offsets[f] + k * Bytes);
    }
    const auto left = static_cast<std::uint8_t>(length - (Count - 1) * Bytes);
    totals[Count - 1] &= reinterpret_cast<Octets>(lane_numbers<Octets>() < left);
#pragma GCC unroll 4
    for (std::size_t k = 0; k < Count; ++k, sums += Bytes) {
      const Words low = widen<Words, 0>(totals[k]);
      const Words high = widen<Words, 1>(totals[k]);
      add_to(sums, widen<Ints, 0>(low), sign);
      add_to(sums + kInts, widen<Ints, 1>(low), sign);
      add_to(sums + 2 * kInts, widen<Ints, 0>(high), sign);
      add_to(sums + 3 * kInts, widen<Ints, 1>(high), sign);
    }
  }

  template <std::size_t Count>
  static void add_vectors(const std::uint16_t* base, const Index* offsets, std::size_t count,
                          std::size_t length, int sign, std::int32_t* sums) {
    // Pairs of words are added as lanes of 32 bits. The upper words' own total then parts them.
    Pairs pairs[Count] = {};
    Pairs uppers[Count] = {};
    for (std::size_t f = 0; f < count; ++f) {
#pragma GCC unroll 4
      for (std::size_t k = 0; k < Count; ++k) {
        const auto words = load_vector<Pairs>(base + offsets[f] + 2 * k * kInts);
        pairs[k] += words;
        uppers[k] += words >> 16;
      }
    }
    const auto left = static_cast<std::int32_t>(length - (Count - 1) * 2 * kInts);
#pragma GCC unroll 4
    for (std::size_t k = 0; k < Count; ++k, sums += 2 * kInts) {
      const auto upper = reinterpret_cast<Ints>(uppers[k]);
      const auto lower = reinterpret_cast<Ints>(pairs[k] - (uppers[k] << 16));
      const Ints even = kLittleEndian ? lower : upper;
      const Ints odd = kLittleEndian ? upper : lower;
      const Ints lanes = lane_numbers<Ints>();
      const Ints low = interleave<0>(even, odd);
      const Ints high = interleave<1>(even, odd);
      add_to(sums, k + 1 < Count ? low : low & (lanes < left), sign);
      add_to(sums + kInts, k + 1 < Count ? high : high & (lanes + std::int32_t{kInts} < left),
             sign);
    }
  }

  // Takes `Count` vectors into the extremes, in pairs, so that no step waits long for another.
  template <std::size_t Count>
  static void take_in(const std::int32_t* keys, Ints& low, Ints& high) {
#pragma GCC unroll 8
    for (std::size_t k = 0; k < Count; k += 2) {
      const auto a = load_vector<Ints>(keys + k * kInts);
      const auto b = load_vector<Ints>(keys + (k + 1) * kInts);
      low = lesser(low, lesser(a, b));
      high = greater(high, greater(a, b));
    }
  }

  struct LowsThenHighs {
    static constexpr std::size_t from(std::size_t k) { return k < kInts / 2 ? k : k + kInts; }
  };
  struct Middle {
    static constexpr std::size_t from(std::size_t k) { return k + kInts / 2; }
  };

  // Flipping the bits of the lows reverses their order, so one reduction serves both.
  template <std::size_t Step = kInts / 4>
  static Ints spread_greatest(Ints both) {
    both = greater(both, shuffle<Swapping<Step>>(both, both));
    if constexpr (Step > 1) return spread_greatest<Step / 2>(both);
    return both;
  }
  static Range<std::int32_t> extremes(Ints low, Ints high) {
    const Ints both =
        spread_greatest(greater(shuffle<LowsThenHighs>(~low, high), shuffle<Middle>(~low, high)));
    return {~both[0], both[kInts / 2]};
  }
};

}  // namespace
}  // namespace boxclust

#endif
