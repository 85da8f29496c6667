// These functions sort and list items by whole-number keys, such as elements. They count instead of
// comparing, so they take linear time, and the sorts can be interrupted.
#ifndef BOXCLUST_CORE_SORT_H
#define BOXCLUST_CORE_SORT_H

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/team.h"
#include "core/word.h"

namespace boxclust {

// A stable counting sort by key(item), which is below `keys`. Gives where each key's items begin,
// and then where the last end. each_part(job) runs job(part) for each of `parts`.
template <class Item, class Key, class EachPart>
std::vector<std::size_t> sort_in_parts(std::vector<Item>& items, std::size_t keys, Key key,
                                       const Team& team, std::size_t parts, EachPart each_part) {
  const auto each_item = [&](std::size_t part, auto visit) {
    const std::size_t end = items.size() * (part + 1) / parts;
    for (std::size_t i = items.size() * part / parts; i < end;) {
      team.check();
      for (const std::size_t last = std::min(end, i + kCellsPerJob); i < last; ++i) visit(items[i]);
    }
  };
  // A part's counts become its next places. Those of the last part end up as the beginnings.
  std::vector<std::vector<std::size_t>> next(parts);
  each_part([&](std::size_t part) {
    next[part].assign(keys + 1, 0);
    each_item(part, [&, counts = next[part].data() + 1](const Item& item) { ++counts[key(item)]; });
  });
  for (std::size_t k = 1, total = 0; k <= keys; ++k) {
    for (std::vector<std::size_t>& own : next) total += std::exchange(own[k], total);
  }
  std::vector<Item> sorted(items.size());
  each_part([&](std::size_t part) {
    each_item(part, [&, places = next[part].data() + 1](const Item& item) {
      sorted[places[key(item)]++] = item;
    });
  });
  items.swap(sorted);
  return std::move(next.back());
}

template <class Item, class Key>
std::vector<std::size_t> sort_by_key(std::vector<Item>& items, std::size_t keys, const Team& team,
                                     Key key) {
  return sort_in_parts(items, keys, key, team, 1, [](auto job) { job(0); });
}

// The same on all threads, for the team's leader.
template <class Item, class Key>
void sort_together(std::vector<Item>& items, std::size_t keys, Team& team, Key key) {
  const std::size_t parts =
      std::clamp<std::size_t>(items.size() / (keys + kCellsPerJob), 1, team.size());
  sort_in_parts(items, keys, key, team, parts, [&](auto job) {
    team.for_each(parts, [&](std::size_t part, std::size_t) { job(part); });
  });
}

// The same for keys of 64 bits, a digit at a time. Digits that all keys share cost nothing.
template <class Item, class Key>
void radix_sort(std::vector<Item>& items, const Team& team, Key key) {
  // A larger base needs fewer passes, but its counts no longer fit the fastest cache.
  constexpr std::uint64_t kDigits = 2048;
  std::uint64_t varying = 0;
  for (const Item& item : items) varying |= key(item) ^ key(items[0]);
  while (varying != 0) {
    const std::size_t shift = first_bit(varying);
    sort_by_key(items, kDigits, team,
                [&](const Item& item) { return (key(item) >> shift) % kDigits; });
    varying &= ~((kDigits - 1) << shift);
  }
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
