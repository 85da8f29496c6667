// Margins are the totals of a tensor, for each element and overall, from which baselines are made.
// Both directions of an undirected edge count.
#ifndef BOXCLUST_DATA_MARGINS_H
#define BOXCLUST_DATA_MARGINS_H

#include "core/team.h"
#include "data/tensor.h"

namespace boxclust {

struct Margins {
  // Throws if the tensor breaks the rules of its storage, so every computation starts here.
  Margins(const Tensor& tensor, Team& team);

  double slice_mean(std::size_t mode, Index element) const;

  std::vector<std::vector<double>> totals;
  std::vector<std::vector<Index>> stored;   // empty if dense
  std::vector<std::vector<Index>> missing;  // stored cells that are NaN; empty if none
  std::vector<double> slice_cells;          // the cells of one slice, by mode
  bool absent_is_observed = false;
  double observed = 0;
  double nonzero = 0;
  double mean = 0;
  double squares = 0;  // about the mean
  double lowest = 0;
  double highest = 0;
  bool complete = true;  // every cell is observed
};

// Adding up the margins reads every cell, and refuses a tensor that was damaged.
inline void check_cells(const Tensor& tensor, Team& team) { const Margins margins(tensor, team); }

}  // namespace boxclust

#endif
