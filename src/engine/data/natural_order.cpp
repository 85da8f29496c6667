#include "data/natural_order.h"

#include <algorithm>
#include <string>

#include "core/sort.h"

namespace boxclust {
namespace {

// With fewer labels, comparing them is quicker than setting up the counts of a radix sort.
constexpr std::size_t kManyLabels = 2000;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Appends bytes that sort naturally: lower case, and each number after its count of digits.
void append_key(std::string_view label, std::string& keys) {
  for (std::size_t i = 0; i < label.size();) {
    if (!is_digit(label[i])) {
      const char c = label[i++];
      keys += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
      continue;
    }
    while (i < label.size() && label[i] == '0') ++i;
    const std::size_t first = i;
    while (i < label.size() && is_digit(label[i])) ++i;
    // A count below 9 takes the place of one digit among the other characters.
    keys += static_cast<char>('0' + std::min<std::size_t>(i - first, 9));
    if (i - first >= 9) keys += static_cast<char>(std::min<std::size_t>(i - first, 127));
    keys.append(label.substr(first, i - first));
  }
}

}  // namespace

Elements natural_order(const std::vector<std::string_view>& labels, const Team& team) {
  struct Item {
    std::uint64_t head;  // the first bytes of the key, which settle most comparisons
    Index label;
  };
  std::string keys;
  std::vector<std::size_t> begin(1, 0);
  std::vector<Item> items;
  items.reserve(labels.size());
  for (const std::string_view label : labels) {
    team.check();
    append_key(label, keys);
    std::uint64_t head = 0;
    for (std::size_t i = begin.back(); i < begin.back() + sizeof(head); ++i) {
      head = head << 8U | (i < keys.size() ? static_cast<std::uint8_t>(keys[i]) : 0U);
    }
    items.push_back({head, static_cast<Index>(items.size())});
    begin.push_back(keys.size());
  }
  const auto key = [&](Index label) {
    return std::string_view(keys).substr(begin[label], begin[label + 1] - begin[label]);
  };
  const auto precedes = [&](const Item& a, const Item& b) {
    team.check();
    if (a.head != b.head) return a.head < b.head;
    const int order = key(a.label).compare(key(b.label));
    return order != 0 ? order < 0 : labels[a.label] < labels[b.label];
  };
  // Many labels are first parted by their heads, which leaves short runs to sort.
  const bool many = items.size() > kManyLabels;
  if (many) radix_sort(items, team, [](const Item& item) { return item.head; });
  for (auto from = items.begin(), to = from; from != items.end(); from = to) {
    while (to != items.end() && (!many || to->head == from->head)) ++to;
    std::sort(from, to, precedes);
  }
  Elements order;
  order.reserve(items.size());
  for (const Item& item : items) order.push_back(item.label);
  return order;
}

}  // namespace boxclust
