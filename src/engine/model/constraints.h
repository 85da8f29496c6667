// Which boxes are allowed. The search asks here before it changes a side of a box.
#ifndef BOXCLUST_MODEL_CONSTRAINTS_H
#define BOXCLUST_MODEL_CONSTRAINTS_H

#include <algorithm>

#include "core/box.h"

namespace boxclust {

struct Constraints {
  Constraints(std::vector<Index> sizes, const Undirected& pair)
      : dim(std::move(sizes)), undirected(pair), least(dim.size(), 1), most(dim), runs(dim.size()) {
    // One vertex has no edge.
    if (undirected) least[undirected.first] = least[undirected.second] = 2;
  }

  // The second undirected mode follows the first, so it is no choice of its own.
  bool is_free(std::size_t mode) const { return mode != undirected.second; }
  std::size_t free_modes() const { return dim.size() - (undirected ? 1 : 0); }
  bool allows(std::size_t mode, std::size_t members) const {
    return members >= least[mode] && members <= most[mode];
  }
  // Whether the search may give a box all the elements of the mode in one step.
  bool may_span(std::size_t mode) const { return !undirected.has(mode) && allows(mode, dim[mode]); }
  bool allows(const Box& box) const {
    for (std::size_t mode = 0; mode < box.size(); ++mode) {
      if (!allows(mode, box[mode].size()) || (is_contiguous(mode) && !is_run(mode, box[mode])))
        return false;
    }
    return true;
  }

  bool is_contiguous(std::size_t mode) const { return !runs[mode].element_at.empty(); }
  bool is_run(std::size_t mode, const Elements& members) const {
    const Elements& place_of = runs[mode].place_of;
    const auto [first, last] =
        std::minmax_element(members.begin(), members.end(),
                            [&](Index a, Index b) { return place_of[a] < place_of[b]; });
    return place_of[*last] - place_of[*first] + 1 == members.size();
  }
  // Whether any box is ruled out that the published methods allow.
  bool restricts() const {
    return least != Constraints(dim, undirected).least || most != dim ||
           std::any_of(runs.begin(), runs.end(),
                       [](const Order& order) { return !order.element_at.empty(); });
  }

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
  // For a mode in which a box is one unbroken run, the order of its elements. Otherwise empty.
  struct Order {
    Elements element_at;
    Elements place_of;
  };
  std::vector<Order> runs;
  // Members pay this many times their price, since correlated cells look good by chance more often.
  double price_factor = 1;
};

}  // namespace boxclust

#endif
