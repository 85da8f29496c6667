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

double lift_gain(const double* masses, const double* levels, const Tiles& tiles, double level) {
  std::array<double, kLanes> total{};
  for (const Band* band = tiles.bands; band != tiles.bands + tiles.band_count; ++band) {
    std::array<double, kLanes> gains{};
    std::array<double, kLanes> counts{};
    for (std::size_t r = 0; r < tiles.row_count; ++r) {
      const std::size_t first = (band->band * tiles.band_rows + tiles.rows[r]) * kLanes;
      const double* mass = masses + 2 * first;
      for (std::size_t i = 0; i < kLanes && levels == nullptr; ++i) {
        gains[i] += mass[i];
        counts[i] += mass[kLanes + i];
      }
      for (std::size_t i = 0; i < kLanes && levels != nullptr; ++i) {
        gains[i] += std::max(level - levels[first + i], 0.0) *
                    (mass[i] + mass[i] - mass[kLanes + i] * (level + levels[first + i]));
      }
    }
    for (std::size_t i = 0; i < kLanes; ++i) {
      if (levels == nullptr) gains[i] = level * (gains[i] + gains[i] - counts[i] * level);
      if ((band->lanes >> i & 1U) != 0) total[i] += gains[i];
    }
  }
  return (total[0] + total[1]) + (total[2] + total[3]);
}

void paint(double* top, double* second, const Tiles& tiles, double level) {
  for (const Band* band = tiles.bands; band != tiles.bands + tiles.band_count; ++band) {
    for (std::size_t r = 0; r < tiles.row_count; ++r) {
      const std::size_t first = (band->band * tiles.band_rows + tiles.rows[r]) * kLanes;
      for (std::size_t i = 0; i < kLanes; ++i) {
        const double own = (band->lanes >> i & 1U) != 0 ? level : 0;
        second[first + i] = std::max(second[first + i], std::min(top[first + i], own));
        top[first + i] = std::max(top[first + i], own);
      }
    }
  }
}

}  // namespace

const Kernels& portable_kernels() {
  static const Kernels kernels{add_fibers<std::uint8_t>,
                               add_fibers<std::uint16_t>,
                               scalar_range<std::int32_t>,
                               scalar_find_first<std::int32_t>,
                               scalar_find_last<std::int32_t>,
                               lift_gain,
                               paint};
  return kernels;
}

}  // namespace boxclust
