// Which boxes are allowed. The search asks here before it changes a side of a box.
#ifndef BOXCLUST_MODEL_CONSTRAINTS_H
#define BOXCLUST_MODEL_CONSTRAINTS_H

#include <algorithm>

#include "core/box.h"

namespace boxclust {

struct Constraints {
  Constraints(std::vector<Index> sizes, const Undirected& pair)
      : dim(std::move(sizes)), undirected(pair), least(dim.size(), 1), most(dim) {
    // One vertex has no edge.
    if (undirected) least[undirected.first] = least[undirected.second] = 2;
  }

  // The second undirected mode follows the first, so it is no choice of its own.
  bool is_free(std::size_t mode) const { return mode != undirected.second; }
  std::size_t free_modes() const { return dim.size() - (undirected ? 1 : 0); }
  bool allows(std::size_t mode, std::size_t members) const {
    return members >= least[mode] && members <= most[mode];
  }
  bool allows(const Box& box) const {
    for (std::size_t mode = 0; mode < box.size(); ++mode) {
      if (!allows(mode, box[mode].size())) return false;
    }
    return true;
  }

  bool limits_sizes() const { return least != Constraints(dim, undirected).least || most != dim; }

  // Gives the box this side, which must be sorted, unless that leaves it no cell. Tells which.
  bool set_side(Box& box, std::size_t mode, Elements members) const {
    if (members.size() < (undirected.has(mode) ? 2U : 1U)) return false;
    if (undirected.has(mode)) box[undirected.partner(mode)] = members;
    box[mode] = std::move(members);
    return true;
  }

  std::vector<Index> dim;
  Undirected undirected;
  // The least and the greatest number of members in each mode.
  std::vector<Index> least;
  std::vector<Index> most;
};

}  // namespace boxclust

#endif
