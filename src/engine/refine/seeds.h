// Where the search looks for new boxes.
#ifndef BOXCLUST_REFINE_SEEDS_H
#define BOXCLUST_REFINE_SEEDS_H

#include "refit.h"

namespace boxclust {

class Seeder {
 public:
  // `key` comes from the host's generator, and fixes every later choice.
  Seeder(const Shifted& shifted, const Layout& layout, std::uint64_t key)
      : shifted_(shifted), layout_(layout), state_(key) {}

  // Cells that the model underfits, the more likely the greater their residual.
  void add_cells(const Cover& cover, std::size_t count, std::vector<Seed>& seeds);
  // A denser part or a fainter halo of a box.
  void add_variant(const Fitted& parent, std::vector<Seed>& seeds);
  std::size_t below(std::size_t size);

 private:
  double uniform();

  const Shifted& shifted_;
  const Layout& layout_;
  std::uint64_t state_;
};

}  // namespace boxclust

#endif
