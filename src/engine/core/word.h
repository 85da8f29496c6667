// These functions keep a set of small numbers as bits, 64 to a word.
#ifndef BOXCLUST_CORE_WORD_H
#define BOXCLUST_CORE_WORD_H

#include "core/box.h"

namespace boxclust {

using Word = std::uint64_t;
constexpr std::size_t kWordBits = 64;

constexpr std::size_t words_for(std::size_t bits) { return round_up(bits, kWordBits) / kWordBits; }

inline void set_bit(Word* words, std::size_t bit) {
  words[bit / kWordBits] |= Word{1} << bit % kWordBits;
}

inline bool has_bit(const Word* words, std::size_t bit) {
  return (words[bit / kWordBits] >> bit % kWordBits & 1U) != 0;
}

// The word must not be 0.
inline std::size_t first_bit(Word word) { return static_cast<std::size_t>(__builtin_ctzll(word)); }

}  // namespace boxclust

#endif
