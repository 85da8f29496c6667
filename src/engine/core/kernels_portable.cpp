#include <algorithm>

#include "kernels.h"

namespace boxclust {
namespace {

// Loops of a fixed length over local arrays are those that compilers vectorize at -O2.
template <class Value>
void add_fibers(const Value* base, const Index* offsets, std::size_t count, std::size_t length,
                int sign, std::int32_t* sums) {
  constexpr std::size_t kStep = 16;
  for (std::size_t from = 0; from < length; from += kStep) {
    std::array<std::int32_t, kStep> total{};
    for (std::size_t f = 0; f < count; ++f) {
      const Value* fiber = base + offsets[f] + from;
      for (std::size_t i = 0; i < kStep; ++i) total[i] += fiber[i];
    }
    if (length - from >= kStep) {
      for (std::size_t i = 0; i < kStep; ++i) sums[from + i] += sign * total[i];
    } else {
      for (std::size_t i = 0; i < length - from; ++i) sums[from + i] += sign * total[i];
    }
  }
}

Range<std::int32_t> range(const std::int32_t* lows, const std::int32_t* highs, std::size_t length) {
  Range<std::int32_t> found{lows[0], highs[0]};
  for (std::size_t i = 0; i < round_up(length, 8); ++i) {
    found.low = std::min(found.low, lows[i]);
    found.high = std::max(found.high, highs[i]);
  }
  return found;
}

std::size_t find_first(const std::int32_t* keys, std::size_t length, std::int32_t key) {
  return static_cast<std::size_t>(std::find(keys, keys + length, key) - keys);
}

std::size_t find_last(const std::int32_t* keys, std::size_t length, std::int32_t key) {
  while (keys[--length] != key) {
  }
  return length;
}

void lift_gain(const double* cells, const double* levels, const Index* rows, std::size_t count,
               double level, double* lanes) {
  std::array<double, kLanes> total{};
  for (std::size_t r = 0; r < count; ++r) {
    const double* cell = cells + 2 * kLanes * rows[r];
    const double* before = levels + kLanes * rows[r];
    for (std::size_t i = 0; i < kLanes; ++i) {
      total[i] += std::max(level - before[i], 0.0) *
                  (cell[i] + cell[i] - cell[kLanes + i] * (level + before[i]));
    }
  }
  std::copy(total.begin(), total.end(), lanes);
}

}  // namespace

const Kernels& portable_kernels() {
  static const Kernels kernels{add_fibers<std::uint8_t>, add_fibers<std::uint16_t>, range, find_first, find_last, lift_gain};
  return kernels;
}

}  // namespace boxclust
