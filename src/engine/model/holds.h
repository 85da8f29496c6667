// What the other boxes of a summary do to the cells of one cross-section.
#ifndef BOXCLUST_MODEL_HOLDS_H
#define BOXCLUST_MODEL_HOLDS_H

#include "geometry/cover.h"
#include "model/family.h"

namespace boxclust {

class Holds {
 public:
  // The strongest box up and the strongest box down that hold a cell, each by its number among the
  // boxes of that sign that meet the cross-section, from 1. No box is 0.
  struct Pair {
    Index up = 0;
    Index down = 0;
  };

  // Leaves out box `skip` of the cover.
  void assign(const Cover& cover, const Box& box, std::size_t mode, std::size_t skip,
              Family family) {
    any_ = cover.find_crossing(box, mode, skip, relevant_);
    up_bits_.assign(relevant_.size(), 0);
    numbers_.resize(cover.boxes());
    ups_.assign(1, {});
    downs_.assign(1, {});
    by_bit_.fill({});
    for (std::size_t bit = 0; bit < cover.boxes(); ++bit) {
      if (!has_bit(relevant_.data(), bit)) continue;
      const double effect = cover.effect_of_bit(bit);
      numbers_[bit] = static_cast<Index>((effect > 0 ? ups_ : downs_).size());
      if (effect > 0) {
        set_bit(up_bits_.data(), bit);
        ups_.push_back(hold_of(family, effect));
      } else {
        downs_.push_back({0, static_cast<float>(-effect)});
      }
      if (bit < kWordBits) by_bit_[bit] = (effect > 0 ? ups_ : downs_).back();
    }
  }

  bool any() const { return any_; }
  bool any_of(const Word* bits) const {
    Word met = 0;
    for (std::size_t word = 0; word < relevant_.size(); ++word) met |= bits[word] & relevant_[word];
    return met != 0;
  }
  std::size_t words() const { return relevant_.size(); }
  const Word* relevant() const { return relevant_.data(); }

  // bits(word) gives the boxes that hold the cell.
  template <class Bits>
  Pair find(Bits bits) const {
    Pair found;
    for (std::size_t word = relevant_.size(); word-- > 0;) {
      const Word all = bits(word) & relevant_[word];
      const Word up = all & up_bits_[word];
      if (up != 0) found.up = numbers_[word * kWordBits + first_bit(up)];
      if (up != all) found.down = numbers_[word * kWordBits + first_bit(all ^ up)];
    }
    return found;
  }

  Hold of(Pair pair) const {
    return {ups_[pair.up].first, ups_[pair.up].second + downs_[pair.down].second};
  }
  // The same in one step, where the boxes fit one word and all that hold the cell are relevant.
  template <bool Downs>
  Hold of_word(Word bits) const {
    constexpr Word kNone = Word{1} << (kWordBits - 1);
    if constexpr (!Downs) return by_bit_[first_bit(bits | kNone)];
    const Word up = bits & up_bits_[0];
    return {by_bit_[first_bit(up | kNone)].first, by_bit_[first_bit((bits ^ up) | kNone)].second};
  }
  Hold of_bit(std::size_t bit) const {
    return (has_bit(up_bits_.data(), bit) ? ups_ : downs_)[numbers_[bit]];
  }
  std::size_t pairs() const { return ups_.size() * downs_.size(); }
  std::size_t number(Pair pair) const { return pair.up * downs_.size() + pair.down; }

 private:
  bool any_ = false;
  std::vector<Word> relevant_;
  std::vector<Word> up_bits_;
  std::vector<Index> numbers_;
  std::vector<Hold> ups_;
  std::vector<Hold> downs_;
  std::array<Hold, kWordBits> by_bit_;
};

}  // namespace boxclust

#endif
