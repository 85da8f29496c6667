// A tensor whose few huge values are lowered to a ceiling.
//
// Searches round values to a share of their range, and the test bins them. One stray value far
// above all others would make the rest look alike to both. With a ceiling, such a value is still
// the greatest, and the rest keep their differences. Reported figures use the values as given.
#ifndef BOXCLUST_MODEL_CAPPED_H
#define BOXCLUST_MODEL_CAPPED_H

#include "model/shifted.h"

namespace boxclust {

// How many times the span of the other values a ceiling leaves room for. More keeps large values
// apart, and less keeps small ones apart. Rounding has 60,000 steps to share, and the test few.
constexpr double kHeadroomForRounding = 512;
constexpr double kHeadroomForTest = 4;

class Capped {
 public:
  Capped(const Shifted& given, double headroom, Team& team);
  Capped(const Capped&) = delete;
  Capped& operator=(const Capped&) = delete;

  // False for most data, which is then neither copied nor changed.
  bool lowers_any() const { return capped_.has_value(); }
  const Shifted& shifted() const { return capped_ ? *capped_ : given_; }

 private:
  const Shifted& given_;
  std::vector<double> values_;
  Tensor tensor_;
  std::optional<Shifted> capped_;
};

}  // namespace boxclust

#endif
