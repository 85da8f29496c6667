// A cell's shifted value is its value less its baseline, and least-squares fits work on these.
// Shifted holds a tensor with its baseline and subtracts on demand, so a sparse tensor stays
// sparse.
#ifndef BOXCLUST_MODEL_SHIFTED_H
#define BOXCLUST_MODEL_SHIFTED_H

#include <optional>

#include "core/context.h"
#include "model/baseline.h"

namespace boxclust {

// A sum of shifted values and the number of observed cells behind it.
struct Mass {
  double sum = 0;
  double count = 0;
};

struct Shifted {
  Shifted(const Tensor& data, Baseline::Kind kind, double number, Team& team)
      : tensor(data), margins(data, team), baseline(kind, number, margins) {}

  // A region's mass is that of its zeros, as if all its cells were absent, plus what each stored
  // cell adds. Where absent cells are unobserved, or there are none, the zeros have no mass.
  Mass added_by(const Cell& cell, double value) const {
    if (tensor.absent_is_zero)
      return std::isnan(value) ? Mass{baseline.at(cell), -1} : Mass{value, 0};
    return std::isnan(value) ? Mass{} : Mass{value - baseline.at(cell), 1};
  }

  // The RSS with no box, for the team's leader. Counts both directions of an edge.
  double null_rss(Team& team) const {
    if (!null_rss_) null_rss_ = find_null_rss(team);
    return *null_rss_;
  }

  const Tensor& tensor;
  Margins margins;
  Baseline baseline;

 private:
  double find_null_rss(Team& team) const;

  mutable std::optional<double> null_rss_;
};

// A value must pass its baseline by this share of itself to be above it. Less would take rounding
// for an excess, and more would miss a real one.
constexpr double kRounding = 1e-12;
inline bool is_above(double value, double baseline) { return value - baseline > kRounding * value; }

}  // namespace boxclust

#endif
