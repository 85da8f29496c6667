#include "ordering.h"

#include <algorithm>
#include <utility>

namespace boxclust {

std::vector<Ordering::Item> Ordering::items() const {
  std::vector<Item> all;
  for (const Index id : order_) all.insert(all.end(), chunks_[id].items.begin(), chunks_[id].items.end());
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

Ordering::Position Ordering::first_reaching(Position after, Weight least) const {
  std::size_t offset = after == 0 ? 0 : offset_of(after) + 1;
  for (std::size_t rank = rank_of(after); rank < order_.size(); ++rank, offset = 0) {
    if (chunk(rank).peak < least) continue;
    const std::vector<Item>& items = chunk(rank).items;
    for (; offset < items.size(); ++offset) {
      if (items[offset].sum >= least) return at(rank, offset);
    }
  }
  return kEnd;
}

Weight Ordering::peak_up_to(Position last) const {
  Weight peak = 0;
  for (std::size_t rank = 0; rank < rank_of(last); ++rank) peak = std::max(peak, chunk(rank).peak);
  const Chunk& own = chunk(rank_of(last));
  for (std::size_t offset = 0; offset <= offset_of(last) && peak < own.peak; ++offset) peak = std::max(peak, own.items[offset].sum);
  return peak;
}

bool Ordering::are_adjacent(Position a, Position b) const {
  return b == a + 1 || (a != 0 && b == at(rank_of(a) + 1, 0) && offset_of(a) + 1 == chunk(rank_of(a)).items.size());
}

void Ordering::add_to_sum(Index slice, Weight change) {
  Chunk& own = chunks_[places_[slice].chunk];
  Weight& sum = own.items[places_[slice].offset].sum;
  const bool was_peak = sum == own.peak;
  sum += change;
  own.total += change;
  own.peak = std::max(own.peak, sum);
  if (change > 0) own.surplus += to_double(change);
  if (change < 0 && was_peak) summarize(places_[slice].chunk, own.items.size());
}

void Ordering::summarize(Index id, std::size_t moved_from) {
  Chunk& own = chunks_[id];
  Weight peak = 0;
  Weight total = 0;
  Index kept = 0;
  for (const Item& item : own.items) {
    peak = std::max(peak, item.sum);
    total += item.sum;
    kept += item.kept ? 1 : 0;
  }
  own.peak = peak;
  own.total = total;
  own.kept = kept;
  own.rate = -1;
  for (std::size_t offset = moved_from; offset < own.items.size(); ++offset) places_[own.items[offset].slice] = {id, static_cast<Index>(offset)};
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

void Ordering::merge(Position from, const Elements& moved, const std::vector<Item>& items) {
  if (order_.empty()) {
    order_.push_back(new_chunk());
    ranks_[order_[0]] = at(0, 0);
  }
  std::size_t leaving = 0;
  for (const Index slice : moved) {
    const Place place = std::exchange(places_[slice], {});
    if (place.chunk == 0) continue;
    chunks_[place.chunk].items[place.offset].slice = kNone;
    ++chunks_[place.chunk].leaving;
    ++leaving;
  }
  size_ += items.size() - leaving;
  auto next = items.begin();
  bool lopsided = false;
  std::size_t first = offset_of(from);
  for (std::size_t rank = rank_of(from); rank < order_.size() && (leaving > 0 || next != items.end()); ++rank, first = 0) {
    Chunk& own = chunks_[order_[rank]];
    const bool last = rank + 1 == order_.size();
    const auto is_due = [&](Weight sum) { return next != items.end() && next->sum <= sum; };
    if (own.leaving == 0 && !last && !is_due(own.peak)) continue;
    while (first < own.items.size() && own.items[first].slice != kNone && !is_due(own.items[first].sum)) ++first;
    scratch_.clear();
    for (std::size_t offset = first; offset < own.items.size(); ++offset) {
      const Item& item = own.items[offset];
      if (item.slice == kNone) continue;
      while (is_due(item.sum)) scratch_.push_back(*next++);
      scratch_.push_back(item);
    }
    // What is bound for the very start of the next chunk can as well refill this one.
    const Item* following = last ? nullptr : chunk(rank + 1).items.data();
    while (last ? next != items.end() : following->slice != kNone && is_due(following->sum)) scratch_.push_back(*next++);
    own.items.resize(first);
    own.items.insert(own.items.end(), scratch_.begin(), scratch_.end());
    leaving -= std::exchange(own.leaving, 0);
    summarize(order_[rank], first);
    lopsided = lopsided || own.items.size() > 2 * capacity_ || own.items.empty();
  }
  if (lopsided || order_.size() > 2 * size_ / capacity_ + 2) rebalance();
}

// Splits the chunks that are too long, drops the empty and joins short neighbours.
void Ordering::rebalance() {
  capacity_ = std::max<std::size_t>(16, static_cast<std::size_t>(std::sqrt(static_cast<double>(size_)) / 2));
  std::vector<Index> order;
  order.reserve(order_.size() + 2);
  for (const Index id : order_) {
    const std::size_t length = chunks_[id].items.size();
    const std::size_t before = order.empty() ? 0 : chunks_[order.back()].items.size();
    if (length == 0 || (before > 0 && 2 * (before + length) <= 3 * capacity_)) {
      if (length > 0) {
        std::vector<Item>& items = chunks_[order.back()].items;
        items.insert(items.end(), chunks_[id].items.begin(), chunks_[id].items.end());
        summarize(order.back(), before);
      }
      chunks_[id] = {};
      free_.push_back(id);
      continue;
    }
    order.push_back(id);
    const std::size_t parts = length > 2 * capacity_ ? length / capacity_ : 1;
    if (parts == 1) continue;
    const std::vector<Item> all = std::move(chunks_[id].items);
    for (std::size_t part = 0; part < parts; ++part) {
      if (part > 0) order.push_back(new_chunk());
      chunks_[order.back()].items.assign(all.data() + length * part / parts, all.data() + length * (part + 1) / parts);
      summarize(order.back(), 0);
    }
  }
  order_.swap(order);
  for (std::size_t rank = 0; rank < order_.size(); ++rank) ranks_[order_[rank]] = at(rank, 0);
}

Ordering::Suffix Ordering::densest_suffix(double least) {
  // The densest suffix starts with a sum of at least its score, and suffixes of whole chunks give a
  // score that it must reach.
  const auto first_able = [&](std::size_t rank) {
    const Weight needed = to_weight(least * (1 - 1e-12));
    while (rank < order_.size() && chunk(rank).peak < needed) ++rank;
    return rank;
  };
  Suffix tail;
  std::size_t first = first_able(0);
  for (std::size_t rank = order_.size(); rank-- > first;) {
    tail.mass += chunk(rank).total;
    tail.size += chunk(rank).items.size();
    if (to_double(tail.mass) > least * static_cast<double>(tail.size)) least = std::max(least, tail.score());
  }
  first = first_able(first);
  Suffix best;
  tail = {};
  for (std::size_t rank = order_.size(); rank-- > first;) {
    Chunk& own = chunks_[order_[rank]];
    const auto length = static_cast<double>(own.items.size());
    const double mass = to_double(tail.mass);
    const double surplus = own.surplus + (own.rate - least) * (own.rate > least ? length : 1);
    if (own.rate < 0 || mass + surplus >= least * (static_cast<double>(tail.size) - 1e-9 * (length + static_cast<double>(tail.size))) - 1e-9 * own.rate * length) {
      own.rate = least;
      own.surplus = -least;
      Suffix suffix = tail;
      double running = 0;
      for (std::size_t offset = own.items.size(); offset-- > 0;) {
        suffix = {at(rank, offset), suffix.mass + own.items[offset].sum, suffix.size + 1};
        running += to_double(own.items[offset].sum) - own.rate;
        own.surplus = std::max(own.surplus, running);
        if (to_double(suffix.mass) < least * static_cast<double>(suffix.size) * (1 - 1e-12) || suffix.score() < least) continue;
        best = suffix;
        least = suffix.score();
      }
    }
    tail.mass += own.total;
    tail.size += own.items.size();
  }
  return best;
}

void Ordering::keep_from(Position from) {
  for (std::size_t rank = 0; rank < order_.size(); ++rank) {
    Chunk& own = chunks_[order_[rank]];
    const std::size_t length = own.items.size();
    const std::size_t first = rank == rank_of(from) ? offset_of(from) : rank < rank_of(from) ? length : 0;
    if (rank != rank_of(from) && own.kept == length - first) continue;
    for (std::size_t offset = 0; offset < length; ++offset) own.items[offset].kept = offset >= first;
    own.kept = static_cast<Index>(length - first);
  }
}

}  // namespace boxclust
