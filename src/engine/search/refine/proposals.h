// Where the search looks for new boxes.
#ifndef BOXCLUST_SEARCH_REFINE_PROPOSALS_H
#define BOXCLUST_SEARCH_REFINE_PROPOSALS_H

#include "search/refine/refit.h"

namespace boxclust {

class Proposer {
 public:
  // `key` comes from the host's generator, and fixes every later choice.
  Proposer(const Model& model, std::uint64_t key) : model_(model), state_(key) {}

  // Cells that the model underfits, the more likely the greater their residual.
  void add_cells(const Cover& cover, std::size_t count, std::vector<Proposal>& proposals);
  // A denser part or a fainter halo of a box.
  void add_variant(const Fitted& parent, std::vector<Proposal>& proposals);
  std::size_t below(std::size_t size);

 private:
  double uniform();

  const Model& model_;
  std::uint64_t state_;
};

}  // namespace boxclust

#endif
