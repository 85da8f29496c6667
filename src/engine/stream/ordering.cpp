#include "stream/ordering.h"

#include <algorithm>
#include <utility>

namespace boxclust {

// Smaller chunks would be quicker to change, but cost more to keep track of than to read.
constexpr std::size_t kLeastCapacity = 12;

std::vector<Ordering::Item> Ordering::items() const {
  std::vector<Item> all;
  for (const Index id : order_)
    all.insert(all.end(), chunks_[id].items.begin(), chunks_[id].items.end());
  return all;
}

Elements Ordering::kept_slices() const {
  Elements slices;
  for (const Index id : order_) {
    if (chunks_[id].kept == 0) continue;
    for (const Item& item : chunks_[id].items) {
      if (item.kept) slices.push_back(item.slice);
    }
  }
  return slices;
}

Ordering::Position Ordering::before(Position position, std::size_t count) const {
  while (position != 0 && count > offset_of(position)) {
    count -= offset_of(position) + 1;
    position = before(position - offset_of(position));
  }
  return position == 0 ? 0 : position - count;
}

bool Ordering::add_slices_after(Position after, std::size_t most, Elements& slices) const {
  std::size_t offset = after == 0 ? 0 : offset_of(after) + 1;
  std::size_t count = 0;
  for (std::size_t rank = rank_of(after); rank < order_.size(); ++rank) {
    count += chunk(rank).items.size();
    if (count > most + offset) return false;
  }
  for (std::size_t rank = rank_of(after); rank < order_.size(); ++rank, offset = 0) {
    for (const std::vector<Item>& items = chunk(rank).items; offset < items.size(); ++offset)
      slices.push_back(items[offset].slice);
  }
  return true;
}

Ordering::Position Ordering::first_reaching(Position after, Weight least, Position last) const {
  std::size_t offset = after == 0 ? 0 : offset_of(after) + 1;
  const std::size_t ranks = std::min(order_.size(), rank_of(last) + 1);
  for (std::size_t rank = rank_of(after); rank < ranks; ++rank, offset = 0) {
    if (chunk(rank).peak < least) continue;
    const std::vector<Item>& items = chunk(rank).items;
    for (const std::size_t end = rank == rank_of(last) ? offset_of(last) + 1 : items.size();
         offset < end; ++offset) {
      if (items[offset].sum >= least) return at(rank, offset);
    }
  }
  return kEnd;
}

Weight Ordering::peak_between(Position from, Position last) const {
  Weight peak = 0;
  std::size_t offset = offset_of(from);
  for (std::size_t rank = rank_of(from); rank <= rank_of(last); ++rank, offset = 0) {
    const Chunk& own = chunk(rank);
    if (offset == 0 && rank < rank_of(last)) peak = std::max(peak, own.peak);
    const std::size_t end = rank == rank_of(last) ? offset_of(last) + 1 : own.items.size();
    for (; peak < own.peak && offset < end; ++offset) peak = std::max(peak, own.items[offset].sum);
  }
  return peak;
}

// Counts an item in or out. If none is left at the peak, the peak must be found again.
inline void Ordering::tally(Chunk& own, const Item& item, bool in) {
  own.total += in ? item.sum : -item.sum;
  if (item.kept) in ? ++own.kept : --own.kept;
  if (item.sum < own.peak) return;
  if (item.sum > own.peak) own.at_peak = 0;
  own.peak = item.sum;
  in ? ++own.at_peak : --own.at_peak;
}

void Ordering::find_peak(Chunk& own) {
  Weight peak = 0;
  Index count = 0;
  for (const Item& item : own.items) peak = std::max(peak, item.sum);
  for (const Item& item : own.items) count += item.sum == peak ? 1 : 0;
  own.peak = peak;
  own.at_peak = count;
}

void Ordering::add_to_sum(Index slice, Weight change) {
  Chunk& own = chunks_[places_[slice].chunk];
  Item& item = own.items[places_[slice].offset];
  tally(own, item, false);
  item.sum += change;
  tally(own, item, true);
  if (own.at_peak == 0) find_peak(own);
  if (change > 0) own.surplus += to_double(change);
}

void Ordering::append(Index id, const Item* first, const Item* last) {
  Chunk& own = chunks_[id];
  for (const Item* item = first; item != last; ++item) {
    places_[item->slice] = {id, static_cast<Index>(own.items.size())};
    own.items.push_back(*item);
    tally(own, *item, true);
  }
  own.rate = -1;
}

Index Ordering::new_chunk() {
  if (free_.empty()) {
    free_.push_back(static_cast<Index>(chunks_.size()));
    chunks_.emplace_back();
    ranks_.push_back(0);
  }
  const Index id = free_.back();
  free_.pop_back();
  return id;
}

void Ordering::move(const Elements& removed, const std::vector<Insertion>& insertions) {
  if (order_.empty()) {
    order_.push_back(new_chunk());
    ranks_[order_[0]] = at(0, 0);
  }
  touched_.clear();
  const auto touch = [&](Position position) {
    const std::size_t rank = std::min(rank_of(position), order_.size() - 1);
    Index& first = chunks_[order_[rank]].first_change;
    if (first == kNone) touched_.push_back(static_cast<Index>(rank));
    first = static_cast<Index>(
        std::min({std::size_t{first}, offset_of(position), chunk(rank).items.size()}));
  };
  for (const Index slice : removed) {
    if (places_[slice].chunk == 0) continue;
    touch(position(slice));
    const Place place = std::exchange(places_[slice], {});
    tally(chunks_[place.chunk], chunks_[place.chunk].items[place.offset], false);
    chunks_[place.chunk].items[place.offset].slice = kNone;
    --size_;
  }
  for (const Insertion& insertion : insertions) touch(insertion.before);
  size_ += insertions.size();
  if (touched_.size() > 1) std::sort(touched_.begin(), touched_.end());
  auto next = insertions.begin();
  bool lopsided = false;
  for (const Index rank : touched_) {
    Chunk& own = chunks_[order_[rank]];
    const Index first = std::exchange(own.first_change, kNone);
    const Index id = order_[rank];
    const std::size_t length = own.items.size();
    const Position end = rank + 1 == order_.size() ? kEnd : at(rank, length - 1);
    auto last = next;
    while (last != insertions.end() && last->before <= end) ++last;
    const std::size_t most = length - first + static_cast<std::size_t>(last - next);
    if (scratch_.size() < most) scratch_.resize(most);
    Item* merged = scratch_.data();
    for (const Item* item = own.items.data() + first;; ++next) {
      const Item* stop =
          own.items.data() + (next == last ? length : std::min(length, offset_of(next->before)));
      for (; item < stop; ++item) {
        *merged = *item;
        merged += item->slice != kNone ? 1 : 0;
      }
      if (next == last) break;
      tally(own, *merged++ = next->item, true);
    }
    own.items.resize(first + static_cast<std::size_t>(merged - scratch_.data()));
    Index offset = first;
    for (const Item* item = scratch_.data(); item != merged; ++item, ++offset) {
      own.items[offset] = *item;
      places_[item->slice] = {id, offset};
    }
    if (own.at_peak == 0) find_peak(own);
    own.rate = -1;
    lopsided = lopsided || own.items.size() > 2 * capacity_ || own.items.empty();
  }
  if (lopsided || order_.size() > 2 * size_ / capacity_ + 2) rebalance();
}

// Splits the chunks that are too long, drops the empty and joins short neighbours.
void Ordering::rebalance() {
  capacity_ = std::max<std::size_t>(
      kLeastCapacity, static_cast<std::size_t>(std::sqrt(static_cast<double>(size_))));
  std::vector<Index> order;
  order.reserve(order_.size() + 2);
  for (const Index id : order_) {
    const std::size_t length = chunks_[id].items.size();
    const std::size_t before = order.empty() ? 0 : chunks_[order.back()].items.size();
    if (length == 0 || (before > 0 && 2 * (before + length) <= 3 * capacity_)) {
      if (length > 0)
        append(order.back(), chunks_[id].items.data(), chunks_[id].items.data() + length);
      chunks_[id] = {};
      free_.push_back(id);
      continue;
    }
    order.push_back(id);
    const std::size_t parts = length > 2 * capacity_ ? length / capacity_ : 1;
    if (parts == 1) continue;
    const std::vector<Item> all = std::exchange(chunks_[id], {}).items;
    for (std::size_t part = 0; part < parts; ++part) {
      if (part > 0) order.push_back(new_chunk());
      append(order.back(), all.data() + length * part / parts,
             all.data() + length * (part + 1) / parts);
    }
  }
  order_.swap(order);
  for (std::size_t rank = 0; rank < order_.size(); ++rank) ranks_[order_[rank]] = at(rank, 0);
}

// Whether a suffix that starts in this chunk may score `least`, with `tail` after the chunk.
bool Ordering::may_score(const Chunk& own, const Suffix& tail, double least) {
  const double slope = own.rate > least ? static_cast<double>(own.items.size()) : 1;
  return own.rate < 0 || to_double(tail.mass) + own.surplus + (own.rate - least) * slope >=
                             least * static_cast<double>(tail.size);
}

// visit(suffix) for those that start in the chunk and score about `least` or more, shortest first.
template <class Visit>
void Ordering::scan_suffixes(std::size_t rank, Suffix suffix, double least, Visit visit) {
  Chunk& own = chunks_[order_[rank]];
  const double lacking =
      least * static_cast<double>(suffix.size) * (1 - kTie) - to_double(suffix.mass);
  double surplus = -least;
  double running = 0;
  for (std::size_t offset = own.items.size(); offset-- > 0;) {
    suffix = {at(rank, offset), suffix.mass + own.items[offset].sum, suffix.size + 1};
    running += to_double(own.items[offset].sum) - least;
    surplus = std::max(surplus, running);
    if (running + kTie * least * static_cast<double>(own.items.size()) >= lacking) visit(suffix);
  }
  own.rate = least;
  own.surplus = surplus;
}

// First the best score, then the longest suffix that ties with it: apart, neither need read the
// many chunks that merely tie.
Ordering::Suffix Ordering::densest_suffix(double least) {
  // The densest suffix starts with a sum of at least its score.
  const Weight needed = to_weight(least * (1 - 2 * kTie));
  std::size_t first = 0;
  while (first < order_.size() && chunk(first).peak < needed) ++first;
  tails_.resize(order_.size() + 1);
  Suffix tail;
  tails_[order_.size()] = tail;
  for (std::size_t rank = order_.size(); rank-- > first;) {
    tail.mass += chunk(rank).total;
    tail.size += chunk(rank).items.size();
    tails_[rank] = tail;
    if (to_double(tail.mass) > least * static_cast<double>(tail.size)) least = tail.score();
  }
  for (std::size_t rank = first; rank < order_.size(); ++rank) {
    if (!may_score(chunk(rank), tails_[rank + 1], least * (1 + kTie / 100))) continue;
    scan_suffixes(rank, tails_[rank + 1], least,
                  [&](const Suffix& suffix) { least = std::max(least, suffix.score()); });
  }
  Suffix best;
  for (std::size_t rank = first; rank < order_.size() && best.size == 0; ++rank) {
    if (!may_score(chunk(rank), tails_[rank + 1], least * (1 - 2 * kTie))) continue;
    scan_suffixes(rank, tails_[rank + 1], least, [&](const Suffix& suffix) {
      if (suffix.score() >= least * (1 - kTie)) best = suffix;
    });
  }
  return best;
}

void Ordering::keep_from(Position from) {
  for (std::size_t rank = 0; rank < order_.size(); ++rank) {
    Chunk& own = chunks_[order_[rank]];
    const std::size_t length = own.items.size();
    const std::size_t first = rank == rank_of(from)  ? offset_of(from)
                              : rank < rank_of(from) ? length
                                                     : 0;
    if (rank != rank_of(from) && own.kept == length - first) continue;
    for (std::size_t offset = 0; offset < length; ++offset)
      own.items[offset].kept = offset >= first;
    own.kept = static_cast<Index>(length - first);
  }
}

}  // namespace boxclust
