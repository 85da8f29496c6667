// This is DenseStream (Shin and others, 2017). As cells change, it keeps a box whose score is at
// least 1/N of the best possible, for N modes.
//
// It keeps the slices in the order in which peeling would remove them (see peeler.h), and takes the
// box from the end of that order. A change to a cell disturbs only a part of the order, and only
// that part is peeled again.
#ifndef BOXCLUST_STREAM_DENSE_STREAM_H
#define BOXCLUST_STREAM_DENSE_STREAM_H

#include "stream/crowd.h"

namespace boxclust {

class DenseStream {
 public:
  explicit DenseStream(std::size_t modes)
      : cells_(modes), peeler_(cells_, seniority_, order_), crowd_(cells_, seniority_, order_) {}

  void reserve_slices(std::size_t count);
  const CellTable& cells() const { return cells_; }
  const Ordering& order() const { return order_; }
  const Ordering::Suffix& box() const { return box_; }
  Weight mass() const { return mass_; }
  std::uint64_t birth(Index slice) const { return seniority_[slice] & (kModeStep - 1); }

  // Sets a cell, whose entry may be kNone, to a balance that is not negative. Gives its entry.
  Index set(const Index* cell, Index entry, const Balance& balance);

  struct Loss {
    Weight weight;
    Index entry;
  };
  // Takes many weights from their cells at once, and peels what is left afresh. Gives the slices
  // left with no cell. If `poll` throws, nothing has changed.
  Elements take_all(const std::vector<Loss>& losses, const Poll& poll);

  // To build in one go: fill every cell, give each slice its birth, then peel() or arrange().
  Index fill(const Index* cell, const Balance& more);
  void set_birth(Index slice, std::size_t mode, std::uint64_t birth);
  void peel(const Elements& slices, const Poll& poll);
  // Takes this order and these kept slices, and works out their sums.
  void arrange(const std::vector<Ordering::Item>& items);

  static constexpr std::uint64_t kModeStep = kSeniorityStep;

 private:
  bool is_crowded(Weight change) const;
  void add_to_cell(Index entry, Weight change);
  void increase(const Index* cell, Weight change, bool crowded);
  void decrease(const Index* cell, Weight change, bool crowded);
  Weight repair_increase(const Index* cell, Weight change);
  void repair_decrease(const Index* cell, Weight change, Weight peak);
  Index first_of(const Index* cell) const;
  bool is_inside(const Index* cell) const;
  const std::vector<const Index*>* deciding_links(Index hub, Ordering::Position place, Weight peak);
  Ordering::Position first_overtaken(Index slice, Ordering::Position place, Weight peak);
  void keep(const Ordering::Suffix& suffix);

  CellTable cells_;
  Ordering order_;

  // The mode, then the order in which the slices got their first cell.
  std::vector<std::uint64_t> seniority_;
  Peeler peeler_;
  Crowd crowd_;
  std::size_t fractions_ = 0;  // cells whose value is not whole
  std::uint64_t births_ = 0;
  Ordering::Suffix box_;  // a suffix when it was chosen; only its mass and size stay true
  Weight mass_ = 0;
  Elements displaced_;
  struct Step {
    Ordering::Position position;
    Index entry;
  };
  std::vector<Step> steps_;
};

}  // namespace boxclust

#endif
