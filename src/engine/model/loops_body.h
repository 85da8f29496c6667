// The text of the loops that loops.h declares, for vectors of so many bytes. See core/vectors.h for
// how to include it.
#ifndef BOXCLUST_MODEL_LOOPS_BODY_H
#define BOXCLUST_MODEL_LOOPS_BODY_H

#include "core/vectors.h"
#include "model/family_body.h"
#include "model/least_squares.h"
#include "model/loops.h"

namespace boxclust {
namespace {  // NOLINT(cert-dcl59-cpp,google-build-namespaces)

template <std::size_t Bytes>
class LoopsOfWidth {
 public:
  static const Loops& loops() {
    static const Loops loops{lift_gain, paint, FamilyOfWidth<Floats>::answer, screen, champion};
    return loops;
  }

 private:
  using Floats = Vector<float, Bytes>;
  using Ints = Vector<std::int32_t, Bytes>;
  static constexpr Index kInts = kLanesOf<Ints>;
  // No vector of tiles is wider than a band.
  using Doubles = Vector<double, std::min(Bytes, kLanes * sizeof(double))>;
  using Flags = decltype(Doubles{} < Doubles{});
  static constexpr std::size_t kWidth = sizeof(Doubles) / sizeof(double);
  // The registers that a row of a band fills.
  static constexpr std::size_t kParts = kLanes / kWidth;

  static Doubles load(const double* from) { return load_vector<Doubles>(from); }

  static Floats scores(const Screen& test, Index first) {
    const auto keys = load_vector<Ints>(test.keys + first);
    const auto masked = load_vector<Ints>(test.masked + first);
    const Floats area = __builtin_convertvector(masked, Floats) * test.mask_sign + test.cells;
    const Floats edge = __builtin_convertvector(keys & test.sum_bits, Floats) - test.slope * area;
    const Ints signed_edge = reinterpret_cast<Ints>(edge) ^ (keys & INT32_MIN);
    return reinterpret_cast<Floats>(signed_edge) + (test.bow * area + test.slack) * area;
  }
  static Ints are_known(const Screen& test, Index first) {
    return (load_vector<Ints>(test.keys + first) == test.known_key) &
           (load_vector<Ints>(test.masked + first) == test.known_masked);
  }

  static Index screen(const Screen& given, Index from, Index to) {
    const Screen test = given;
    for (; from < to; from += kInts) {
      const unsigned found = lane_bits((scores(test, from) >= test.least) & ~are_known(test, from));
      if (found != 0) return from + static_cast<Index>(__builtin_ctz(found));
    }
    return from;
  }

  // Floats from 0 up have the order of their bits.
  static Champion champion(const Screen& given, Index first) {
    Screen test = given;
    Ints own[kBlockSize / kInts];
    Ints top{};
    for (Index k = 0; k < kBlockSize / kInts; ++k) {
      own[k] = greater(reinterpret_cast<Ints>(scores(test, first + k * kInts)), Ints{});
      top = greater(top, own[k]);
    }
    const std::int32_t best = reduce(top, greater<Ints>);
    std::uint64_t reaching = 0;
    for (Index k = 0; k < kBlockSize / kInts; ++k)
      reaching |= std::uint64_t{lane_bits(own[k] == best)} << k * kInts;
    const Index element = first + static_cast<Index>(__builtin_ctzll(reaching));
    test.known_key = test.keys[element];
    test.known_masked = test.known_key >= 0 ? test.masked[element] : -1;
    top = Ints{};
    for (Index k = 0; k < kBlockSize / kInts; ++k)
      top = greater(top, own[k] & ~are_known(test, first + k * kInts));
    const std::int32_t others = reduce(top, greater<Ints>);
    return {element, load_vector<float>(&others)};
  }

  // `values` in the wanted columns of this part of the band, and 0 in the others.
  static Doubles in_wanted(Doubles values, const Band& band, std::size_t part) {
    static constexpr std::int64_t kBits[kLanes] = {1, 2, 4, 8};
    const auto bits = load_vector<Flags>(kBits + part * kWidth);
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
          store_vector(second + at, greater(load(second + at), lesser(before, own)));
          store_vector(top + at, greater(before, own));
        }
      }
    }
  }
};

}  // namespace
}  // namespace boxclust

#endif
