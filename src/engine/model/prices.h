// What a box must gain to pay for the choice of its members.
//
// Among many outsiders, a few always look good by chance. So a side of k members among d elements
// costs log choose(d, k), times twice the dispersion. Past half of the mode the price is flat.
// A whole mode is no choice, so it is free, except in a matrix, where it gives only a margin.
#ifndef BOXCLUST_MODEL_PRICES_H
#define BOXCLUST_MODEL_PRICES_H

#include "geometry/cover.h"
#include "model/constraints.h"

namespace boxclust {

class Prices {
 public:
  // A `dispersion` of 0 makes members free.
  Prices(const Constraints& constraints, double dispersion)
      : constraints_(&constraints),
        unit_(2 * dispersion * constraints.price_factor * constraints.undirected.copies()) {}

  double of_side(std::size_t mode, double members) const;
  double of_member(std::size_t mode, double members) const;
  // For an element that the tensor did not have. If all k others are in, the odds are k + 1 to 1.
  double of_newcomer(std::size_t mode, double members) const;
  double of_box(const Box& box) const;
  double net(const Fitted& fitted) const { return fitted.gain - of_box(fitted.box); }

 private:
  bool is_spanned(std::size_t mode, double members) const {
    return members == constraints_->dim[mode] && constraints_->dim.size() > 2;
  }

  const Constraints* constraints_;
  double unit_;
};

// The logarithm of the number of boxes that a search could have chosen in place of this one: for
// each mode, a number of members and then the members, or where the run begins.
double log_choices(const Box& box, const Constraints& allowed);

// The logarithm of a binomial coefficient. Unlike lgamma(), safe in threads.
double log_choose(double n, double k);

}  // namespace boxclust

#endif
