#include "search/climb/climber.h"

#include "core/sort.h"
#include "model/running_baseline.h"
#include "search/climb/uneven_moves.h"
#include "search/climb/visited.h"

namespace boxclust {
namespace {

// Sums are kept for at least this many elements of the lead mode, where the core has them. More
// make each move dearer, and fewer make a climb stop more often to extend them.
constexpr std::size_t kLeastReach = std::size_t{4} * kBlockSize;

// Starts are handed out in jobs. Smaller jobs keep the threads evenly busy, and larger ones cost
// less to hand out.
constexpr std::size_t kJobsWanted = 256;
constexpr std::size_t kMaxStartsPerJob = 64;

// Up to this many members outside the dense core have their sums kept one by one. More make each
// move dearer, and fewer make more climbs keep the sums of all the elements before those.
constexpr std::ptrdiff_t kMaxStragglers = 8;
// A move is dear if its slice has this many cells, and the climb then always asks whether the new
// box was visited. A lower limit stops repeated climbs sooner, and spends more on look-ups.
constexpr double kDearSlice = 16;

std::ptrdiff_t count_from(const Elements& elements, Index first) {
  return std::count_if(elements.begin(), elements.end(),
                       [&](Index element) { return element >= first; });
}

// One thread's state. Sums count both directions of an edge.
class alignas(64) Climber {
 public:
  Climber(const ShiftedLayout& layout, const Context& context)
      : layout_(layout),
        team_(context.team),
        modes_(layout.dim.size()),
        lead_(layout.core.lead),
        box_(layout.dim),
        values_(layout, *layout.values, context.kernels),
        start_(modes_) {
    if (layout.mask) mask_.emplace(layout, *layout.mask, context.kernels);
    if (layout.baseline) baseline_.emplace(*layout.baseline, layout.undirected);
    for (std::size_t mode = 0; (mask_ || baseline_) && mode < modes_; ++mode)
      uneven_.emplace_back(layout, mode, loops_for(context.kernels.instructions));
  }

  void climb(const Starts& starts, std::size_t start, const ClimbRules& rules, Visited& visited) {
    const bool grow = rules.grow;
    starts.get(start, start_);
    for (std::size_t mode = 0; mode < modes_; ++mode) {
      for (Index& element : start_[mode]) element = layout_.rank[mode][element];
    }
    restart(grow ? Role::kPinned : Role::kMember);
    bool recorded = false;
    double before = -std::numeric_limits<double>::infinity();
    std::size_t members = 0;
    for (const Elements& side : start_) members += side.size();
    // The second test ends a climb that rounding would send in circles.
    for (Move move = next_move(); move.mode != kNoMode && power_ > before; move = next_move()) {
      team_.check();
      before = power_;
      hash_.toggle(move.mode, move.element);
      // With pinned members, where a climb ends depends on its start, so nothing is recorded. A
      // look-up waits for memory about as long as a cheap move takes, so the two overlap.
      const bool dear = layout_.core.partial || cells_ >= kDearSlice * size(move.mode);
      recorded = !grow && (dear || hash_.is_landmark());
      if (recorded && dear && visited.visit(hash_)) return;
      if (recorded && !dear) visited.prefetch(hash_);
      apply(move);
      if (recorded && !dear && visited.visit(hash_)) return;
      const std::size_t copies = move.mode == layout_.undirected.first ? 2 : 1;
      members = move.adds ? members + copies : members - copies;
      if (members >= rules.most_members) break;
    }
    if (grow) {
      set_start_roles(Role::kMember);
      if (next_move().mode != kNoMode) return;
    }
    if (recorded || !visited.visit(hash_))
      maxima_.push_back({power_, area_ > 0 ? sum_ / area_ : 0, layout_.to_original(box_.members)});
  }

  std::vector<Maximum>& maxima() { return maxima_; }

 private:
  double size(std::size_t mode) const { return static_cast<double>(box_.members[mode].size()); }

  void restart(Role role) {
    box_.assign(start_);
    choose_reach();
    values_.restart(box_);
    if (mask_) mask_->restart(box_);
    set_start_roles(role);
    hash_ = {};
    for (std::size_t mode = 0; mode < modes_; ++mode) {
      if (mode == layout_.undirected.second) continue;
      for (const Index element : start_[mode]) hash_.toggle(mode, element);
    }
    total_ = 0;
    masked_ = 0;
    for (const Index element : start_[0]) {
      total_ += values_.sum(0, element);
      if (mask_) masked_ += mask_->sum(0, element);
    }
    if (baseline_) baseline_->assign(start_);
    measure(kNoMode);
  }

