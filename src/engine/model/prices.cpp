#include "model/prices.h"

#include <cmath>

namespace boxclust {
namespace {

// Stirling's series, within 1e-3 from 1 up.
double log_factorial(double n) {
  return n < 1 ? 0 : (n + 0.5) * std::log(n) - n + 0.9189385332046727 + 1 / (12 * n + 0.25);
}

}  // namespace

double log_choose(double n, double k) {
  return log_factorial(n) - log_factorial(k) - log_factorial(n - k);
}

double log_choices(const Box& box, const Constraints& allowed) {
  double total = 0;
  for (std::size_t mode = 0; mode < box.size(); ++mode) {
    const double size = allowed.dim[mode];
    const auto members = static_cast<double>(box[mode].size());
    if (allowed.is_free(mode))
      total += std::log(size) + (allowed.is_contiguous(mode) ? std::log(size - members + 1)
                                                             : log_choose(size, members));
  }
  return total;
}

double Prices::of_side(std::size_t mode, double members) const {
  const double size = constraints_->dim[mode];
  if (constraints_->is_contiguous(mode)) return unit_ * std::log(size);
  if (is_spanned(mode, members)) return 0;
  return unit_ > 0 ? unit_ * log_choose(size, std::min(members, std::floor(size / 2))) : 0;
}

double Prices::of_member(std::size_t mode, double members) const {
  const double size = constraints_->dim[mode];
  return unit_ > 0 && 2 * members < size ? unit_ * std::log((size - members) / members) : 0;
}

double Prices::of_newcomer(std::size_t mode, double members) const {
  return is_spanned(mode, members) ? -unit_ * std::log(members + 1) : of_member(mode, members);
}

double Prices::of_box(const Box& box) const {
  double price = 0;
  for (std::size_t mode = 0; mode < box.size(); ++mode) {
    if (constraints_->is_free(mode)) price += of_side(mode, static_cast<double>(box[mode].size()));
  }
  return price;
}

}  // namespace boxclust
