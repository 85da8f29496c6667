// What each element of one mode would bring to a box, given the box's other modes and the other
// boxes of the model.
#ifndef BOXCLUST_REFINE_PROFILE_H
#define BOXCLUST_REFINE_PROFILE_H

#include "../climb/layout.h"
#include "../core/cover.h"

namespace boxclust {

// Sums over a set of cells. A cell is shut if another box fits it at or above the box's level.
struct Worth {
  double sum = 0;
  double count = 0;
  double shut_sum = 0;
  double shut_count = 0;
  double taken = 0;  // what other boxes already gain on the open cells

  double open_sum() const { return sum - shut_sum; }
  double open_count() const { return count - shut_count; }
  double mean() const { return count > 0 ? sum / count : 0; }
  // The fall in RSS from lifting the open cells to `level`.
  double gain(double level) const {
    return level * (2 * open_sum() - level * open_count()) - taken;
  }
  void add(const Worth& other, double sign = 1) {
    sum += sign * other.sum;
    count += sign * other.count;
    shut_sum += sign * other.shut_sum;
    shut_count += sign * other.shut_count;
    taken += sign * other.taken;
  }
};

// Numbers distinct strings of words as they come.
class Interner {
 public:
  void reset(std::size_t words, std::size_t most);
  Index number(const Word* bits);
  Index size() const { return size_; }
  const Word* bits(Index number) const { return &strings_[number * words_]; }

 private:
  std::size_t words_ = 1;
  Index size_ = 0;
  std::vector<Word> strings_;
  std::vector<Index> slots_;
};

// Not for sharing between threads.
class Profiler {
 public:
  Profiler(const Layout& layout, const Context& context);

  // Profiles the members of `mode` and, with `outsiders`, every other element that could join at
  // about this `level`. Box `skip` of the cover is left out.
  void profile(const Box& box, std::size_t mode, double level, const Cover& cover, std::size_t skip,
               bool outsiders);
  const Elements& elements() const { return elements_; }
  const Worth& of(Index element) const { return worths_[element]; }

 private:
  // The members of one mode, grouped by the boxes that hold them.
  struct Classes {
    Interner names;
    std::vector<Elements> members;
  };

  Index choose_reach(const Box& box) const;
  bool find_relevant(const Box& box, std::size_t skip);
  void include(Index element);
  void add_entries(const Box& box, Index reach, bool overlaps);
  void add_totals(const Box& box);
  void classify(const Box& box);
  void add_covered();
  void add_group(const Word* bits, const std::vector<Cell>& products, const Index* first,
                 const Index* last);
  template <class Use>
  void with_core_sums(Index length, Use use);

  void add_at_level(Worth& worth, double level, double sum, double count) const {
    const double shut = level >= level_ ? 1 : 0;
    worth.shut_sum += shut * sum;
    worth.shut_count += shut * count;
    worth.taken += (1 - shut) * level * (2 * sum - level * count);
  }

  const Layout& layout_;
  const Context& context_;
  double mask_sign_;
  BoxMarks marks_;
  std::optional<SliceBaseline> baseline_;
  // The call in progress.
  const Cover* cover_ = nullptr;
  std::size_t mode_ = 0;
  double level_ = 0;
  Index core_reach_ = 0;
  std::vector<Word> relevant_;
  Elements elements_;
  Elements covered_;
  Buffer<Worth> worths_;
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
