// The text of the loops that loops.h declares. `Doubles` and `Floats` fill a vector register.
//
// A file that includes this has chosen its instructions, and must use no other width.
#ifndef BOXCLUST_MODEL_LOOPS_BODY_H
#define BOXCLUST_MODEL_LOOPS_BODY_H

#include <cstring>

#include "model/family_body.h"
#include "model/least_squares.h"
#include "model/loops.h"

namespace boxclust {

template <class Doubles, class Floats>
class LoopsOfWidth {
 public:
  static const Loops& loops() {
    static const Loops loops{lift_gain, paint, FamilyOfWidth<Floats>::answer};
    return loops;
  }

 private:
  using Flags = decltype(Doubles{} < Doubles{});
  static constexpr std::size_t kWidth = sizeof(Doubles) / sizeof(double);
  // The registers that a row of a band fills.
  static constexpr std::size_t kParts = kLanes / kWidth;

  static Doubles load(const double* from) {
    Doubles values;
    std::memcpy(&values, from, sizeof(Doubles));
    return values;
  }
  static void store(double* to, Doubles values) { std::memcpy(to, &values, sizeof(Doubles)); }
  static Doubles greater(Doubles a, Doubles b) { return a > b ? a : b; }
  static Doubles lesser(Doubles a, Doubles b) { return a < b ? a : b; }

  // `values` in the wanted columns of this part of the band, and 0 in the others.
  static Doubles in_wanted(Doubles values, const Band& band, std::size_t part) {
    static constexpr std::int64_t kBits[kLanes] = {1, 2, 4, 8};
    Flags bits;
    std::memcpy(&bits, kBits + part * kWidth, sizeof(Doubles));
    return (bits & std::int64_t{band.lanes}) == bits ? values : Doubles{};
  }

  // Adds the gains of `Count` bands to `totals`. Several at once keep as many additions in flight.
  template <std::size_t Count, bool Painted>
  static void lift_bands(const double* masses, const double* effects, const Tiles& tiles,
                         const Band* bands, Doubles after, Doubles* totals) {
    constexpr std::size_t kRegisters = Count * kParts;
    Doubles gains[kRegisters] = {};
    Doubles counts[kRegisters] = {};
    std::size_t firsts[Count];
#pragma GCC unroll 4
    for (std::size_t k = 0; k < Count; ++k) firsts[k] = bands[k].band * tiles.band_rows * kLanes;
    for (std::size_t r = 0; r < tiles.row_count; ++r) {
      const std::size_t row = tiles.rows[r] * kLanes;
#pragma GCC unroll 4
      for (std::size_t k = 0; k < kRegisters; ++k) {
        const std::size_t first = firsts[k / kParts] + row;
        const std::size_t lane = k % kParts * kWidth;
        const Doubles sum = load(masses + 2 * first + lane);
        const Doubles count = load(masses + 2 * first + kLanes + lane);
        if constexpr (Painted) {
          gains[k] += squares_gain(sum, count, lesser(load(effects + first + lane), after), after);
        } else {
          gains[k] += sum;
          counts[k] += count;
        }
      }
    }
#pragma GCC unroll 4
    for (std::size_t k = 0; k < kRegisters; ++k) {
      if constexpr (!Painted) gains[k] = squares_gain(gains[k], counts[k], Doubles{}, after);
      totals[k % kParts] += in_wanted(gains[k], bands[k / kParts], k % kParts);
    }
  }

  template <bool Painted>
  static double lift_all(const double* masses, const double* effects, const Tiles& tiles,
                         double effect) {
    constexpr std::size_t kAtOnce = 4 / kParts;
    const Doubles after = Doubles{} + effect;
    Doubles totals[kParts] = {};
    std::size_t k = 0;
    for (; k + kAtOnce <= tiles.band_count; k += kAtOnce)
      lift_bands<kAtOnce, Painted>(masses, effects, tiles, tiles.bands + k, after, totals);
    for (; k < tiles.band_count; ++k)
      lift_bands<1, Painted>(masses, effects, tiles, tiles.bands + k, after, totals);
    double lanes[kLanes];
    std::memcpy(lanes, totals, sizeof(lanes));
    return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
  }

  static double lift_gain(const double* masses, const double* effects, const Tiles& tiles,
                          double effect) {
    return effects == nullptr ? lift_all<false>(masses, effects, tiles, effect)
                              : lift_all<true>(masses, effects, tiles, effect);
  }

  static void paint(double* top, double* second, const Tiles& tiles, double effect) {
    for (const Band* band = tiles.bands; band != tiles.bands + tiles.band_count; ++band) {
      for (std::size_t part = 0; part < kParts; ++part) {
        const Doubles own = in_wanted(Doubles{} + effect, *band, part);
        for (std::size_t r = 0; r < tiles.row_count; ++r) {
          const std::size_t at =
              (band->band * tiles.band_rows + tiles.rows[r]) * kLanes + part * kWidth;
          const Doubles before = load(top + at);
          store(second + at, greater(load(second + at), lesser(before, own)));
          store(top + at, greater(before, own));
        }
      }
    }
  }
};

}  // namespace boxclust

#endif
