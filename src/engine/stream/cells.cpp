#include "stream/cells.h"

#include <algorithm>

#include "core/hash.h"

namespace boxclust {

// A slice's list gives memory back once it has this much more room than it uses. Lower limits hold
// less memory, and copy more often.
constexpr std::size_t kSpareFactor = 4;
constexpr std::size_t kSpareLinks = 16;

// The hash table keeps this many slots for each cell. More shorten a search, and take memory.
constexpr std::size_t kSlotsPerCell = 3;

std::size_t CellTable::home(const Index* cell) const {
  std::uint64_t hash = 0;
  for (std::size_t mode = 0; mode < modes_; ++mode)
    hash = hash * 0x9e3779b97f4a7c15ULL + cell[mode];
  return mix(hash) & (slots_.size() - 1);
}

std::size_t CellTable::slot_of(const Index* cell) const {
  for (std::size_t slot = home(cell);; slot = (slot + 1) & (slots_.size() - 1)) {
    if (slots_[slot] == kNone) return slot;
    Index differ = 0;
    for (std::size_t mode = 0; mode < modes_; ++mode)
      differ |= cell[mode] ^ this->cell(slots_[slot])[mode];
    if (differ == 0) return slot;
  }
}

Index CellTable::insert(const Index* cell) {
  if (kSlotsPerCell * size() > slots_.size()) {
    std::vector<Index> old(2 * slots_.size(), kNone);
    old.swap(slots_);
    for (const Index entry : old) {
      if (entry != kNone) slots_[slot_of(this->cell(entry))] = entry;
    }
  }
  if (free_.empty()) {
    free_.push_back(end());
    balances_.emplace_back();
    cells_.resize(cells_.size() + modes_);
    places_.resize(cells_.size());
  }
  const Index entry = free_.back();
  free_.pop_back();
  slots_[slot_of(cell)] = entry;
  for (std::size_t mode = 0; mode < modes_; ++mode) {
    std::vector<Index>& links = links_[cell[mode]];
    cells_[entry * modes_ + mode] = cell[mode];
    places_[entry * modes_ + mode] = static_cast<Index>(links.size() / modes_);
    links.push_back(entry);
    for (std::size_t other = 0; other < modes_; ++other) {
      if (other != mode) links.push_back(cell[other]);
    }
  }
  return entry;
}

void CellTable::add_shared_links(Index slice, std::size_t mode, Index other,
                                 std::vector<const Index*>& shared) const {
  const auto add = [&](Index entry) {
    if (entry != kNone && cell(entry)[mode] == slice)
      shared.push_back(&links_[slice][places_[entry * modes_ + mode] * modes_]);
  };
  if (modes_ == 2) {
    const Index pair[] = {mode == 0 ? slice : other, mode == 0 ? other : slice};
    add(find(pair));
  } else {
    for (std::size_t k = 0; k < links_[other].size(); k += modes_) add(links_[other][k]);
  }
}

void CellTable::clear(const Elements& slices) {
  for (const Index slice : slices) links_[slice] = std::vector<Index>();
  CellTable empty(modes_);
  empty.links_.swap(links_);
  *this = std::move(empty);
}

void CellTable::erase(Index entry) {
  // Later entries of the same run move back, so that the table needs no tombstones.
  const std::size_t mask = slots_.size() - 1;
  std::size_t hole = slot_of(cell(entry));
  for (std::size_t slot = (hole + 1) & mask; slots_[slot] != kNone; slot = (slot + 1) & mask) {
    if (((slot - home(cell(slots_[slot]))) & mask) < ((slot - hole) & mask)) continue;
    slots_[hole] = slots_[slot];
    hole = slot;
  }
  slots_[hole] = kNone;
  for (std::size_t mode = 0; mode < modes_; ++mode) {
    std::vector<Index>& links = links_[cell(entry)[mode]];
    const std::size_t last = links.size() - modes_;
    const Index place = places_[entry * modes_ + mode];
    places_[links[last] * modes_ + mode] = place;
    for (std::size_t i = 0; i < modes_; ++i) links[place * modes_ + i] = links[last + i];
    links.resize(last);
    if (links.capacity() > kSpareFactor * last + kSpareLinks * modes_) links.shrink_to_fit();
  }
  balances_[entry] = {};
  free_.push_back(entry);
}

}  // namespace boxclust
