// A Dictionary numbers distinct strings from 1, as they first come.
#ifndef BOXCLUST_DATA_DICTIONARY_H
#define BOXCLUST_DATA_DICTIONARY_H

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace boxclust {

class Dictionary {
 public:
  // Any thread can make a key ahead of time.
  struct Key {
    explicit Key(std::string_view given)
        : text(given), hash(static_cast<std::uint32_t>(std::hash<std::string_view>()(given))) {}

    std::string_view text;
    std::uint32_t hash;
  };

  std::size_t size() const { return ends_.size() - 1; }
  std::string_view text(std::size_t number) const {
    return {&bytes_[ends_[number - 1]], ends_[number] - ends_[number - 1]};
  }

  void prefetch(const Key& key) const {
    __builtin_prefetch(&slots_[key.hash & (slots_.size() - 1)]);
  }

  int number(const Key& key) {
    Slot& slot = find(
        key.hash, [&](int number) { return text(static_cast<std::size_t>(number)) == key.text; });
    if (slot.number != 0) return slot.number;
    bytes_ += key.text;
    ends_.push_back(bytes_.size());
    slot = {key.hash, static_cast<int>(size())};
    if (2 * size() > slots_.size()) grow();
    return static_cast<int>(size());
  }

 private:
  struct Slot {
    std::uint32_t hash;
    int number;
  };

  template <class IsSame>
  Slot& find(std::uint32_t hash, IsSame is_same) {
    for (std::size_t at = hash;; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.number == 0 || (slot.hash == hash && is_same(slot.number))) return slot;
    }
  }

  void grow() {
    std::vector<Slot> old(4 * slots_.size());
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.number != 0) find(slot.hash, [](int) { return false; }) = slot;
    }
  }

  std::string bytes_;
  std::vector<std::size_t> ends_{0};
  std::vector<Slot> slots_ = std::vector<Slot>(4);
};

}  // namespace boxclust

#endif
