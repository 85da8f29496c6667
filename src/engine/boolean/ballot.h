// A Ballot is the innermost loop of box_factorize(). It counts the ones and zeros that each element
// of a mode would bring to a box, and elects those that gain. Its forms give the same result.
#ifndef BOXCLUST_BOOLEAN_BALLOT_H
#define BOXCLUST_BOOLEAN_BALLOT_H

#include <algorithm>

#include "core/kernels.h"
#include "core/word.h"

namespace boxclust {

// Elements are counted this many at a time: the words in an AVX-512 register.
constexpr std::size_t kBallotLanes = 8;

struct Covered {
  std::int64_t ones = 0;
  std::int64_t zeros = 0;

  double worth(double price) const {
    return static_cast<double>(ones) - price * static_cast<double>(zeros);
  }
};

// One word of a box's cross-section. Element e has it at `offset + e` of each plane.
struct Strip {
  std::size_t offset;
  Word bits;
};

struct Ballot {
  const Word* ones;
  const Word* zeros;
  const Word* once;  // the cells in at least one box
  const Word* twice;
  const Strip* strips;
  std::size_t strip_count;
  std::size_t elements;  // a multiple of kBallotLanes
  const Word* placed;    // the elements whose slices the box itself already covers
  double price;          // of a zero
};

// Adds to `gaining` and `tied`, and returns what the gaining elements cover that no other box does.
using CountBallot = Covered (*)(const Ballot& ballot, Word* gaining, Word* tied);

CountBallot choose_ballot(Instructions allowed);
#ifdef BOXCLUST_HAS_AVX
Covered count_ballot_avx2(const Ballot& ballot, Word* gaining, Word* tied);
Covered count_ballot_avx512(const Ballot& ballot, Word* gaining, Word* tied);
#endif

}  // namespace boxclust

#endif
