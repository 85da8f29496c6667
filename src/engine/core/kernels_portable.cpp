#include <algorithm>

#include "core/kernels.h"

namespace boxclust {
namespace {

// Loops of a fixed length over local arrays are those that compilers vectorize at -O2.
template <class Value>
void add_fibers(const Value* base, const Index* offsets, std::size_t count, std::size_t length,
                int sign, std::int32_t* sums) {
  // Items added at once. More fill wider registers, and waste work on short fibers.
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

}  // namespace

const Kernels& portable_kernels() {
  static const Kernels kernels{add_fibers<std::uint8_t>,       add_fibers<std::uint16_t>,
                               scalar_range<std::int32_t>,     scalar_find_first<std::int32_t>,
                               scalar_find_last<std::int32_t>, Instructions::kPortable};
  return kernels;
}

}  // namespace boxclust
