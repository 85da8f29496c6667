// These functions number the distinct values of a column, as match(x, unique(x)) would, to turn
// labels into elements.
#ifndef BOXCLUST_DATA_NUMBERING_H
#define BOXCLUST_DATA_NUMBERING_H

#include <algorithm>
#include <cstring>
#include <limits>

#include "core/box.h"
#include "core/hash.h"
#include "core/team.h"

namespace boxclust {

// Numbers the distinct keys from 1 as they first come, and gives the row where each first comes.
template <class Value>
std::vector<Index> number_keys(const Value* values, std::size_t rows, int* codes,
                               const Poll& poll) {
  struct Slot {
    std::uint64_t key;
    int code;
  };
  const auto key_at = [&](std::size_t row) {
    std::uint64_t key = 0;
    const void* bytes = static_cast<const void*>(values + row);
    std::memcpy(&key, bytes, sizeof(Value));  // NOLINT(bugprone-sizeof-expression)
    return key;
  };
  std::vector<Slot> slots(1024);
  // A row's slot is fetched this many rows early. Fewer wait for memory, and more crowd the cache.
  constexpr std::size_t kAhead = 12;
  const auto home = [&](std::uint64_t key) { return mix(key) & (slots.size() - 1); };
  const auto find = [&](std::uint64_t key) -> Slot& {
    std::size_t at = home(key);
    while (slots[at].code != 0 && slots[at].key != key) at = (at + 1) & (slots.size() - 1);
    return slots[at];
  };
  std::vector<Index> firsts;
  for (std::size_t row = 0; row < rows; ++row) {
    if (row % (kCellsPerJob * 16) == kCellsPerJob) poll();
    if (row > 0 && key_at(row) == key_at(row - 1)) {
      codes[row] = codes[row - 1];
      continue;
    }
    if (row + kAhead < rows) __builtin_prefetch(&slots[home(key_at(row + kAhead))]);
    Slot& slot = find(key_at(row));
    if (slot.code == 0) {
      firsts.push_back(static_cast<Index>(row));
      slot = {key_at(row), static_cast<int>(firsts.size())};
    }
    codes[row] = slot.code;
    if (2 * firsts.size() < slots.size()) continue;
    slots.assign(4 * slots.size(), Slot{});
    for (const Index first : firsts) find(key_at(first)) = {key_at(first), codes[first]};
  }
  return firsts;
}

// Whole numbers within a short range need no hashing, and are numbered in order.
std::vector<Index> number_integers(const int* values, std::size_t rows, int* codes,
                                   const Poll& poll) {
  int least = std::numeric_limits<int>::max();
  int most = std::numeric_limits<int>::min();
  for (std::size_t row = 0; row < rows; ++row) {
    least = std::min(least, values[row]);
    most = std::max(most, values[row]);
  }
  const auto place = [least](int value) {
    return static_cast<Index>(value) - static_cast<Index>(least);
  };
  if (place(most) >= std::min<std::size_t>(rows, 1U << 20U))
    return number_keys(values, rows, codes, poll);
  std::vector<Index> table(std::size_t{place(most)} + 1, 0);
  for (std::size_t row = rows; row > 0; --row)
    table[place(values[row - 1])] = static_cast<Index>(row);
  std::vector<Index> firsts;
  for (Index& entry : table) {
    if (entry != 0) firsts.push_back(entry - 1);
    entry = static_cast<Index>(firsts.size());
  }
  for (std::size_t row = 0; row < rows; ++row)
    codes[row] = static_cast<int>(table[place(values[row])]);
  return firsts;
}

}  // namespace boxclust

#endif
