#include "search/refine/refit.h"

#include <deque>

#include "core/sort.h"

namespace boxclust {
namespace {

constexpr std::size_t kMaxSweeps = 12;
// Up to so many options, single moves are also tried exactly.
constexpr std::size_t kPolishedOptions = 128;
// A sweep that gains less than this share is the last.
constexpr double kProgress = 1e-3;

double own_gain(const Worth& worth) { return worth.sum > 0 ? worth.gain(worth.mean()) : 0; }

// A slice's gain at the box's effect, plus what it gains by moving that effect.
struct Marginal {
  explicit Marginal(const Worth& box) : effect(box.mean()), pull(box.slope(effect) / box.count) {}
  double of(const Worth& slice) const {
    return slice.gain(effect) + pull * (slice.sum - effect * slice.count);
  }

  double effect;
  double pull;
};

}  // namespace

Worth Refitter::total(const Elements& members) const {
  Worth worth;
  for (const Index element : members) worth.add(profiler_->of(element));
  return worth;
}

double Refitter::measure(const Fitted& fitted, const Cover& cover, std::size_t skip) {
  // The longest side leaves the fewest fibers to group.
  std::size_t mode = 0;
  for (std::size_t other = 1; other < fitted.box.size(); ++other) {
    if (fitted.box[other].size() > fitted.box[mode].size()) mode = other;
  }
  profiler_->profile(fitted.box, mode, fitted.effect, cover, skip, false);
  return total(fitted.box[mode]).gain(std::abs(fitted.effect));
}

void Refitter::extend(Fitted& fitted, std::size_t mode, const Cover& cover, std::size_t skip,
                      const Prices& prices) {
  profile(fitted.box, mode, fitted.effect, cover, skip);
  const double effect = std::abs(fitted.effect);
  shortlist(fitted.box[mode], effect);
  // The price of a member falls as the side grows, so it is that of half of those that gain.
  const auto gaining = std::count_if(options_.begin(), options_.end(), [&](const Option& option) {
    return option.in || option.worth.gain(effect) > 0;
  });
  const double price = prices.of_member(mode, static_cast<double>(gaining) / 2 + 1);
  for (Option& option : options_) option.in |= option.worth.gain(effect) > price;
  adopt(fitted.box, mode);
}

// A run may pass through elements that could not join alone, so then all are profiled as members.
void Refitter::profile(Box& box, std::size_t mode, double effect, const Cover& cover,
                       std::size_t skip) {
  if (!constraints_.is_contiguous(mode)) {
    profiler_->profile(box, mode, effect, cover, skip, true);
    return;
  }
  Elements members = std::exchange(box[mode], count_up_to(constraints_.dim[mode]));
  profiler_->profile(box, mode, effect, cover, skip, true);
  box[mode] = std::move(members);
}

// Gives the box the run of `least` to `most` elements that gains most at this effect, exactly: for
// each end, the best beginning is the one with the least gain before it.
Worth Refitter::take_run(Box& box, std::size_t mode, double effect, std::size_t least,
                         std::size_t most) {
  const Elements& element_at = constraints_.runs[mode].element_at;
  gains_before_.assign(1, 0);
  for (const Index element : element_at)
    gains_before_.push_back(gains_before_.back() + profiler_->of(element).gain(effect));
  std::deque<std::size_t> beginnings;
  std::size_t first = 0;
  std::size_t end = least;
  for (std::size_t to = least; to <= element_at.size(); ++to) {
    while (!beginnings.empty() && gains_before_[beginnings.back()] >= gains_before_[to - least])
      beginnings.pop_back();
    beginnings.push_back(to - least);
    if (to - beginnings.front() > most) beginnings.pop_front();
    if (gains_before_[to] - gains_before_[beginnings.front()] <=
        gains_before_[end] - gains_before_[first])
      continue;
    first = beginnings.front();
    end = to;
  }
  box[mode].assign(&element_at[first], &element_at[end - 1] + 1);
  std::sort(box[mode].begin(), box[mode].end());
  return total(box[mode]);
}

void Refitter::move_freely(Proposal& proposal, std::size_t mode, bool last, double& effect) {
  if (constraints_.is_contiguous(mode)) {
    const bool sized = !proposal.sizes.empty();
    const Worth run =
        take_run(proposal.box, mode, effect, (sized ? proposal.sizes : constraints_.least)[mode],
                 (sized ? proposal.sizes : constraints_.most)[mode]);
    if (sized || last) effect = run.mean();
    return;
  }
  if (!proposal.sizes.empty()) {
    shortlist(proposal.box[mode], 0);
    effect = take_count(proposal.sizes[mode]).mean();
    adopt(proposal.box, mode);
    return;
  }
  shortlist(proposal.box[mode], effect);
  take_by_effect(mode, effect);
  adopt(proposal.box, mode);
  if (last && !constraints_.undirected.has(mode)) effect = total(proposal.box[mode]).mean();
}

// Here an effect is always positive, and the profiler is told its sign.
Fitted Refitter::refit(Proposal proposal, const Cover& cover, std::size_t skip,
                       const Prices& prices, double most_work) {
  const auto is_spent = [&, before = work()] {
    return static_cast<double>(work() - before) > most_work;
  };
  Box& box = proposal.box;
  const std::size_t sweep = constraints_.free_modes();
  const double sign = proposal.effect < 0 ? -1 : 1;
  double effect = std::abs(proposal.effect);
  Fitted best;
  double best_net = -std::numeric_limits<double>::infinity();
  std::size_t idle = 0;
  std::size_t mode = proposal.first_mode % box.size();
  for (std::size_t step = 0; step < kMaxSweeps * sweep && effect > 0;
       ++step, mode = (mode + 1) % box.size()) {
    if (!constraints_.is_free(mode)) mode = (mode + 1) % box.size();
    profile(box, mode, sign * effect, cover, skip);
    if (step < proposal.free_steps) {
      move_freely(proposal, mode, step + 1 == proposal.free_steps, effect);
      continue;
    }
    Worth current = total(box[mode]);
    if (current.mean() <= 0) break;
    // Which cells are shut depends on the effect, so a gain is exact only at the box's own.
    if (std::abs(current.mean() - effect) > tolerance_ * effect) {
      effect = current.mean();
      profile(box, mode, sign * effect, cover, skip);
      current = total(box[mode]);
    }
    if (constraints_.allows(box)) {
      const double net = current.gain(effect) - prices.of_box(box);
      idle = net > best_net + kProgress * std::abs(net) ? 0 : idle + 1;
      if (net > best_net) {
        best = {box, sign * effect, current.gain(effect)};
        best_net = net;
      }
    }
    if (idle >= sweep || (is_spent() && (skip == kNoBox || step >= sweep))) break;
    if (constraints_.is_contiguous(mode)) {
      effect =
          take_run(box, mode, effect, constraints_.least[mode], constraints_.most[mode]).mean();
      continue;
    }
    const std::size_t members = box[mode].size();
    shortlist(box[mode], effect);
    if (!constraints_.allows(mode, members)) {
      // Any element may have to make up the number.
      shortlist(box[mode], -std::numeric_limits<double>::max());
      effect = take_count(std::clamp<std::size_t>(members, constraints_.least[mode],
                                                  constraints_.most[mode]))
                   .mean();
    } else if (constraints_.undirected.has(mode)) {
      take_vertices(prices, current);
    } else {
      effect = take_best(mode, prices, current).mean();
    }
    if (!adopt(box, mode) && idle + 1 >= sweep) break;
  }
  if (!best.box.empty()) try_whole_modes(best, cover, skip, prices);
  return best;
}

// Where a mode has no part in a pattern, some of its elements fall short by chance. Single moves
// would leave those out, since the price drops only once all are in.
void Refitter::try_whole_modes(Fitted& fitted, const Cover& cover, std::size_t skip,
                               const Prices& prices) {
  for (std::size_t mode = 0; mode < fitted.box.size(); ++mode) {
    const Index size = constraints_.dim[mode];
    const auto members = static_cast<double>(fitted.box[mode].size());
    if (2 * members < size || prices.of_side(mode, size) >= prices.of_side(mode, members) ||
        !constraints_.may_span(mode))
      continue;
    Fitted whole = fitted;
    whole.box[mode] = count_up_to(size);
    profiler_->profile(whole.box, mode, whole.effect, cover, skip, false);
    const Worth worth = total(whole.box[mode]);
    if (worth.sum <= 0) continue;
    whole.effect = std::copysign(worth.mean(), fitted.effect);
    whole.gain = measure(whole, cover, skip);
    if (prices.net(whole) > prices.net(fitted)) fitted = std::move(whole);
  }
}

// Marks the `count` options of greatest score.
template <class Score>
void Refitter::take_first(std::size_t count, Score score, std::vector<std::uint8_t>& taken) {
  ranked_.clear();
  for (Index i = 0; i < options_.size(); ++i) ranked_.emplace_back(-score(options_[i].worth), i);
  count = std::min(count, ranked_.size());
  std::nth_element(ranked_.begin(), ranked_.begin() + static_cast<std::ptrdiff_t>(count - 1),
                   ranked_.end());
  taken.assign(options_.size(), 0);
  for (std::size_t k = 0; k < count; ++k) taken[ranked_[k].second] = 1;
}

// Takes the options that would gain most alone, each at its own best effect.
Worth Refitter::take_count(std::size_t count) {
  take_first(
      count,
      [](const Worth& worth) {
        return worth.sum > 0 ? own_gain(worth) : worth.sum - std::abs(worth.taken);
      },
      trial_);
  Worth worth;
  for (std::size_t i = 0; i < options_.size(); ++i) {
    options_[i].in = trial_[i] != 0;
    worth.add(options_[i].worth, trial_[i]);
  }
  return worth;
}

void Refitter::shortlist(const Elements& members, double effect) {
  options_.clear();
  for (const Index element : members) options_.push_back({profiler_->of(element), element, true});
  auto member = members.begin();
  for (const Index element : profiler_->elements()) {
    const Worth& worth = profiler_->of(element);
    if (4 * worth.sum <= effect * worth.count &&
        4 * worth.open_sum() <= effect * worth.open_count())
      continue;
    // Elements mostly come in order, so the search goes on from where it was.
    if (member != members.begin() && member[-1] >= element)
      member = std::lower_bound(members.begin(), member, element);
    while (member != members.end() && *member < element) ++member;
    if (member == members.end() || *member != element) options_.push_back({worth, element, false});
  }
}

void Refitter::take_by_effect(std::size_t mode, double effect) {
  const auto gains = [&](const Option& option) { return option.worth.gain(effect) > 0; };
  if (std::none_of(options_.begin(), options_.end(), gains)) return;
  for (Option& option : options_)
    option.in = gains(option) || (option.in && constraints_.undirected.has(mode));
}

// Thresholds on marginal gains, again and again as the effect moves, and keeps the best set.
Worth Refitter::take_best(std::size_t mode, const Prices& prices, const Worth& current) {
  Worth best = current;
  auto best_members = static_cast<double>(
      std::count_if(options_.begin(), options_.end(), [](const Option& o) { return o.in; }));
  trial_.resize(options_.size());
  for (int round = 0; round < 8; ++round) {
    const Marginal marginal(best);
    // Without a price, a slice whose cells are all unobserved or shut would join on rounding alone.
    const double price =
        prices.of_member(mode, best_members) + 1e-9 * marginal.effect * marginal.effect;
    std::size_t count = 0;
    for (std::size_t i = 0; i < options_.size(); ++i)
      count += trial_[i] = marginal.of(options_[i].worth) > price ? 1 : 0;
    if (!constraints_.allows(mode, count) && (count > 0 || constraints_.least[mode] > 1)) {
      count = std::clamp<std::size_t>(count, constraints_.least[mode], constraints_.most[mode]);
      take_first(
          count, [&](const Worth& slice) { return marginal.of(slice); }, trial_);
    }
    const auto members = static_cast<double>(count);
    Worth worth;
    for (std::size_t i = 0; i < options_.size(); ++i) {
      if (trial_[i] != 0) worth.add(options_[i].worth);
    }
    const double before = own_gain(best) - prices.of_side(mode, best_members);
    if (worth.sum <= 0 ||
        own_gain(worth) - prices.of_side(mode, members) <= before + 1e-9 * std::abs(before))
      break;
    best = worth;
    best_members = members;
    for (std::size_t i = 0; i < options_.size(); ++i) options_[i].in = trial_[i] != 0;
  }
  if (options_.size() <= kPolishedOptions) polish(mode, prices, best, best_members);
  return best;
}

// One member of a few moves the effect too far for a marginal gain to tell.
void Refitter::polish(std::size_t mode, const Prices& prices, Worth& worth, double& members) {
  for (;;) {
    const double own = own_gain(worth);
    const double price = prices.of_side(mode, members);
    const double to_join = prices.of_side(mode, members + 1) - price;
    const double to_leave = prices.of_side(mode, members - 1) - price;
    double best = 1e-9 * (std::abs(own) + 1);
    Option* choice = nullptr;
    for (Option& option : options_) {
      if (members == (option.in ? constraints_.least : constraints_.most)[mode]) continue;
      Worth other = worth;
      other.add(option.worth, option.in ? -1 : 1);
      const double rise = own_gain(other) - own - (option.in ? to_leave : to_join);
      if (rise > best && other.sum > 0 && other.count > 0) {
        best = rise;
        choice = &option;
      }
    }
    if (choice == nullptr) return;
    worth.add(choice->worth, choice->in ? -1 : 1);
    members += choice->in ? -1 : 1;
    choice->in = !choice->in;
  }
}

// A vertex's worth depends on the other vertices, so only the clearest few move at a time.
void Refitter::take_vertices(const Prices& prices, const Worth& current) {
  const auto members = static_cast<std::size_t>(
      std::count_if(options_.begin(), options_.end(), [](const Option& o) { return o.in; }));
  const Marginal marginal(current);
  const double price =
      prices.of_member(constraints_.undirected.first, static_cast<double>(members)) +
      1e-9 * marginal.effect * marginal.effect;
  std::vector<std::pair<double, std::size_t>> moves;
  for (std::size_t i = 0; i < options_.size(); ++i) {
    const double rise = (2 * marginal.of(options_[i].worth) - price) * (options_[i].in ? -1 : 1);
    if (rise > 0) moves.emplace_back(-rise, i);
  }
  std::sort(moves.begin(), moves.end());
  moves.resize(std::min(moves.size(), members / 2));
  std::size_t count = members;
  for (const auto& move : moves) {
    Option& option = options_[move.second];
    const std::size_t after = option.in ? count - 1 : count + 1;
    if (!constraints_.allows(constraints_.undirected.first, after)) continue;
    option.in = !option.in;
    count = after;
  }
}

// Tells whether the box changed.
bool Refitter::adopt(Box& box, std::size_t mode) const {
  Elements members;
  members.reserve(options_.size());
  for (const Option& option : options_) {
    if (option.in) members.push_back(option.element);
  }
  const auto unsorted = std::is_sorted_until(members.begin(), members.end());
  if (!std::is_sorted(unsorted, members.end())) std::sort(unsorted, members.end());
  std::inplace_merge(members.begin(), unsorted, members.end());
  return members != box[mode] && constraints_.set_side(box, mode, std::move(members));
}

}  // namespace boxclust
