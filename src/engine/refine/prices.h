#ifndef BOXCLUST_REFINE_PRICES_H
#define BOXCLUST_REFINE_PRICES_H

#include "../climb/layout.h"
#include "../core/cover.h"

namespace boxclust {

// What a box must gain to pay for the choice of its members: among many outsiders, a few always
// look good by chance. It is 2 sigma^2 log choose(elements, members) a mode, flat past the half.
class Prices {
 public:
  // A `variance` of 0 makes members free.
  Prices(const Layout& layout, double variance)
      : layout_(&layout), unit_(2 * variance * layout.tie.copies()) {}

  double of_side(std::size_t mode, double members) const;
  double of_member(std::size_t mode, double members) const;
  double of_box(const Box& box) const;
  double net(const Fitted& fitted) const { return fitted.gain - of_box(fitted.box); }

 private:
  const Layout* layout_;
  double unit_;
};

// The logarithm of a binomial coefficient. Unlike lgamma(), safe in threads.
double log_choose(double n, double k);

}  // namespace boxclust

#endif
