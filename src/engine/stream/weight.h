// The weights of events are kept in fixed point, with 64 bits on each side of the point. Sums are
// then exact, and do not drift however many events come and expire.
#ifndef BOXCLUST_STREAM_WEIGHT_H
#define BOXCLUST_STREAM_WEIGHT_H

#include <cmath>
#include <cstdint>

namespace boxclust {

__extension__ using Weight = __int128;

// Weights have steps of 2^-64 and room up to 2^63. The least weight keeps about four digits, and
// the greatest total leaves room to add to it.
constexpr double kLeastWeight = 1e-15;
constexpr double kMostMass = 1e18;
constexpr Weight kUnitWeight = Weight{1} << 64U;

inline bool is_whole(Weight weight) { return static_cast<std::uint64_t>(weight) == 0; }

// The magnitude must be at most kMostMass.
inline Weight to_weight(double value) {
  const auto whole = static_cast<std::int64_t>(value);
  const double fraction = std::abs(value - static_cast<double>(whole));
  const auto low = static_cast<Weight>(static_cast<std::uint64_t>(fraction * 0x1p64));
  return whole * kUnitWeight + (value < 0 ? -low : low);
}

// For a weight that is not negative.
inline double to_double(Weight weight) {
  const auto low = static_cast<std::uint64_t>(weight);
  const auto whole = static_cast<double>(static_cast<std::int64_t>(weight >> 64U));
  return low == 0 ? whole : whole + static_cast<double>(low) * 0x1p-64;
}

// What a cell holds. 0.1 + 0.2 - 0.3 is not 0 in binary, so it also keeps how far off its
// fractional weights may be in all, and is empty within that.
struct Balance {
  Weight value = 0;
  Weight doubt = 0;

  // The value is negative afterwards if more was taken than there was.
  void add(Weight weight) {
    value += weight;
    if (!is_whole(weight)) doubt += ((weight < 0 ? -weight : weight) >> 50U) + 1;
    if (weight < 0 && value <= doubt && value >= -doubt) *this = {};
  }
};

}  // namespace boxclust

#endif
