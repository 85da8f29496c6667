// A shifted tensor, arranged for search.
//
// Values are fixed-point integers, so a sum does not depend on its order, the threads or the
// vector width. Elements are renumbered by falling total, so a tie-break compares two numbers and
// the elements that can matter form a prefix.
#ifndef BOXCLUST_CLIMB_LAYOUT_H
#define BOXCLUST_CLIMB_LAYOUT_H

#include <optional>

#include "../tensor/shifted.h"
#include "layer.h"

namespace boxclust {

// In units of 1 / scale, the shifted sum of a region is its sum in `values`, less `shift` for each
// observed cell, less the total of `baseline` if there is one.
struct Layout {
  Layout(const Shifted& shifted, Team& team);

  Box to_ranks(const Box& box) const { return renumber(box, rank); }
  Box to_original(const Box& box) const { return renumber(box, original); }
  // The observed cells among `cells`, of which `masked` are set in the mask.
  double observed(double cells, double masked) const {
    return mask_is_observed ? masked : cells - masked;
  }
  // No slice of this lead element or a later one, with so many cells, sums to more in `values`.
  double lead_bound(Index element, double cells) const {
    if (!totals_bound_sums) return cells * ceiling;
    return std::min(cells * ceiling, totals[core.lead][element] + rounding * (cells + 1));
  }

  std::vector<Index> dim;
  Tie tie;
  std::vector<Elements> original;
  std::vector<Elements> rank;
  std::vector<std::vector<double>> totals;  // by rank
  double scale = 1;
  double shift = 0;
  double ceiling = 1;   // the greatest value
  double rounding = 0;  // the most that a value was raised by
  bool totals_bound_sums = true;
  std::vector<bool> wide;  // whether the sums of a mode can pass 2^30
  Core core;
  std::optional<Layer> values;
  // Marks the unobserved cells, or the observed ones where those are the few.
  std::optional<Layer> mask;
  bool mask_is_observed = false;
  // A baseline by cell is subtracted from `values`, unless that would fill a large sparse tensor.
  std::optional<Baseline> baseline;

 private:
  static Box renumber(const Box& box, const std::vector<Elements>& numbers);
};

}  // namespace boxclust

#endif
