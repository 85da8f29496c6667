#include "peeler.h"

#include <algorithm>

namespace boxclust {

void Peeler::gather(const CellTable& cells, const Ordering& order, Index slice, Ordering::Position from, Ordering::Position to) {
  const std::size_t modes = cells.modes();
  const std::vector<Index>& links = cells.links(slice);
  const std::size_t first = ends_.back();
  if (links_.size() < first + links.size()) links_.resize(2 * (first + links.size()));
  // Whether a link counts is a coin toss, so these loops do not branch on it.
  const Index** kept = links_.data() + first;
  Weight sum = 0;
  for (const Index *link = links.data(), *end = link + links.size(); link != end; link += modes) {
    Ordering::Position earliest = order.position(link[1]);
    for (std::size_t i = 2; i < modes; ++i) earliest = std::min(earliest, order.position(link[i]));
    sum += cells.balance(link[0]).value & -static_cast<Weight>(earliest >= from);
    *kept = link;
    kept += earliest - from < to - from ? 1 : 0;
  }
  ends_.push_back(static_cast<std::size_t>(kept - links_.data()));
  queue_.push_back({sum, 0, numbers_[slice]});
  for (std::size_t k = first; k < ends_.back(); ++k) {
    for (std::size_t i = 1; i < modes; ++i) {
      const Index other = links_[k][i];
      if (numbers_[other] != 0 || order.position(other) >= to) continue;
      slices_.push_back(other);
      numbers_[other] = static_cast<Index>(slices_.size());
    }
  }
}

void Peeler::put(std::size_t place, const Node& node) {
  queue_[place] = node;
  places_[node.number] = static_cast<Index>(place);
}

Peeler::Node Peeler::pop() {
  std::size_t place = heaped_ ? 0 : static_cast<std::size_t>(std::min_element(queue_.begin(), queue_.end()) - queue_.begin());
  const Node least = queue_[place];
  const Node last = queue_.back();
  const std::size_t size = queue_.size() - 1;
  for (std::size_t child = 1; heaped_ && child < size; place = child, child = 2 * place + 1) {
    child += child + 1 < size && queue_[child + 1] < queue_[child] ? 1 : 0;
    if (last < queue_[child]) break;
    put(place, queue_[child]);
  }
  put(place, last);
  queue_.pop_back();
  places_[least.number] = kNone;
  return least;
}

void Peeler::lower(Index number, Weight amount) {
  std::size_t place = places_[number];
  queue_[place].sum -= amount;
  if (!heaped_) return;
  const Node node = queue_[place];
  for (; place > 0 && node < queue_[(place - 1) / 2]; place = (place - 1) / 2) put(place, queue_[(place - 1) / 2]);
  put(place, node);
}

Weight Peeler::repeel(const CellTable& cells, const std::vector<std::uint64_t>& seniority, Ordering& order, const Elements& seeds,
                      Ordering::Position from, Ordering::Position to, const std::function<void()>& poll) {
  slices_ = seeds;
  for (Index k = 0; k < slices_.size(); ++k) numbers_[slices_[k]] = k + 1;
  ends_.assign(1, 0);
  for (std::size_t k = 0; k < slices_.size(); ++k) {
    if (poll) poll();
    gather(cells, order, slices_[k], from, to);
    queue_.back().seniority = seniority[slices_[k]];
  }
  heaped_ = queue_.size() > 48;
  if (heaped_) std::make_heap(queue_.begin(), queue_.end(), [](const Node& a, const Node& b) { return b < a; });
  places_.assign(queue_.size() + 1, 0);
  for (Index place = 0; place < queue_.size(); ++place) places_[queue_[place].number] = place;

  const std::size_t modes = cells.modes();
  Weight peak = 0;
  peeled_.clear();
  while (!queue_.empty()) {
    if (poll) poll();
    const Node node = pop();
    const Index slice = slices_[node.number - 1];
    if (!cells.links(slice).empty()) peeled_.push_back({node.sum, slice, order.is_kept(slice)});
    peak = std::max(peak, node.sum);
    for (std::size_t k = ends_[node.number - 1]; k < ends_[node.number]; ++k) {
      const Index* link = links_[k];
      bool gone = false;
      for (std::size_t i = 1; i < modes; ++i) gone |= places_[numbers_[link[i]]] == kNone;
      for (std::size_t i = 1; i < modes && !gone; ++i) {
        if (numbers_[link[i]] != 0) lower(numbers_[link[i]], cells.balance(link[0]).value);
      }
    }
  }
  for (const Index slice : slices_) numbers_[slice] = 0;
  order.merge(from, slices_, peeled_);
  return peak;
}

}  // namespace boxclust
