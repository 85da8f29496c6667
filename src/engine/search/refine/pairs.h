// Where small boxes hide: pairs of elements whose surprising cells lie on the same fibers.
//
// In sparse data every cell looks alike, so no single cell points to a ring of ten users among a
// million. But two of its users share ten items, where chance would give them none. This counts
// such shared fibers for every pair, within a budget that is linear in the stored cells.
#ifndef BOXCLUST_SEARCH_REFINE_PAIRS_H
#define BOXCLUST_SEARCH_REFINE_PAIRS_H

#include "search/refine/refit.h"

namespace boxclust {

struct Pairs {
  // Each pair with the elements of the fibers that it shares, the most surprising first.
  std::vector<Proposal> proposals;
  // Whether the budget left some pairs uncounted.
  bool cut_short = false;
};

Pairs find_pairs(const Model& model, const Cover& cover, double effort, Team& team);

}  // namespace boxclust

#endif
