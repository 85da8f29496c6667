// A ShiftedLayout is the layout of a tensor less its baseline, which is what least-squares searches
// add up.
//
// In units of 1 / scale, the shifted sum of a region is its sum in `values`, less `shift` for each
// observed cell, less the total of `baseline` if there is one.
#ifndef BOXCLUST_MODEL_SHIFTED_LAYOUT_H
#define BOXCLUST_MODEL_SHIFTED_LAYOUT_H

#include "data/layout.h"
#include "model/shifted.h"

namespace boxclust {

struct ShiftedLayout : Layout {
  ShiftedLayout(const Shifted& shifted, Team& team);

  double shift = 0;
  // A baseline by cell is subtracted from `values`, unless that would fill a large sparse tensor.
  // It is then kept here, by rank.
  std::optional<Baseline> baseline;
};

}  // namespace boxclust

#endif
