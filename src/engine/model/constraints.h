// Which boxes are allowed. The search asks here before it changes a side of a box.
#ifndef BOXCLUST_MODEL_CONSTRAINTS_H
#define BOXCLUST_MODEL_CONSTRAINTS_H

#include "core/box.h"

namespace boxclust {

struct Constraints {
  std::vector<Index> dim;
  Undirected undirected;

  // The second undirected mode follows the first, so it is no choice of its own.
  bool is_free(std::size_t mode) const { return mode != undirected.second; }
  std::size_t free_modes() const { return dim.size() - (undirected ? 1 : 0); }
  // One vertex has no edge.
  std::size_t least_members(std::size_t mode) const { return undirected.has(mode) ? 2 : 1; }

  // Gives the box this side, which must be sorted, unless that is not allowed. Tells which.
  bool set_side(Box& box, std::size_t mode, Elements members) const {
    if (members.size() < least_members(mode)) return false;
    if (undirected.has(mode)) box[undirected.partner(mode)] = members;
    box[mode] = std::move(members);
    return true;
  }
};

}  // namespace boxclust

#endif
