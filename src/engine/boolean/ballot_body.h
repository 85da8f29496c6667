// The text of the count that ballot.h declares, for vectors of so many bytes. See core/vectors.h
// for how to include it.
#ifndef BOXCLUST_BOOLEAN_BALLOT_BODY_H
#define BOXCLUST_BOOLEAN_BALLOT_BODY_H

#include "boolean/ballot.h"
#include "core/vectors.h"

namespace boxclust {
namespace {  // NOLINT(cert-dcl59-cpp,google-build-namespaces)

// The set bits of each lane, for processors that have no instruction to count them.
template <class Words>
Words count_by_halves(Words words) {
  words -= words >> 1U & 0x5555555555555555;
  words = (words & 0x3333333333333333) + (words >> 2U & 0x3333333333333333);
  words = (words + (words >> 4U)) & 0x0f0f0f0f0f0f0f0f;
  words += words >> 8U;
  words += words >> 16U;
  return (words + (words >> 32U)) & 127U;
}

// A count below 2^52 is the mantissa of 2^52 plus that count.
template <class Words>
Vector<double, sizeof(Words)> to_reals(Words counts) {
  return reinterpret_cast<Vector<double, sizeof(Words)>>(counts | 0x4330000000000000) - 0x1p52;
}

template <class Words>
Word total(Words words) {
  return reduce(words, plus<Words>);
}

template <class Words, Words (*CountBits)(Words) = count_by_halves<Words>>
Covered count_ballot(const Ballot& given, Word* gaining, Word* tied) {
  constexpr std::size_t kLanes = kLanesOf<Words>;
  const Ballot ballot = given;  // A copy cannot alias the results, and so stays in registers.
  Words all_ones{};
  Words all_zeros{};
  for (std::size_t e = 0, word = 0; e < ballot.elements; ++word) {
    Words gainers{};
    Words ties{};
    for (Words own = (Words{} + 1) << lane_numbers<Words>();
         e < std::min(ballot.elements, (word + 1) * kWordBits); e += kLanes, own <<= kLanes) {
      const auto apart = reinterpret_cast<Words>((own & ballot.placed[word]) == 0);
      Words ones{};
      Words zeros{};
      for (std::size_t s = 0; s < ballot.strip_count; ++s) {
        const std::size_t at = ballot.strips[s].offset + e;
        const Words open =
            ballot.strips[s].bits & ~(load_vector<Words>(ballot.twice + at) |
                                      (load_vector<Words>(ballot.once + at) & apart));
        ones += CountBits(open & load_vector<Words>(ballot.ones + at));
        zeros += CountBits(open & load_vector<Words>(ballot.zeros + at));
      }
      const auto cost = to_reals(zeros) * ballot.price;
      const auto gains = reinterpret_cast<Words>(to_reals(ones) > cost);
      gainers |= own & gains;
      ties |= own & reinterpret_cast<Words>(to_reals(ones) == cost);
      all_ones += ones & gains;
      all_zeros += zeros & gains;
    }
    gaining[word] |= total(gainers);
    tied[word] |= total(ties);
  }
  return {static_cast<std::int64_t>(total(all_ones)), static_cast<std::int64_t>(total(all_zeros))};
}

}  // namespace
}  // namespace boxclust

#endif
