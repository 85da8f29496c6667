// Puts a question of family.h to the cells of a cross-section, and adds up the answers by slice.
//
// Every pass of the likelihood families over the data goes through here: the search, the margins,
// the test and the figures.
#ifndef BOXCLUST_MODEL_CELL_WALKER_H
#define BOXCLUST_MODEL_CELL_WALKER_H

#include "core/marks.h"
#include "data/cell_store.h"
#include "model/zero_sums.h"

namespace boxclust {

// Each thread needs its own.
class CellWalker {
 public:
  // A number for each element of each mode. A cell's key is the sum of its elements' numbers.
  using Keys = std::vector<Elements>;
  // Answer k of cell i is at answers[k * kStride + i].
  using Visit = std::function<void(const Index* keys, const float* answers, std::size_t cells)>;
  // The cells that are answered in one go. More would no longer fit in the first cache.
  static constexpr std::size_t kBatch = 512;
  static constexpr std::size_t kStride = kBatch + kFloatPadding;

  CellWalker(const CellStore& store, const Expectation& expectation, const WeightGrid& grid,
             const Context& context);

  // Answers for the slice of each member of `mode` and, with `outsiders`, of each other element
  // that has a stored cell in the cross-section. Box `skip` of the cover is left out.
  void sum_slices(Question question, double effect, const Box& box, std::size_t mode,
                  const Cover& cover, std::size_t skip, bool outsiders);
  const Elements& elements() const { return elements_; }
  const Answers& of(Index element) const { return sums_[element]; }
  // What all calls have cost: see Profiler::work().
  std::size_t work() const { return work_; }
  Answers sum_box(Question question, double effect, const Box& box, const Cover& cover,
                  std::size_t skip);

  // The answers of each stored cell of the box. Where zeros are implied, they are what the cell's
  // value adds to those of a 0.
  void visit_cells(Question question, double effect, const Box& box, const Cover& cover,
                   const Keys& keys, const Visit& visit);

 private:
  void begin(Question question, double effect, const Box& box, std::size_t mode, const Cover& cover,
             std::size_t skip);
  static double fiber_cost(const Box& box, std::size_t mode);
  std::size_t quickest_mode(const Box& box) const;
  void list_crossings(std::size_t mode, Index element);
  template <class Use>
  void walk_fibers(const Box& box, std::size_t mode, Index from, Index to, Use use);
  void sum_fibers(const Box& box, std::size_t mode, bool outsiders);
  std::size_t choose_pivot(const Box& box, std::size_t open_mode, std::size_t preferred) const;
  template <class Count, class Position>
  void gather(Count modes, std::size_t pivot, Index element, std::size_t count, Position position);
  template <class Use>
  void walk_entries(const Box& box, std::size_t pivot, std::size_t open_mode, Use use);
  void turn_answers();
  void sum_entries(const Box& box, std::size_t mode, bool outsiders);

  const CellStore& store_;
  const Expectation& expectation_;
  const Team& team_;
  const Loops& loops_;
  ZeroSums zeros_;
  BoxMarks marks_;
  // The call in progress.
  Query query_{};
  const Cover* cover_ = nullptr;
  Holds holds_;
  Elements elements_;
  Buffer<Answers> sums_;
  // Not bytes, since a store of a byte makes the compiler read everything else again.
  Buffer<std::uint16_t> listed_;
  Buffer<Index> met_;
  std::size_t work_ = 0;
  // The cover's bits of the elements of one mode, in halves of words, which fit beside floats.
  std::vector<std::vector<std::uint32_t>> halves_;
  std::vector<Word> crossed_;
  std::vector<Crossing> crossings_;
  struct Batch {
    std::array<float, kStride> values, weights, scales, firsts, seconds;
    std::array<Index, kStride> keys, positions;
    std::array<float, kAnswers * kStride> answers;
    using Turned = float __attribute__((vector_size(kAnswers * sizeof(float))));
    Turned turned[kStride];
    // Entries of one slice, which end at this place in the batch.
    struct Stretch {
      Index element;
      Index end;
    };
    std::array<Stretch, kBatch> stretches;
    std::size_t stretch_count;
    std::size_t count;
  };
  Batch batch_{};
};

}  // namespace boxclust

#endif