  // Chooses how many elements of the lead mode have their sums kept. One member with a small total
  // must not make the climb keep the sums of all elements with greater totals.
  void choose_reach() {
    const Elements& members = start_[lead_];
    const Index core = layout_.core.lead_size();
    const bool few = count_from(members, core) <= kMaxStragglers;
    Index needed = layout_.undirected.has(lead_) ? layout_.dim[lead_] : 0;
    for (const Index element : members)
      needed = few && element >= core ? needed : std::max(needed, element + 1);
    set_reach(reach_for(needed), members);
  }

  void set_reach(Index reach, const Elements& members) {
    box_.reach = reach;
    box_.stragglers.clear();
    std::copy_if(members.begin(), members.end(), std::back_inserter(box_.stragglers),
                 [&](Index e) { return e >= reach; });
  }

  // Stops keeping apart the sums of the stragglers in [from, to).
  void drop_stragglers(Index from, Index to) {
    keep_if(box_.stragglers, [&](Index element) {
      if (element < from || element >= to) return true;
      values_.forget(lead_, element);
      if (mask_) mask_->forget(lead_, element);
      return false;
    });
  }

  void set_start_roles(Role role) {
    for (std::size_t mode = 0; mode < modes_; ++mode) {
      if (mode == layout_.undirected.second) continue;
      values_.with(mode, [&](auto& tally) {
        for (const Index element : start_[mode]) tally.set_role(element, role);
      });
    }
  }

  Index reach_for(std::size_t elements) const {
    const std::size_t core = layout_.core.lead_size();
    const std::size_t reach = round_up(std::max<std::size_t>(elements, kLeastReach), kBlockSize);
    return static_cast<Index>(
        std::min<std::size_t>(reach, elements <= core ? core : layout_.dim[lead_]));
  }

  // Brings the shifted sum and the area up to date after a move in `moved`.
  void measure(std::size_t moved) {
    cells_ = 1;
    for (std::size_t mode = 0; mode < modes_; ++mode)
      cells_ *= size(mode) - (mode == layout_.undirected.second ? 1 : 0);
    area_ = layout_.observed(cells_, static_cast<double>(masked_));
    sum_ = static_cast<double>(total_) - layout_.shift * area_;
    if (baseline_) sum_ -= layout_.scale * baseline_->total(moved);
    power_ = power(sum_, area_);
  }

  Outlook outlook(std::size_t mode) const {
    const double members = size(mode);
    const double inside = cells_ / members;
    if (mode != layout_.undirected.first)
      return {mode, sum_, area_, 1, inside, inside, members > 1};
    return {mode, sum_, area_, 2, cells_ / (members - 1), inside, members > 2};
  }

  Index locate(const Move& move) {
    return values_.with(move.mode, [&](auto& tally) { return tally.locate(move.adds); });
  }

  void offer_moves(std::size_t mode, BestMove& best) {
    const Outlook view = outlook(mode);
    if (!uneven_.empty()) {
      uneven_[mode].offer(view, values_, mask_ ? &*mask_ : nullptr,
                          baseline_ ? &baseline_->slices(mode) : nullptr, best);
      return;
    }
    values_.with(mode, [&](auto& tally) {
      const auto offer = [&](bool adds, double total, double cells) {
        best.offer(
            {view.power_after(adds ? 1 : -1, total - layout_.shift * cells, cells), mode, adds});
      };
      const auto [low, high] = tally.extremes();
      if (high > 0) offer(true, static_cast<double>(high), view.outside_cells);
      if (view.may_shrink && tally.role_of(low) == Role::kMember) {
        offer(false, static_cast<double>(tally.sum_of(low)), view.inside_cells);
      }
    });
  }

  // Whether a lead element from `first` on could make a better move than the best so far.
  bool may_beat(Index first, const BestMove& best) const {
    if (first == layout_.dim[lead_]) return false;
    if (sum_ <= 0) return true;
    const Outlook view = outlook(lead_);
    const double area = mask_ ? 1 : view.outside_cells;
    const double total = layout_.lead_bound(first, view.outside_cells);
    return best.would_take(
        {view.power_after(1, total - layout_.shift * area, area), lead_, true, kNoElement});
  }

