// The answers of a cross-section as if all its cells were zeros, without visiting them.
//
// A zero's answer depends only on its base and on the boxes that hold it. So each weight is shared
// between the two nearest nodes of a grid, in a way that keeps its mean, and elements that the same
// boxes hold are pooled. The cost then follows the sides of a box, and not its area. The result is
// exact where an answer is linear in the base, as for Poisson counts, and otherwise within about
// 1%.
#ifndef BOXCLUST_MODEL_ZERO_SUMS_H
#define BOXCLUST_MODEL_ZERO_SUMS_H

#include "core/interner.h"
#include "model/expectation.h"
#include "model/holds.h"
#include "model/loops.h"

namespace boxclust {

// Where each element's weight lies among the nodes.
struct WeightGrid {
  struct Place {
    std::int32_t node;
    float share;  // that goes to the next node
  };

  WeightGrid() = default;
  WeightGrid(const Expectation& expectation, const std::vector<Index>& dim,
             const Undirected& undirected);
  void place_mode(const Expectation& expectation, std::size_t mode, const Undirected& undirected);
  double weight_of(std::int32_t node) const {
    const std::int32_t place = std::clamp(node, -kListedNodes, kListedNodes - 1) + kListedNodes;
    return listed_weights[static_cast<std::size_t>(place)];
  }

  // Nodes this far from 0 are beyond any weight, and beyond any product of them that matters.
  static constexpr std::int32_t kListedNodes = 1024;
  bool adds = false;
  double step = 1;
  std::vector<double> listed_weights;
  std::vector<std::vector<Place>> places;
  // For each vertex, the place of the weight of its edge with itself.
  std::vector<Place> loops;
};

// Each thread needs its own.
class ZeroSums {
 public:
  ZeroSums(const WeightGrid& grid, const Undirected& undirected, const Context& context)
      : grid_(grid),
        undirected_(undirected),
        team_(context.team),
        loops_(loops_for(context.kernels.instructions)) {}

  // Adds to sums[element], for each of `elements` of `mode`, the answers of its slice of the
  // cross-section of `box`.
  void add_slices(const Query& query, const Box& box, std::size_t mode, const Elements& elements,
                  const Cover& cover, const Holds& holds, Answers* sums);

 private:
  // So many cells at each node, for each set of boxes that holds some of them.
  struct Tally {
    struct Entry {
      std::int32_t node;
      double cells;
    };
    Interner sets;
    std::vector<std::size_t> begin;
    std::vector<Entry> entries;
    std::int32_t lowest = 0;
    std::int32_t highest = 0;
  };
  using Places = std::vector<WeightGrid::Place>;

  void begin_cross_section();
  void cross_with(const Elements& members, std::size_t mode, const Places& places);
  std::size_t most_sets(std::size_t elements) const;
  void open_tally(Tally& tally, std::size_t sets, std::int32_t lowest, std::int32_t highest);
  double* row_of(Tally& tally, const Word* a, const Word* b);
  void close_tally(Tally& tally);
  void add_to_elements(const Elements& elements, std::size_t mode, const Places& places,
                       double sign, Answers* sums);
  void pool_by_hold(const Word* set);
  Answers answer_at(std::int32_t node);

  const WeightGrid& grid_;
  Undirected undirected_;
  const Team& team_;
  const Loops& loops_;
  // The call in progress.
  Query query_{};
  const Cover* cover_ = nullptr;
  const Holds* holds_ = nullptr;
  Tally cross_;
  Tally side_;
  Tally product_;
  std::vector<double> rows_;
  std::vector<Word> bits_;
  // For each hold that occurs: a zero's answers at each node, and the cross-section's cells there.
  struct Table {
    std::vector<float> answers;
    std::vector<double> cells;
    std::int32_t first = 0;
    std::int32_t last = -1;
  };
  std::vector<Table> tables_;
  std::vector<Index> table_of_;
  std::vector<Index> pooled_;
  std::int32_t first_node_ = 0;
  std::vector<float> bases_;
};

}  // namespace boxclust

#endif
