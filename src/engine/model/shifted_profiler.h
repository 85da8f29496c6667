// This is the Profiler (see profiler.h) of the least-squares model: it tells what each element of a
// mode would bring to a box. It adds up whole fibers of the layout with vector instructions, and
// takes together the fibers that the same other boxes cross.
#ifndef BOXCLUST_MODEL_SHIFTED_PROFILER_H
#define BOXCLUST_MODEL_SHIFTED_PROFILER_H

#include "core/interner.h"
#include "model/profiler.h"
#include "model/shifted_layout.h"

namespace boxclust {

class ShiftedProfiler final : public Profiler {
 public:
  ShiftedProfiler(const ShiftedLayout& layout, const Context& context);

  void profile(const Box& box, std::size_t mode, double effect, const Cover& cover,
               std::size_t skip, bool outsiders) override;

 private:
  // The members of one mode, grouped by the boxes that hold them.
  struct Classes {
    Interner names;
    std::vector<Elements> members;
  };

  Index choose_reach(const Box& box) const;

  void include(Index element);
  void add_entries(const Box& box, Index reach, bool overlaps);
  void add_totals(const Box& box);
  void classify(std::size_t mode, const Elements& elements);
  void add_covered();
  void add_group(const Word* bits, const Elements& products, const Index* first, const Index* last);
  template <class Use>
  void with_core_sums(Index length, Use use);

  void add_at_effect(Worth& worth, double effect, double sum, double count) const {
    const double shut = effect >= effect_ ? 1 : 0;
    worth.shut_sum += shut * sum;
    worth.shut_count += shut * count;
    worth.taken += (1 - shut) * squares_gain(sum, count, 0.0, effect);
  }

  const ShiftedLayout& layout_;
  const Context& context_;
  double mask_sign_;
  BoxMarks marks_;
  std::optional<SliceBaseline> baseline_;
  // The call in progress.
  const Cover* cover_ = nullptr;
  std::size_t mode_ = 0;
  double effect_ = 0;
  Index core_reach_ = 0;
  std::vector<Word> relevant_;
  // By class of the profiled mode: what all its elements are worth alike.
  std::vector<Worth> class_worths_;
  Elements filled_words_;
  Buffer<std::uint8_t> included_;
  std::vector<Classes> classes_;
  Interner groups_;
  Box part_;
  std::vector<Word> bits_;
  Offsets offsets_;
  Elements scratch_;
  Buffer<std::int32_t> sums_;
  Buffer<std::int32_t> masked_;
};

}  // namespace boxclust

#endif
