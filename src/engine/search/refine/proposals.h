// Where the search looks for new boxes.
#ifndef BOXCLUST_SEARCH_REFINE_PROPOSALS_H
#define BOXCLUST_SEARCH_REFINE_PROPOSALS_H

#include "search/refine/refit.h"

namespace boxclust {

// One draw from the host's generator, which fixes every later choice of a search.
inline std::uint64_t draw_key(const Team& team) {
  return std::uint64_t{team.sample(std::size_t{1} << 31U, 1)[0]} << 32U;
}

class Proposer {
 public:
  // `key` comes from the host's generator, and fixes every later choice.
  Proposer(const Model& model, std::uint64_t key) : model_(model), state_(key) {}

  // Cells that the model underfits, the more likely the greater their residual.
  // With `sized`, each first grows to random sizes, which finds boxes too faint to grow by their
  // gain.
  void add_cells(const Cover& cover, std::size_t count, bool sized,
                 std::vector<Proposal>& proposals);
  // A denser part or a fainter halo of a box.
  void add_variant(const Fitted& parent, std::vector<Proposal>& proposals);
  // For when the large boxes are known.
  void keep_small() { greatest_share_ = kShareOfSmall; }
  std::size_t below(std::size_t size);

 private:
  // The sides that a small box is drawn with have at most this share of a long mode. A greater
  // share finds more of the boxes that thinning hid, and costs in proportion.
  static constexpr double kShareOfSmall = 1.0 / 64;

  double uniform();
  void draw_sizes(Proposal& proposal);
  void span_other_modes(Proposal& proposal);

  const Model& model_;
  std::uint64_t state_;
  double greatest_share_ = 0.5;
};

}  // namespace boxclust

#endif
