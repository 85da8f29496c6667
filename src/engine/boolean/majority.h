// Majority counts what a box does to the number of wrong cells, and improves the box by a vote: an
// element belongs if its slice of the box has more ones than zeros.
#ifndef BOXCLUST_BOOLEAN_MAJORITY_H
#define BOXCLUST_BOOLEAN_MAJORITY_H

#include "boolean/bits.h"

namespace boxclust {

// Counts both directions of an edge.
struct Votes {
  double ones = 0;
  double cells = 0;  // observed

  double gain() const { return 2 * ones - cells; }
};

class Majority {
 public:
  Majority(const Bits& bits, const Undirected& undirected, const Team& team)
      : bits_(bits), undirected_(undirected), team_(team) {}

  Votes count(const Box& box, const Hidden& hidden) const;
  // Gives each mode in turn the elements that have more ones than zeros where nothing is hidden,
  // until none changes. With `settle_ties`, a tie goes by all cells; otherwise nothing moves on
  // one.
  Box reestimate(Box box, const Hidden& hidden, bool settle_ties, std::size_t first_mode = 0) const;

 private:
  // By position in `elements`.
  std::vector<Votes> votes(const Box& box, std::size_t mode, const Elements& elements,
                           const std::vector<double>& ones, const Hidden& hidden) const;
  std::vector<double> open_cells(const Box& box, std::size_t mode, const Elements& elements,
                                 const Hidden& hidden) const;
  Elements vote(const Box& box, std::size_t mode, const Hidden& hidden, bool settle_ties) const;

  const Bits& bits_;
  Undirected undirected_;
  const Team& team_;
};

}  // namespace boxclust

#endif
