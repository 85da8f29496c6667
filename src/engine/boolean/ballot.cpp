#include "boolean/ballot.h"

#include "boolean/bits.h"

#ifdef BOXCLUST_HAS_AVX
#include <immintrin.h>
#endif

namespace boxclust {
namespace {

inline void elect(std::size_t element, const Covered& slice, double price, Word* gaining,
                  Word* tied, Covered& total) {
  const double worth = slice.worth(price);
  const std::int64_t gains = worth > 0 ? 1 : 0;
  gaining[element / kWordBits] |= static_cast<Word>(gains) << element % kWordBits;
  tied[element / kWordBits] |= static_cast<Word>(worth == 0) << element % kWordBits;
  total.ones += gains * slice.ones;
  total.zeros += gains * slice.zeros;
}

Covered count_portable(const Ballot& ballot, Word* gaining, Word* tied) {
  Covered total;
  for (std::size_t e = 0; e < ballot.elements; ++e) {
    const Word* hidden = has_bit(ballot.placed, e) ? ballot.twice : ballot.once;
    Covered slice;
    for (std::size_t s = 0; s < ballot.strip_count; ++s) {
      const std::size_t at = ballot.strips[s].offset + e;
      const Word open = ballot.strips[s].bits & ~hidden[at];
      slice.ones += count_bits(open & ballot.ones[at]);
      slice.zeros += count_bits(open & ballot.zeros[at]);
    }
    elect(e, slice, ballot.price, gaining, tied, total);
  }
  return total;
}

#ifdef BOXCLUST_HAS_AVX

__attribute__((target("avx2"))) inline __m256i load(const Word* from) {
  return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from));
}

// AVX2 has no count of its own, so each half byte is looked up.
__attribute__((target("avx2"))) inline __m256i count_lanes(__m256i words) {
  const __m256i table =
      _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
  const __m256i half = _mm256_set1_epi8(15);
  return _mm256_sad_epu8(
      _mm256_add_epi8(_mm256_shuffle_epi8(table, words & half),
                      _mm256_shuffle_epi8(table, _mm256_srli_epi16(words, 4) & half)),
      _mm256_setzero_si256());
}

// A count below 2^52 is the mantissa of 2^52 plus that count.
__attribute__((target("avx2"))) inline __m256d to_doubles(__m256i counts) {
  const __m256d base = _mm256_set1_pd(0x1p52);
  return _mm256_castsi256_pd(counts | _mm256_castpd_si256(base)) - base;
}

__attribute__((target("avx2"))) Covered count_avx2(const Ballot& ballot, Word* gaining,
                                                   Word* tied) {
  const __m256i lanes = _mm256_setr_epi64x(1, 2, 4, 8);
  __m256i all_ones = _mm256_setzero_si256();
  __m256i all_zeros = all_ones;
  for (std::size_t e = 0; e < ballot.elements; e += 4) {
    const std::size_t word = e / kWordBits;
    const std::size_t shift = e % kWordBits;
    const __m256i placed = _mm256_cmpeq_epi64(
        _mm256_set1_epi64x(static_cast<long long>(ballot.placed[word] >> shift)) & lanes, lanes);
    __m256i ones = _mm256_setzero_si256();
    __m256i zeros = ones;
    for (std::size_t s = 0; s < ballot.strip_count; ++s) {
      const std::size_t at = ballot.strips[s].offset + e;
      const __m256i open = _mm256_set1_epi64x(static_cast<long long>(ballot.strips[s].bits)) &
                           ~(load(ballot.twice + at) | (load(ballot.once + at) & ~placed));
      ones += count_lanes(open & load(ballot.ones + at));
      zeros += count_lanes(open & load(ballot.zeros + at));
    }
    const __m256d cost = to_doubles(zeros) * _mm256_set1_pd(ballot.price);
    const __m256d gains = _mm256_cmp_pd(to_doubles(ones), cost, _CMP_GT_OQ);
    const __m256d ties = _mm256_cmp_pd(to_doubles(ones), cost, _CMP_EQ_OQ);
    gaining[word] |= static_cast<Word>(_mm256_movemask_pd(gains)) << shift;
    tied[word] |= static_cast<Word>(_mm256_movemask_pd(ties)) << shift;
    all_ones += ones & _mm256_castpd_si256(gains);
    all_zeros += zeros & _mm256_castpd_si256(gains);
  }
  return {all_ones[0] + all_ones[1] + all_ones[2] + all_ones[3],
          all_zeros[0] + all_zeros[1] + all_zeros[2] + all_zeros[3]};
}

__attribute__((target("avx512f,avx512dq,avx512vpopcntdq"))) Covered count_avx512(
    const Ballot& given, Word* gaining, Word* tied) {
  const Ballot ballot = given;  // A copy cannot alias the results, and so stays in registers.
  __m512i all_ones = _mm512_setzero_si512();
  __m512i all_zeros = all_ones;
  for (std::size_t e = 0; e < ballot.elements; e += kBallotLanes) {
    const std::size_t word = e / kWordBits;
    const std::size_t shift = e % kWordBits;
    const auto placed = static_cast<__mmask8>(ballot.placed[word] >> shift);
    __m512i ones = _mm512_setzero_si512();
    __m512i zeros = ones;
    for (std::size_t s = 0; s < ballot.strip_count; ++s) {
      const std::size_t at = ballot.strips[s].offset + e;
      const __m512i open =
          _mm512_set1_epi64(static_cast<long long>(ballot.strips[s].bits)) &
          ~_mm512_mask_loadu_epi64(_mm512_loadu_si512(ballot.once + at), placed, ballot.twice + at);
      ones += _mm512_popcnt_epi64(open & _mm512_loadu_si512(ballot.ones + at));
      zeros += _mm512_popcnt_epi64(open & _mm512_loadu_si512(ballot.zeros + at));
    }
    const __m512d income = _mm512_cvtepi64_pd(ones);
    const __m512d cost = _mm512_cvtepi64_pd(zeros) * _mm512_set1_pd(ballot.price);
    const __mmask8 gains = _mm512_cmp_pd_mask(income, cost, _CMP_GT_OQ);
    gaining[word] |= Word{gains} << shift;
    tied[word] |= Word{_mm512_cmp_pd_mask(income, cost, _CMP_EQ_OQ)} << shift;
    all_ones = _mm512_mask_add_epi64(all_ones, gains, all_ones, ones);
    all_zeros = _mm512_mask_add_epi64(all_zeros, gains, all_zeros, zeros);
  }
  Covered total;
  for (std::size_t lane = 0; lane < kBallotLanes; ++lane) {
    total.ones += all_ones[lane];
    total.zeros += all_zeros[lane];
  }
  return total;
}

#endif

}  // namespace

CountBallot choose_ballot([[maybe_unused]] Instructions allowed) {
#ifdef BOXCLUST_HAS_AVX
  if (allowed == Instructions::kAvx512) return count_avx512;
  if (allowed == Instructions::kAvx2) return count_avx2;
#endif
  return count_portable;
}

}  // namespace boxclust
