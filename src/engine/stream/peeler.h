// Peeling repeatedly removes the slice with the least sum. A Peeler does so by repairing the old
// order instead of starting afresh.
//
// A cursor walks the old order while a queue holds the slices that are out of place. A slice that
// shares no cell with those has its old sum when the cursor reaches it, and is stepped over unread.
#ifndef BOXCLUST_STREAM_PEELER_H
#define BOXCLUST_STREAM_PEELER_H

#include "core/team.h"
#include "stream/ordering.h"

namespace boxclust {

// A slice's seniority is this many times its mode, plus its birth.
constexpr std::uint64_t kSeniorityStep = std::uint64_t{1} << 58U;

class Peeler {
 public:
  using Position = Ordering::Position;

  // Ties in the queue go to the lower of `seniority`.
  Peeler(const CellTable& cells, const std::vector<std::uint64_t>& seniority, Ordering& order)
      : cells_(cells), seniority_(seniority), order_(order) {}

  void reserve_slices(std::size_t count) {
    if (count > states_.size()) states_.resize(count);
  }

  // Repairs the order in (after, to), where only the `displaced` are known to be out of place. A
  // slice with no cell leaves. Gives the greatest new sum. If `poll` throws, the order stays as it
  // was.
  Weight repeel(const Elements& displaced, Position after, Position to, const Poll& poll = nullptr);

  // A hub is a slice with so many cells that those still left late in the order are quicker to find
  // from their other slices.
  bool is_hub(Index slice) const { return cells_.links(slice).size() >= kHubLinks; }
  // The hub's links, among them all whose other slices are after `after` or in the queue. Null if
  // reading all its links is quicker.
  const std::vector<const Index*>* late_links(Index hub, Position after);

 private:
  static constexpr std::size_t kHubLinks = 2048;
  static constexpr Index kUnread = kNone;
  static constexpr Index kAwaited = kNone - 1;  // the cursor must stop at it
  static constexpr Index kPeeled = kNone - 2;
  struct State {
    Index place = kUnread;  // in the queue, or one of the above
    Index run = 0;
  };
  struct Node {
    Weight sum;
    Index slice;
  };

  bool precedes(const Node& a, const Node& b) const {
    return a.sum < b.sum || (a.sum == b.sum && seniority_[a.slice] < seniority_[b.slice]);
  }
  bool is_left(Index slice) const {
    const Index place = states_[slice].place;
    return (place < kPeeled) |
           ((place > kPeeled) & (order_.position(slice) >
                                 cursor_));  // NOLINT(clang-diagnostic-bitwise-instead-of-logical)
  }
  void reset();
  void mark(Index slice, Index place);
  Weight read(Index slice);
  void enqueue(Index slice, Weight sum);
  void take_cells(Index slice, bool early);
  void visit_awaited();
  void peel_least(Position before);
  void put(std::size_t place, const Node& node);
  void sift_up(std::size_t place);

  const CellTable& cells_;
  const std::vector<std::uint64_t>& seniority_;
  Ordering& order_;
  Position cursor_ = 0;
  Position to_ = 0;
  std::vector<State> states_;
  Elements marked_;
  std::vector<Node> queue_;
  std::vector<std::pair<Position, Index>> awaited_;  // a heap, the first on top
  // For each slice that was read, a run of `links_`: its cells that were left then.
  std::vector<std::size_t> runs_;
  std::vector<const Index*> links_;
  Elements disturbed_;
  Elements moved_;
  Elements late_slices_;
  std::vector<const Index*> late_links_;
  std::vector<Ordering::Insertion> peeled_;
};

}  // namespace boxclust

#endif
