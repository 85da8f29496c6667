#include "stream/peeler.h"

#include <array>

namespace boxclust {

// A detour through other slices may visit one cell for every so many of the hub's. Each visit
// misses the cache, and a detour that proves too long is wasted.
constexpr std::size_t kDetourCost = 32;

const std::vector<const Index*>* Peeler::late_links(Index hub, Position after) {
  const std::size_t most = cells_.degree(hub) / kDetourCost;
  late_slices_.clear();
  if (moved_.size() > most || !order_.add_slices_after(after, most, late_slices_)) return nullptr;
  for (const Index slice : moved_) {
    if (order_.position(slice) <= after) late_slices_.push_back(slice);
  }
  // Each cell has one slice of every mode, so the cheapest mode alone leads to them all.
  const auto mode_of = [&](Index slice) { return seniority_[slice] / kSeniorityStep; };
  std::array<std::size_t, kMaxModes> costs{};
  for (const Index slice : late_slices_)
    costs[mode_of(slice)] += cells_.modes() == 2 ? 1 : cells_.degree(slice);
  costs[mode_of(hub)] = most + 1;
  const auto via = static_cast<std::size_t>(
      std::min_element(costs.begin(), costs.begin() + cells_.modes()) - costs.begin());
  if (costs[via] > most) return nullptr;
  late_links_.clear();
  for (const Index slice : late_slices_) {
    if (mode_of(slice) == via) cells_.add_shared_links(hub, mode_of(hub), slice, late_links_);
  }
  return &late_links_;
}

inline void Peeler::mark(Index slice, Index place) {
  if (states_[slice].place == kUnread) marked_.push_back(slice);
  states_[slice].place = place;
}

// The slice's sum over what is left.
Weight Peeler::read(Index slice) {
  const std::vector<Index>& links = cells_.links(slice);
  const std::size_t first = runs_.back();
  if (links_.size() < first + links.size()) links_.resize(2 * (first + links.size()));
  // Whether a cell is left is a coin toss, so this loop does not branch on it.
  const Index** kept = links_.data() + first;
  const auto* late = is_hub(slice) ? late_links(slice, cursor_) : nullptr;
  with_mode_count(cells_.modes(), [&](auto modes) {
    const auto keep_if_left = [&](const Index* link) {
      bool left = is_left(link[1]);
      for (std::size_t i = 2; i < modes; ++i) left &= is_left(link[i]);
      *kept = link;
      kept += left ? 1 : 0;
    };
    if (late != nullptr) {
      for (const Index* link : *late) keep_if_left(link);
      return;
    }
    for (const Index *link = links.data(), *end = link + links.size(); link != end; link += modes)
      keep_if_left(link);
  });
  Weight sum = 0;
  for (const Index** link = links_.data() + first; link != kept; ++link)
    sum += cells_.balance(**link).value;
  states_[slice].run = static_cast<Index>(runs_.size() - 1);
  runs_.push_back(static_cast<std::size_t>(kept - links_.data()));
  return sum;
}

inline void Peeler::put(std::size_t place, const Node& node) {
  queue_[place] = node;
  states_[node.slice].place = static_cast<Index>(place);
}

inline void Peeler::sift_up(std::size_t place) {
  const Node node = queue_[place];
  for (; place > 0 && precedes(node, queue_[(place - 1) / 2]); place = (place - 1) / 2)
    put(place, queue_[(place - 1) / 2]);
  put(place, node);
}

// The slice must have been read.
void Peeler::enqueue(Index slice, Weight sum) {
  if (states_[slice].place >= kPeeled) moved_.push_back(slice);
  mark(slice, 0);
  queue_.push_back({sum, slice});
  sift_up(queue_.size() - 1);
  const Index run = states_[slice].run;
  with_mode_count(cells_.modes(), [&](auto modes) {
    for (std::size_t k = runs_[run], end = runs_[run + 1]; k < end; ++k) {
      for (std::size_t i = 1; i < modes; ++i) {
        const Index other = links_[k][i];
        const Position position = order_.position(other);
        // One test, since two would each be a coin toss.
        if ((states_[other].place == kUnread ? position : to_) >= to_) continue;
        mark(other, kAwaited);
        awaited_.emplace_back(position, other);
        std::push_heap(awaited_.begin(), awaited_.end(), std::greater<>());
      }
    }
  });
}

// A slice that is peeled before its old turn leaves its neighbours with less than the old order
// allowed for, so they join the queue.
inline void Peeler::take_cells(Index slice, bool early) {
  const Index run = states_[slice].run;
  mark(slice, kPeeled);
  // With an empty queue, only a slice that goes early can matter to another.
  if (queue_.empty() && !early) return;
  disturbed_.clear();
  with_mode_count(cells_.modes(), [&](auto modes) {
    for (std::size_t k = runs_[run], end = runs_[run + 1]; k < end; ++k) {
      const Index* link = links_[k];
      bool gone = false;
      for (std::size_t i = 1; i < modes; ++i) gone |= states_[link[i]].place == kPeeled;
      for (std::size_t i = 1; i < modes && !gone; ++i) {
        const Index place = states_[link[i]].place;
        if (place == kAwaited && early) disturbed_.push_back(link[i]);
        if (place >= kPeeled) continue;
        queue_[place].sum -= cells_.balance(link[0]).value;
        if (place > 0 && precedes(queue_[place], queue_[(place - 1) / 2])) sift_up(place);
      }
    }
  });
  for (const Index other : disturbed_) {
    if (states_[other].place == kAwaited) enqueue(other, read(other));
  }
}

inline void Peeler::visit_awaited() {
  const auto [position, slice] = awaited_.front();
  std::pop_heap(awaited_.begin(), awaited_.end(), std::greater<>());
  awaited_.pop_back();
  if (states_[slice].place != kAwaited) return;
  cursor_ = position;
  const Weight sum = read(slice);
  if (sum == order_.item(slice).sum) {
    take_cells(slice, false);
  } else {
    enqueue(slice, sum);
  }
}

inline void Peeler::peel_least(Position before) {
  const Node least = queue_.front();
  const Node last = queue_.back();
  const std::size_t size = queue_.size() - 1;
  std::size_t place = 0;
  for (std::size_t child = 1; child < size; place = child, child = 2 * place + 1) {
    child += child + 1 < size && precedes(queue_[child + 1], queue_[child]) ? 1 : 0;
    if (precedes(last, queue_[child])) break;
    put(place, queue_[child]);
  }
  put(place, last);
  queue_.pop_back();
  cursor_ = order_.before(before);
  if (!cells_.links(least.slice).empty())
    peeled_.push_back({{least.sum, least.slice, order_.is_kept(least.slice)}, before});
  take_cells(least.slice, order_.position(least.slice) > cursor_);
}

Weight Peeler::repeel(const Elements& displaced, Position after, Position to, const Poll& poll) {
  cursor_ = after;
  to_ = to;
  runs_.assign(1, 0);
  moved_ = displaced;
  Weight peak = 0;
  try {
    for (const Index slice : displaced) mark(slice, 0);
    for (const Index slice : displaced) {
      if (poll) poll();
      enqueue(slice, read(slice));
    }
    while (!queue_.empty()) {
      if (poll) poll();
      const Position stop = awaited_.empty() ? Ordering::kEnd : awaited_.front().first;
      const Position higher = order_.first_reaching(cursor_, queue_.front().sum, stop);
      if (higher > stop) {
        visit_awaited();
      } else {
        peak = std::max(peak, queue_.front().sum);
        peel_least(higher);
      }
    }
  } catch (...) {
    reset();
    throw;
  }
  order_.move(moved_, peeled_);
  reset();
  return peak;
}

inline void Peeler::reset() {
  for (const Index slice : marked_) states_[slice] = {};
  marked_.clear();
  queue_.clear();
  awaited_.clear();
  moved_.clear();
  peeled_.clear();
}

}  // namespace boxclust
