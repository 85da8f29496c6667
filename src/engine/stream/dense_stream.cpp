#include "stream/dense_stream.h"

#include <algorithm>
#include <utility>

namespace boxclust {

// A bound on the score is lowered by this share, so that rounding cannot rule out the best box.
// More only reads more of the order.
constexpr double kBoundSlack = 1e-9;

// A look back along the order covers this many slices, and each further one this many times more.
constexpr std::size_t kFirstReach = 4;

// A Crowd takes over from this many cells, if the cells for each slice are so many times the mean
// weight of a cell. With fewer or heavier cells, sums lie far apart and the Peeler's repairs are
// short. The two may break ties differently, so these limits bear on the scores.
constexpr std::size_t kLeastCrowd = 4096;
constexpr std::size_t kCrowding = 2;

// Up to this many steps are quicker to search again and again than to put in a heap.
constexpr std::ptrdiff_t kFewSteps = 16;

using Position = Ordering::Position;

void DenseStream::reserve_slices(std::size_t count) {
  cells_.reserve_slices(count);
  order_.reserve_slices(count);
  peeler_.reserve_slices(count);
  crowd_.reserve_slices(count);
  if (count > seniority_.size()) seniority_.resize(count);
}

void DenseStream::set_birth(Index slice, std::size_t mode, std::uint64_t birth) {
  seniority_[slice] = mode * kModeStep + birth;
  births_ = std::max(births_, birth + 1);
}

// This depends only on what a saved stream holds, so that saving changes no later score.
bool DenseStream::is_crowded(Weight change) const {
  const std::size_t cells = cells_.size();
  return cells >= kLeastCrowd && cells_.modes() == 2 && order_.size() <= Crowd::kMostSlices &&
         fractions_ == 0 && is_whole(change) &&
         std::max(mass_, mass_ + change) < Crowd::kMassLimit &&
         cells * cells >= kCrowding * order_.size() * static_cast<std::size_t>(mass_ >> 64U);
}

void DenseStream::add_to_cell(Index entry, Weight change) {
  Weight& value = cells_.balance(entry).value;
  fractions_ -= is_whole(value) ? 0 : 1;
  value += change;
  fractions_ += is_whole(value) ? 0 : 1;
  mass_ += change;
}

Index DenseStream::set(const Index* cell, Index entry, const Balance& balance) {
  const Weight change = balance.value - (entry == kNone ? 0 : cells_.balance(entry).value);
  if (change == 0) return entry;
  const bool crowded = is_crowded(change);
  crowded ? crowd_.prepare() : crowd_.forget();
  if (entry == kNone) {
    for (std::size_t mode = 0; mode < cells_.modes(); ++mode) {
      if (cells_.links(cell[mode]).empty()) set_birth(cell[mode], mode, births_);
    }
    entry = cells_.insert(cell);
  }
  add_to_cell(entry, change);
  cells_.balance(entry).doubt = balance.doubt;
  if (balance.value == 0) cells_.erase(std::exchange(entry, kNone));
  if (change > 0) {
    increase(cell, change, crowded);
  } else {
    decrease(cell, -change, crowded);
  }
  return entry;
}

Index DenseStream::first_of(const Index* cell) const {
  return *std::min_element(cell, cell + cells_.modes(), [&](Index a, Index b) {
    return order_.position(a) < order_.position(b);
  });
}

bool DenseStream::is_inside(const Index* cell) const {
  return std::all_of(cell, cell + cells_.modes(),
                     [&](Index slice) { return order_.is_kept(slice); });
}

void DenseStream::keep(const Ordering::Suffix& suffix) {
  box_ = suffix;
  order_.keep_from(suffix.from);
}

// Lemma 3.7 of the supplement. Gives the greatest new sum.
Weight DenseStream::repair_increase(const Index* cell, Weight change) {
  const Index first = first_of(cell);
  const Position from = order_.position(first);
  Weight peak = (from == 0 ? 0 : order_.item(first).sum) + change;
  const Position to = order_.first_reaching(from, peak);
  if (from != 0 && to != Ordering::kEnd && order_.before(to) == from) {
    order_.add_to_sum(first, change);
  } else {
    displaced_.clear();
    std::copy_if(cell, cell + cells_.modes(), std::back_inserter(displaced_),
                 [&](Index slice) { return order_.position(slice) == from; });
    peak = peeler_.repeel(displaced_, from, to);
  }
  return peak;
}

void DenseStream::increase(const Index* cell, Weight change, bool crowded) {
  if (is_inside(cell)) box_.mass += change;
  const Weight peak = crowded ? crowd_.increase(cell, change) : repair_increase(cell, change);
  if (to_double(peak) < box_.score()) return;
  const Ordering::Suffix best = order_.densest_suffix(box_.score());
  if (best.score() > box_.score()) keep(best);
}

// Nothing overtakes a hub while it holds `peak`, so only its links from there on matter. Null if
// reading all its links is quicker.
const std::vector<const Index*>* DenseStream::deciding_links(Index hub, Position place,
                                                             Weight peak) {
  for (std::size_t reach = kFirstReach;; reach *= kFirstReach) {
    const Position after = order_.before(place, reach);
    const auto* links = peeler_.late_links(hub, after);
    if (links == nullptr || after == 0) return links;
    Weight sum = 0;
    for (const Index* link : *links) {
      if (order_.earliest(link + 1, cells_.modes() - 1) > after)
        sum += cells_.balance(link[0]).value;
    }
    if (sum >= peak) return links;
  }
}

// The first position before `place` where this slice, which is not before it, has less than the
// slice that is peeled there. Or kEnd.
Position DenseStream::first_overtaken(Index slice, Position place, Weight peak) {
  const std::vector<Index>& links = cells_.links(slice);
  // Its sum falls in steps, as the first slices of its cells go.
  if (steps_.size() < links.size()) steps_.resize(links.size());
  std::size_t count = 0;
  Weight last_sum = 0;
  with_mode_count(cells_.modes(), [&](auto modes) {
    const auto add_step = [&](const Index* link) {
      const Position earliest = order_.earliest(link + 1, modes - 1);
      last_sum += cells_.balance(link[0]).value & -static_cast<Weight>(earliest >= place);
      steps_[count] = {earliest, link[0]};
      count += earliest < place ? 1 : 0;
    };
    if (const auto* late = peeler_.is_hub(slice) ? deciding_links(slice, place, peak) : nullptr) {
      for (const Index* link : *late) add_step(link);
      return;
    }
    for (const Index *link = links.data(), *end = link + links.size(); link != end; link += modes)
      add_step(link);
  });
  const Position start =
      last_sum < peak ? order_.first_reaching(0, last_sum + 1, place) : Ordering::kEnd;
  if (start >= place) return Ordering::kEnd;
  auto end = steps_.begin();
  for (std::size_t k = 0; k < count; ++k) {
    *end = steps_[k];
    end += end->position >= start ? 1 : 0;
  }
  // Only the last steps matter, back to where the sum reaches the peak, so only they are sorted.
  const auto earlier = [](const Step& a, const Step& b) { return a.position < b.position; };
  Weight sum = last_sum;
  auto step = end;
  const bool few = end - steps_.begin() <= kFewSteps;
  if (!few) std::make_heap(steps_.begin(), end, earlier);
  while (step != steps_.begin() && sum < peak) {
    if (few) {
      std::iter_swap(std::max_element(steps_.begin(), step, earlier), step - 1);
    } else {
      std::pop_heap(steps_.begin(), step, earlier);
    }
    sum += cells_.balance((--step)->entry).value;
  }
  for (Position after = order_.before(start);; ++step) {
    const Position last = step == end ? place : step->position;
    const Position found =
        sum < peak ? order_.first_reaching(after, sum + 1, last) : Ordering::kEnd;
    if (found != Ordering::kEnd || step == end) return found;
    sum -= cells_.balance(step->entry).value;
    after = last;
  }
}

// Lemma 3.11 bounds the region. Within it, only a slice of the cell can have come to lie too late,
// and mostly none has, so the region is narrowed to where one first does.
void DenseStream::repair_decrease(const Index* cell, Weight change, Weight peak) {
  const Index first = first_of(cell);
  const Position place = order_.position(first);
  const Position beyond = order_.first_reaching(place, peak);
  order_.add_to_sum(first, -change);
  Position from = Ordering::kEnd;
  displaced_.clear();
  for (std::size_t mode = 0; mode < cells_.modes(); ++mode) {
    const Index slice = cell[mode];
    if (cells_.links(slice).empty()) {
      displaced_.push_back(slice);
    } else if (order_.position(slice) < beyond) {
      const Position overtaken = first_overtaken(slice, place, peak);
      from = std::min(from, overtaken);
      if (overtaken != Ordering::kEnd) displaced_.push_back(slice);
    }
  }
  if (from != Ordering::kEnd) {
    peeler_.repeel(displaced_, order_.before(from),
                   order_.first_reaching(place, order_.peak_between(from, place)));
  } else if (!displaced_.empty()) {
    order_.move(displaced_, {});
  }
}

void DenseStream::decrease(const Index* cell, Weight change, bool crowded) {
  const Weight peak = order_.peak_between(0, order_.earliest(cell, cells_.modes()));
  const bool inside = is_inside(cell);
  crowded ? crowd_.decrease(cell, change, peak) : repair_decrease(cell, change, peak);
  if (inside)
    keep(order_.densest_suffix(to_double(peak - change) / static_cast<double>(cells_.modes()) *
                               (1 - kBoundSlack)));
}

Elements DenseStream::take_all(const std::vector<Loss>& losses, const Poll& poll) {
  Elements left;
  Elements emptied;
  Elements erased;
  Position last = 0;
  for (const Loss& loss : losses) {
    add_to_cell(loss.entry, -loss.weight);
    if (cells_.balance(loss.entry).value == 0) erased.push_back(loss.entry);
  }
  // The empty cells stay in the table until the peeling is through, so that it can be undone.
  try {
    for (const Ordering::Item& item : order_.items()) {
      poll();
      const std::vector<Index>& links = cells_.links(item.slice);
      std::size_t k = 0;
      while (k < links.size() && cells_.balance(links[k]).value == 0) k += cells_.modes();
      (k < links.size() ? left : emptied).push_back(item.slice);
      last = order_.position(item.slice);
    }
    peeler_.repeel(left, last, Ordering::kEnd, poll);
  } catch (...) {
    for (const Loss& loss : losses) add_to_cell(loss.entry, loss.weight);
    throw;
  }
  crowd_.forget();
  if (left.empty()) {
    cells_.clear(emptied);
  } else {
    for (const Index entry : erased) cells_.erase(entry);
  }
  order_.move(emptied, {});
  keep(order_.densest_suffix(0));
  return emptied;
}

Index DenseStream::fill(const Index* cell, const Balance& more) {
  Index entry = cells_.find(cell);
  if (entry == kNone) entry = cells_.insert(cell);
  add_to_cell(entry, more.value);
  cells_.balance(entry).doubt += more.doubt;
  return entry;
}

void DenseStream::peel(const Elements& slices, const Poll& poll) {
  peeler_.repeel(slices, 0, Ordering::kEnd, poll);
  keep(order_.densest_suffix(0));
}

void DenseStream::arrange(const std::vector<Ordering::Item>& items) {
  std::vector<Ordering::Insertion> insertions;
  insertions.reserve(items.size());
  for (const Ordering::Item& item : items) insertions.push_back({item, Ordering::kEnd});
  order_.move({}, insertions);
  for (Index entry = 0; entry < cells_.end(); ++entry) {
    const Weight value = cells_.balance(entry).value;
    order_.add_to_sum(first_of(cells_.cell(entry)), value);
    if (is_inside(cells_.cell(entry))) box_.mass += value;
  }
  for (const Ordering::Item& item : items) box_.size += item.kept ? 1 : 0;
}

}  // namespace boxclust
