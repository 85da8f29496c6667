// What a box's bound must allow for: the search that chose it, and correlation along ordered modes.
//
// Neighbouring days are alike, so a box of many of them has less evidence than its cells suggest.
// Its evidence is divided by the design effect: the variance of a sum over its members, relative to
// that of independent cells.
#ifndef BOXCLUST_TEST_ALLOWANCE_H
#define BOXCLUST_TEST_ALLOWANCE_H

#include "data/margins.h"
#include "model/constraints.h"

namespace boxclust {

class Allowance {
 public:
  // Learns the correlation along each of the `ordered` modes, from what the margins leave. A
  // `mirrored` tensor is symmetric without being undirected, so it holds all its evidence twice.
  Allowance(const Tensor& tensor, const Margins& margins, Constraints allowed,
            const Elements& ordered, bool mirrored);

  // From the logarithm of a bound for a box chosen blindly among independent cells, that of its
  // p-value.
  double log_p(const Box& box, double log_bound) const;
  // The chance of a false alarm is shared out among the sizes of a side. log_p() shares it equally,
  // and this is what it would lose if each size k got a share in proportion to 1 / k.
  double saving_if_small(const Box& box) const;
  // The design effect of a typical run, which is 1 unless the correlation is strong.
  double price_factor() const;

 private:
  // Elements k apart have the correlation first * decay^(k - 1).
  struct Correlation {
    std::size_t mode;
    double first;
    double decay;
  };

  static double design_effect(const Correlation& correlation, const Elements& members);

  Constraints allowed_;
  double copies_;
  std::vector<Correlation> correlations_;
};

}  // namespace boxclust

#endif