  // Sums outside the core are dear to keep, and a box that has grown needs fewer of them.
  void retreat(const BestMove& best) {
    const Index core = layout_.core.lead_size();
    if (box_.reach <= core || !best.found() || best.move().mode == lead_ ||
        layout_.undirected.has(lead_) || may_beat(core, best))
      return;
    const Elements& members = box_.members[lead_];
    if (count_from(members, core) > kMaxStragglers) return;
    values_.forget_outsiders(box_, core);
    if (mask_) mask_->forget_outsiders(box_, core);
    set_reach(core, members);
  }

  Move next_move() {
    for (;;) {
      BestMove best(layout_, power_);
      for (std::size_t mode = 0; mode < modes_; ++mode) {
        if (mode != layout_.undirected.second) offer_moves(mode, best);
      }
      if (!may_beat(box_.reach, best)) {
        retreat(best);
        Move move = best.move();
        if (best.found() && move.element == kNoElement) move.element = locate(move);
        return move;
      }
      const Index from =
          std::exchange(box_.reach, reach_for(std::size_t{box_.reach} + box_.reach / 2 + 1));
      drop_stragglers(from, box_.reach);
      values_.gather(box_, lead_, from, box_.reach);
      if (mask_) mask_->gather(box_, lead_, from, box_.reach);
    }
  }

  void apply(const Move& move) {
    const bool vertex = move.mode == layout_.undirected.first;
    const std::int64_t copies = std::int64_t{move.adds ? 1 : -1} * (vertex ? 2 : 1);
    total_ += copies * values_.sum(move.mode, move.element);
    if (mask_) masked_ += copies * mask_->sum(move.mode, move.element);
    values_.with(move.mode, [&](auto& tally) {
      tally.set_role(move.element, move.adds ? Role::kMember : Role::kOutsider);
    });
    toggle(move.mode, move.element, move.adds);
    if (vertex) toggle(layout_.undirected.second, move.element, move.adds);
    if (move.mode == lead_ && move.element >= box_.reach)
      drop_stragglers(move.element, move.element + 1);
    measure(move.mode);
  }

  void toggle(std::size_t mode, Index element, bool adds) {
    values_.spread(box_, mode, element, adds ? 1 : -1);
    if (mask_) mask_->spread(box_, mode, element, adds ? 1 : -1);
    if (adds) {
      box_.add(mode, element);
    } else {
      box_.remove(mode, element);
    }
    if (baseline_) baseline_->toggle(mode, element, adds);
  }

  const ShiftedLayout& layout_;
  const Team& team_;
  std::size_t modes_;
  std::size_t lead_;
  LiveBox box_;
  SliceSums values_;
  std::optional<SliceSums> mask_;
  std::vector<UnevenMoves> uneven_;
  std::optional<RunningBaseline> baseline_;
  Box start_;
  BoxHash hash_;
  std::int64_t total_ = 0;
  std::int64_t masked_ = 0;
  double cells_ = 0;
  double area_ = 0;
  double sum_ = 0;
  double power_ = 0;
  std::vector<Maximum> maxima_;
};

}  // namespace

std::vector<Maximum> climb(const ShiftedLayout& layout, const Starts& starts,
                           const ClimbRules& rules, const Context& context) {
  Team& team = context.team;
  Visited visited(starts.size());
  std::vector<std::optional<Climber>> climbers(team.size());
  team.begin_stage("Climbing", starts.size());
  team.for_ranges(starts.size(),
                  std::min<std::size_t>(starts.size() / kJobsWanted + 1, kMaxStartsPerJob),
                  [&](std::size_t from, std::size_t to, std::size_t worker) {
                    if (!climbers[worker]) climbers[worker].emplace(layout, context);
                    team.report(from);
                    for (std::size_t start = from; start < to; ++start)
                      climbers[worker]->climb(starts, start, rules, visited);
                  });
  std::vector<Maximum> maxima;
  for (std::optional<Climber>& climber : climbers) {
    if (climber)
      std::move(climber->maxima().begin(), climber->maxima().end(), std::back_inserter(maxima));
  }
  std::sort(maxima.begin(), maxima.end(), [](const Maximum& a, const Maximum& b) {
    return a.power != b.power ? a.power > b.power : a.box < b.box;
  });
  const auto same = [](const Maximum& a, const Maximum& b) { return a.box == b.box; };
  maxima.erase(std::unique(maxima.begin(), maxima.end(), same), maxima.end());
  return maxima;
}

std::vector<Box> boxes_of(std::vector<Maximum> maxima) {
  std::vector<Box> boxes;
  boxes.reserve(maxima.size());
  for (Maximum& maximum : maxima) boxes.push_back(std::move(maximum.box));
  return boxes;
}

}  // namespace boxclust
