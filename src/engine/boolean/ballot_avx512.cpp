#include "boolean/ballot.h"

#ifdef BOXCLUST_HAS_AVX
#include <immintrin.h>

BOXCLUST_BEGIN_TARGET(BOXCLUST_AVX512)
#include "boolean/ballot_body.h"

namespace boxclust {
namespace {

using Words = Vector<Word, 64>;

Words count_at_once(Words words) {
  return reinterpret_cast<Words>(_mm512_popcnt_epi64(reinterpret_cast<__m512i>(words)));
}

}  // namespace

Covered count_ballot_avx512(const Ballot& ballot, Word* gaining, Word* tied) {
  return count_ballot<Words, count_at_once>(ballot, gaining, tied);
}

}  // namespace boxclust
BOXCLUST_END_TARGET

#endif
