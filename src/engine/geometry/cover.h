// Which boxes of a summary hold each element, as bits in order of falling strength. The strongest
// box that holds a cell is the first bit that all its elements have.
#ifndef BOXCLUST_GEOMETRY_COVER_H
#define BOXCLUST_GEOMETRY_COVER_H

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/buffer.h"
#include "core/word.h"

namespace boxclust {

constexpr std::size_t kNoBox = ~std::size_t{0};

// A box with its effect, in the numbering and units of whoever holds it.
struct Fitted {
  Box box;
  double effect = 0;  // negative for a box that is below the baseline
  double gain = 0;    // given the other boxes, when last measured
};

class Cover {
 public:
  explicit Cover(const std::vector<Index>& dim) : dim_(dim), held_(dim.size()) { assign({}); }

  void assign(const std::vector<Fitted>& boxes) {
    if (boxes.size() >= words_ * kWordBits) {
      words_ = boxes.size() / kWordBits + 1;
      bits_.clear();
      for (const Index size : dim_) bits_.emplace_back(size * words_);
    }
    std::vector<std::size_t>& order = box_of_;
    order.resize(boxes.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
      return std::abs(boxes[a].effect) > std::abs(boxes[b].effect);
    });
    effects_.assign(words_ * kWordBits, 0);
    bit_of_.resize(boxes.size());
    for (std::size_t bit = 0; bit < order.size(); ++bit) {
      effects_[bit] = boxes[order[bit]].effect;
      bit_of_[order[bit]] = bit;
    }
    for (std::size_t mode = 0; mode < dim_.size(); ++mode) mark(boxes, mode);
  }

  std::size_t words() const { return words_; }
  const Word* of(std::size_t mode, Index element) const { return &bits_[mode][element * words_]; }
  // In no mode do the boxes hold more elements than this.
  std::size_t most_held() const {
    std::size_t most = 0;
    for (const Elements& held : held_) most = std::max(most, held.size());
    return most;
  }
  std::size_t boxes() const { return box_of_.size(); }
  double effect_of_bit(std::size_t bit) const { return effects_[bit]; }
  // No box holds an element from here on.
  Index reach(std::size_t mode) const { return reach_[mode]; }

  void all_but(std::size_t box, std::vector<Word>& bits) const {
    bits.assign(words_, ~Word{0});
    if (box != kNoBox) bits[bit_of_[box] / kWordBits] ^= Word{1} << bit_of_[box] % kWordBits;
  }

  // The boxes other than `skip` that meet the cross-section of `box` along `mode`. Tells if any
  // does.
  bool find_crossing(const Box& box, std::size_t mode, std::size_t skip,
                     std::vector<Word>& bits) const {
    all_but(skip, bits);
    Word any = 0;
    for (std::size_t word = 0; word < words_; ++word) {
      for (std::size_t other = 0; other < box.size(); ++other) {
        if (other == mode) continue;
        Word met = 0;
        for (const Index element : box[other]) met |= of(other, element)[word];
        bits[word] &= met;
      }
      any |= bits[word];
    }
    return any != 0;
  }

  // The strongest effect up, plus the strongest effect down.
  double net_effect(const Cell& cell) const {
    double up = 0;
    double down = 0;
    for (std::size_t word = 0; word < words_; ++word) {
      for (Word bits = shared(cell, word, kNoMode); bits != 0; bits &= bits - 1) {
        const double effect = effects_[word * kWordBits + first_bit(bits)];
        up = std::max(up, effect);
        down = std::min(down, effect);
      }
    }
    return up + down;
  }

  // The last bit is never a box's, and stands for effect 0.
  double effect(const Word* a, const Word* b) const {
    std::size_t word = 0;
    while (word + 1 < words_ && (a[word] & b[word]) == 0) ++word;
    return effects_[word * kWordBits + first_bit((a[word] & b[word]) | Word{1} << (kWordBits - 1))];
  }
  double effect(const Cell& cell, const Word* among) const {
    return effects_[top_bit(cell, among)];
  }
  std::size_t top_box(const Cell& cell) const {
    const std::size_t bit = top_bit(cell, nullptr);
    return bit < box_of_.size() ? box_of_[bit] : kNoBox;
  }

  // visit(box) for those that the fiber through `cell` along `mode` crosses.
  template <class Visit>
  void for_each_crossed(const Cell& cell, std::size_t mode, Visit visit) const {
    for (std::size_t word = 0; word < words_; ++word) {
      for (Word bits = shared(cell, word, mode); bits != 0; bits &= bits - 1)
        visit(box_of_[word * kWordBits + first_bit(bits)]);
    }
  }

 private:
  Word shared(const Cell& cell, std::size_t word, std::size_t skip) const {
    Word bits = ~Word{0};
    for (std::size_t mode = 0; mode < dim_.size(); ++mode) {
      if (mode != skip) bits &= of(mode, cell[mode])[word];
    }
    return bits;
  }

  std::size_t top_bit(const Cell& cell, const Word* among) const {
    for (std::size_t word = 0; word < words_; ++word) {
      const Word bits = shared(cell, word, kNoMode) & (among != nullptr ? among[word] : ~Word{0});
      if (bits != 0) return word * kWordBits + first_bit(bits);
    }
    return words_ * kWordBits - 1;
  }

  void mark(const std::vector<Fitted>& boxes, std::size_t mode) {
    Word* bits = bits_[mode].data();
    for (const Index element : held_[mode]) std::fill_n(bits + element * words_, words_, 0);
    held_[mode].clear();
    reach_[mode] = 0;
    for (std::size_t box = 0; box < boxes.size(); ++box) {
      const Elements& members = boxes[box].box[mode];
      for (const Index element : members) {
        Word& word = bits[element * words_ + bit_of_[box] / kWordBits];
        if (word == 0) held_[mode].push_back(element);
        word |= Word{1} << bit_of_[box] % kWordBits;
      }
      reach_[mode] = std::max(reach_[mode], members.back() + 1);
    }
  }

  std::vector<Index> dim_;
  std::size_t words_ = 0;
  std::vector<Buffer<Word>> bits_;
  std::vector<Elements> held_;
  Cell reach_{};
  std::vector<double> effects_;
  std::vector<std::size_t> bit_of_;
  std::vector<std::size_t> box_of_;
};

}  // namespace boxclust

#endif
