// A Layout is a copy of a tensor, arranged for the searches.
//
// Values are scaled and rounded to integers, so a sum does not depend on its order, the threads or
// the vector width. Elements are renumbered by falling total, and that number is their rank. A
// tie-break then compares two ranks, and the elements that can matter come first.
#ifndef BOXCLUST_DATA_LAYOUT_H
#define BOXCLUST_DATA_LAYOUT_H

#include <optional>

#include "data/layer.h"
#include "data/margins.h"

namespace boxclust {

// A dense core of up to this many cells stays in the processor's cache, so it pays even if it is
// mostly empty. A higher limit would read more zeros from slow memory.
constexpr double kSmallCore = 1 << 22;
// A larger core would save time on dense data, and cost gigabytes.
constexpr double kMaxCore = 1 << 28;

struct Layout {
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
  Undirected undirected;
  std::vector<Elements> original;
  std::vector<Elements> rank;
  std::vector<std::vector<double>> totals;  // by rank
  double scale = 1;
  double ceiling = 1;   // the greatest value
  double rounding = 0;  // the most that a value was raised by
  bool totals_bound_sums = true;
  std::vector<bool> wide;  // whether the sums of a mode can pass 2^30
  DenseCore core;
  std::optional<Layer> values;
  // Marks the unobserved cells, or the observed ones where those are the few.
  std::optional<Layer> mask;
  bool mask_is_observed = false;

 protected:
  Layout(const Tensor& tensor, const Margins& margins);
  // Ranks the elements and sizes the core, once `scale` and `ceiling` are set. With `filled`, the
  // core holds every cell.
  void arrange(const Margins& margins, bool filled, Team& team);

 private:
  static Box renumber(const Box& box, const std::vector<Elements>& numbers);
};

}  // namespace boxclust

#endif
