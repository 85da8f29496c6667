#include "boolean/ballot_body.h"

namespace boxclust {

CountBallot choose_ballot([[maybe_unused]] Instructions allowed) {
#ifdef BOXCLUST_HAS_AVX
  if (allowed == Instructions::kAvx512) return count_ballot_avx512;
  if (allowed == Instructions::kAvx2) return count_ballot_avx2;
#endif
  return count_ballot<Vector<Word, 16>>;
}

}  // namespace boxclust
