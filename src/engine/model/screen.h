// A Screen is a quick test that every move must pass if it is to give a box some least power, where
// slices differ in their observed cells. Few other moves pass, so only those need exact arithmetic.
#ifndef BOXCLUST_MODEL_SCREEN_H
#define BOXCLUST_MODEL_SCREEN_H

#include <cmath>
#include <cstdint>

namespace boxclust {

// A slice scores sign * (sum - slope * area) + (bow * area + slack) * area, where the sign is -1
// for a member, and passes if that is at least `least`.
struct Screen {
  // For a box with this sum, which must be positive, and this area. A move brings `copies` slices,
  // and `shift` is still to be taken off each of their cells.
  void aim(double power, double box_sum, double box_area, double copies, double shift) {
    // Floats have seven digits, and a few steps must not lose a move.
    constexpr double kFloatRounding = 2e-6;
    // The sum must reach sqrt(power * area), and sqrt(1 + t) >= 1 + t / 2 - t^2 / 2.
    const double root = std::sqrt(power * box_area);
    const double mean = root / box_area;
    slope = static_cast<float>(shift + mean / 2);
    bow = static_cast<float>((1 + kFloatRounding) * copies * mean / box_area / 2);
    slack = static_cast<float>(kFloatRounding * (std::abs(shift) + mean));
    least = static_cast<float>(((1 - kFloatRounding) * (root - box_sum) - 1e-12 * root) / copies);
  }

  // The same test, made to pass also what it would after the box has changed a little.
  Screen widened() const {
    // Wider margins last longer, and let more slices seem to pass.
    constexpr float kSlackFactor = 1500;
    constexpr float kBowFactor = 1.3F;
    Screen wide = *this;
    wide.slack *= kSlackFactor;
    wide.bow *= kBowFactor;
    return wide;
  }
  // Whether no slice scores less here than in `other`, and few score much more.
  bool covers(const Screen& other) const {
    return std::abs(slope - other.slope) + 2 * other.slack <= slack && other.bow <= bow &&
           bow <= 2 * other.bow;
  }

  // A key is negative for a member, and has the slice's sum in the bits of `sum_bits`.
  const std::int32_t* keys;
  std::int32_t sum_bits;
  // A slice's area is `cells` plus `mask_sign` times its count here.
  const std::int32_t* masked;
  float cells;
  float mask_sign;
  // A slice with this key and count does not pass. Many are alike, and one stands for them all.
  std::int32_t known_key = 0;
  std::int32_t known_masked = -1;
  float slope = 0;
  float bow = 0;
  float slack = 0;
  float least = 0;
};

// The first element with the greatest score in a block, and the greatest score, or 0, of the
// others. Outsiders that are just like that element do not count as others.
struct Champion {
  std::uint32_t element;
  float others;
};

}  // namespace boxclust

#endif
