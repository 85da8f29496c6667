#ifndef BOXCLUST_CORE_SORT_H
#define BOXCLUST_CORE_SORT_H

#include <algorithm>
#include <numeric>

#include "box.h"

namespace boxclust {

// A stable counting sort by key(item), which is below `keys`. Gives where each key's items begin,
// and then where the last end.
template <class Item, class Key>
std::vector<std::size_t> sort_by_key(std::vector<Item>& items, std::size_t keys, Key key) {
  // Counted two places up, so that placing the items moves each beginning into place.
  std::vector<std::size_t> begin(keys + 2, 0);
  for (const Item& item : items) ++begin[std::size_t{key(item)} + 2];
  std::partial_sum(begin.begin(), begin.end(), begin.begin());
  std::vector<Item> sorted(items.size());
  for (const Item& item : items) sorted[begin[std::size_t{key(item)} + 1]++] = item;
  items.swap(sorted);
  begin.pop_back();
  return begin;
}

// The number of items that have one of these keys, given where each key's items begin.
inline std::size_t count_listed(const Elements& keys, const std::vector<std::size_t>& begin) {
  std::size_t count = 0;
  for (const Index key : keys) count += begin[key + 1] - begin[key];
  return count;
}

// The first mode of least cost(mode).
template <class Cost>
std::size_t cheapest_mode(std::size_t modes, Cost cost) {
  std::pair<std::size_t, std::size_t> least{cost(0), 0};
  for (std::size_t mode = 1; mode < modes; ++mode) least = std::min(least, {cost(mode), mode});
  return least.second;
}

inline Elements count_up_to(std::size_t size, std::size_t from = 0) {
  Elements numbers(size - from);
  std::iota(numbers.begin(), numbers.end(), static_cast<Index>(from));
  return numbers;
}

// Like erasing with remove_if(), but with no branch to mispredict.
template <class Keep>
void keep_if(Elements& items, Keep keep) {
  std::size_t count = 0;
  for (const Index item : items) {
    items[count] = item;
    count += keep(item) ? 1 : 0;
  }
  items.resize(count);
}

}  // namespace boxclust

#endif
