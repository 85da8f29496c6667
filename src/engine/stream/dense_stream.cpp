#include "dense_stream.h"

#include <algorithm>
#include <utility>

namespace boxclust {

using Position = Ordering::Position;

void DenseStream::reserve_slices(std::size_t count) {
  cells_.reserve_slices(count);
  order_.reserve_slices(count);
  peeler_.reserve_slices(count);
  if (count > seniority_.size()) seniority_.resize(count);
}

void DenseStream::set_birth(Index slice, std::size_t mode, std::uint64_t birth) {
  seniority_[slice] = mode * kModeStep + birth;
  births_ = std::max(births_, birth + 1);
}

Index DenseStream::set(const Index* cell, Index entry, const Balance& balance) {
  const Weight change = balance.value - (entry == kNone ? 0 : cells_.balance(entry).value);
  if (change == 0) return entry;
  if (entry == kNone) {
    for (std::size_t mode = 0; mode < cells_.modes(); ++mode) {
      if (cells_.links(cell[mode]).empty()) set_birth(cell[mode], mode, births_);
    }
    entry = cells_.insert(cell);
  }
  cells_.balance(entry) = balance;
  mass_ += change;
  if (balance.value == 0) cells_.erase(std::exchange(entry, kNone));
  if (change > 0) {
    increase(cell, change);
  } else {
    decrease(cell, -change);
  }
  return entry;
}

Index DenseStream::first_of(const Index* cell) const {
  return *std::min_element(cell, cell + cells_.modes(), [&](Index a, Index b) { return order_.position(a) < order_.position(b); });
}

bool DenseStream::is_inside(const Index* cell) const {
  return std::all_of(cell, cell + cells_.modes(), [&](Index slice) { return order_.is_kept(slice); });
}

Weight DenseStream::repeel(const Index* cell, Position from, Position to) {
  seeds_.clear();
  for (std::size_t mode = 0; mode < cells_.modes(); ++mode) {
    if (order_.position(cell[mode]) < to || cells_.links(cell[mode]).empty()) seeds_.push_back(cell[mode]);
  }
  return peeler_.repeel(cells_, seniority_, order_, seeds_, from, to);
}

void DenseStream::keep(const Ordering::Suffix& suffix) {
  box_ = suffix;
  order_.keep_from(suffix.from);
}

// Lemma 3.7 of the supplement.
void DenseStream::increase(const Index* cell, Weight change) {
  const Index first = first_of(cell);
  const Position from = order_.position(first);
  Weight peak = (from == 0 ? 0 : order_.item(first).sum) + change;
  const Position to = order_.first_reaching(from, peak);
  if (is_inside(cell)) box_.mass += change;
  if (order_.are_adjacent(from, to)) {
    order_.add_to_sum(first, change);
  } else {
    peak = repeel(cell, from, to);
  }
  if (to_double(peak) < box_.score()) return;
  const Ordering::Suffix best = order_.densest_suffix(box_.score());
  if (best.score() > box_.score()) keep(best);
}

// Lemma 3.11.
void DenseStream::decrease(const Index* cell, Weight change) {
  const Index first = first_of(cell);
  const Position place = order_.position(first);
  const Weight peak = order_.peak_up_to(place);
  const Position from = std::min(place, order_.first_reaching(0, peak - change + 1));
  const bool inside = is_inside(cell);
  const bool emptied = std::any_of(cell, cell + cells_.modes(), [&](Index slice) { return cells_.links(slice).empty(); });
  if (from == place && !emptied) {
    // Nothing before the first slice is high enough to be overtaken.
    order_.add_to_sum(first, -change);
  } else {
    repeel(cell, from, order_.first_reaching(place, peak));
  }
  if (inside) keep(order_.densest_suffix(to_double(peak - change) / static_cast<double>(cells_.modes()) * (1 - 1e-12)));
}

Index DenseStream::fill(const Index* cell, const Balance& more) {
  Index entry = cells_.find(cell);
  if (entry == kNone) entry = cells_.insert(cell);
  cells_.balance(entry).value += more.value;
  cells_.balance(entry).doubt += more.doubt;
  mass_ += more.value;
  return entry;
}

void DenseStream::peel(const Elements& slices, const std::function<void()>& poll) {
  peeler_.repeel(cells_, seniority_, order_, slices, 0, Ordering::kEnd, poll);
  keep(order_.densest_suffix(0));
}

void DenseStream::arrange(const std::vector<Ordering::Item>& items) {
  order_.merge(0, {}, items);
  for (Index entry = 0; entry < cells_.end(); ++entry) {
    const Weight value = cells_.balance(entry).value;
    order_.add_to_sum(first_of(cells_.cell(entry)), value);
    if (is_inside(cells_.cell(entry))) box_.mass += value;
  }
  for (const Ordering::Item& item : items) box_.size += item.kept ? 1 : 0;
}

}  // namespace boxclust
