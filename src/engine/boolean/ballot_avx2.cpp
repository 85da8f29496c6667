#include "boolean/ballot.h"

#ifdef BOXCLUST_HAS_AVX
#include <immintrin.h>

BOXCLUST_BEGIN_TARGET(BOXCLUST_AVX2)
#include "boolean/ballot_body.h"

namespace boxclust {
namespace {

using Words = Vector<Word, 32>;

// AVX2 has no count of its own, so each half byte is looked up.
__m256i look_up(Words halves) {
  return _mm256_shuffle_epi8(
      _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4)),
      reinterpret_cast<__m256i>(halves & 0x0f0f0f0f0f0f0f0f));
}

Words count_by_table(Words words) {
  return reinterpret_cast<Words>(
      _mm256_sad_epu8(look_up(words) + look_up(words >> 4U), _mm256_setzero_si256()));
}

}  // namespace

Covered count_ballot_avx2(const Ballot& ballot, Word* gaining, Word* tied) {
  return count_ballot<Words, count_by_table>(ballot, gaining, tied);
}

}  // namespace boxclust
BOXCLUST_END_TARGET

#endif
