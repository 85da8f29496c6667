// Which family suits a tensor's values, on which scale, and which margins its baseline has.
#ifndef BOXCLUST_MODEL_FAMILY_CHOICE_H
#define BOXCLUST_MODEL_FAMILY_CHOICE_H

#include <optional>

#include "data/margins.h"
#include "model/constraints.h"
#include "model/expectation.h"

namespace boxclust {

struct FamilyChoice {
  // Values beyond this many units are all alike to every family, and their squares fit a float.
  static constexpr double kFarthest = 1e15;

  float to_float(double value) const {
    return static_cast<float>(std::clamp(units.to_model(value), -kFarthest, kFarthest));
  }

  Family family;
  Units units;
  // Most cells are equal, so their variance says nothing of the scatter of the others.
  bool fixed_scale = false;
};

// The family for a baseline with margins. `counted` values are counts
// of rows, or come from a table.
FamilyChoice choose_family(const Tensor& tensor, const Margins& margins, bool counted,
                           bool exposed);
// The units for a family that the user named. Throws if it cannot hold the values.
FamilyChoice adopt_family(Family family, const Tensor& tensor, const Margins& margins,
                          bool may_log = false);

// A box with a single member in a mode of a matrix is only that element's outliers. So where the
// family allows for those, this asks for two members in each of the two longest modes.
Constraints exclude_outliers(Constraints constraints, Family family);

// What the baseline is made of.
struct BaselineTerms {
  // Whether each element of the mode has its own weight.
  std::vector<bool> has_margin;
  // Each set of modes whose joint margin is discounted too.
  std::vector<std::vector<std::size_t>> interactions;
  // If set, the baseline of every cell, in the data's units.
  std::optional<double> number;
};

}  // namespace boxclust

#endif
