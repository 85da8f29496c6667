// An Interner numbers distinct sets of bits. With one bit for each box, it groups the elements that
// belong to the same boxes.
#ifndef BOXCLUST_CORE_INTERNER_H
#define BOXCLUST_CORE_INTERNER_H

#include "core/hash.h"
#include "core/word.h"

namespace boxclust {

// Numbers distinct strings of words as they come.
class Interner {
 public:
  // Forgets all, and makes room for `most` strings of so many words.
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

inline void Interner::reset(std::size_t words, std::size_t most) {
  words_ = words;
  size_ = 0;
  strings_.clear();
  std::size_t slots = 4;
  while (slots < 2 * most) slots *= 2;
  slots_.assign(slots, 0);
}

inline Index Interner::number(const Word* bits) {
  Word hash = 0;
  for (std::size_t word = 0; word < words_; ++word) hash = mix(hash + bits[word]);
  for (std::size_t at = hash;; ++at) {
    Index& slot = slots_[at & (slots_.size() - 1)];
    if (slot == 0) {
      for (std::size_t word = 0; word < words_; ++word) strings_.push_back(bits[word]);
      slot = ++size_;
      return slot - 1;
    }
    Word differ = 0;
    for (std::size_t word = 0; word < words_; ++word)
      differ |= bits[word] ^ this->bits(slot - 1)[word];
    if (differ == 0) return slot - 1;
  }
}

}  // namespace boxclust

#endif
