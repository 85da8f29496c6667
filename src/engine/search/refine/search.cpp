#include "search/refine/search.h"

namespace boxclust {
namespace {

constexpr double kRounds = 24;
// The search goes on from a model that is worse than the best by no more than this share.
constexpr double kSetback = 0.002;
constexpr std::size_t kCellProposals = 16;
constexpr std::size_t kVariantProposals = 8;
constexpr std::size_t kProspectsPerRound = 16;
constexpr std::size_t kBenchSize = 32;
// One refit may take this part of the allowed work. A greater part lets a faint box settle, and
// leaves less for the others.
constexpr double kFewestRefits = 8;
// Once the work is spent, proposals are tried this many at a time, until they take as much again.
// More keep the threads busier, and overrun that by more.
constexpr std::size_t kProposalsAtOnce = 8;

// The box with the other's members in one mode as well, if in all other modes it lies mostly
// inside.
std::optional<Fitted> grow_into(const Fitted& box, const Fitted& other,
                                const Constraints& allowed) {
  constexpr double kMostlyInside = 0.7;
  std::size_t apart = kNoMode;
  for (std::size_t mode = 0; mode < box.box.size(); ++mode) {
    if (share_inside({box.box[mode]}, {other.box[mode]}) >= kMostlyInside) continue;
    if (std::exchange(apart, mode) != kNoMode) return std::nullopt;
  }
  if (apart == kNoMode || box.effect * other.effect < 0) return std::nullopt;
  Fitted grown = box;
  Elements& side = grown.box[apart];
  side.insert(side.end(), other.box[apart].begin(), other.box[apart].end());
  sort_and_drop_repeats(side);
  if (!allowed.allows(grown.box)) return std::nullopt;
  return grown;
}

// Jobs on boxes are few and uneven, so the threads finish together only if the largest go first.
template <class Item, class Job>
void for_each_box(const std::vector<Item>& items, Team& team, Job job) {
  std::vector<std::pair<double, std::size_t>> order;
  order.reserve(items.size());
  for (const Item& item : items) order.emplace_back(-count_cells(item.box, {}), order.size());
  std::sort(order.begin(), order.end());
  team.for_each(order.size(),
                [&](std::size_t k, std::size_t worker) { job(order[k].second, worker); });
}

}  // namespace

std::size_t count_starts(double cells, double effort, double most) {
  // More find fainter boxes, and the time follows them.
  constexpr double kCellsPerRound = 1e7;
  constexpr double kFewestStarts = 24;
  return static_cast<std::size_t>(
      std::ceil(effort * std::clamp(kCellsPerRound / cells, kFewestStarts, most)));
}

Search::Search(const Model& model, bool priced, std::uint64_t key, const Context& context)
    : model_(model),
      context_(context),
      null_loss_(model.null_loss()),
      priced_(priced),
      prices_(model.constraints, 0),
      proposer_(model, key),
      cover_(model.constraints.dim),
      refitters_(model, context) {
  update_prices();
}

void Search::allow_work(double work, double reading) {
  allowed_work_ = work;
  work_per_refit_ = std::max(work / kFewestRefits, reading);
}

double Search::net(const State& state) const {
  double net = state.gain;
  for (const Fitted& fitted : state.boxes) net -= prices_.of_box(fitted.box);
  return net;
}

void Search::update_prices() {
  if (priced_) prices_ = Prices(model_.constraints, model_.dispersion(state_.gain));
}

void Search::changed(const Box& box) {
  // A box of less than this share of another's area is no reason to refit that one.
  constexpr double kLeastDisturbance = 0.02;
  const double cells = count_cells(box, {});
  for (std::size_t k = 0; k < state_.boxes.size(); ++k) {
    const Box& other = state_.boxes[k].box;
    const bool matters =
        state_.unfitted[k] == 0 && cells >= kLeastDisturbance * count_cells(other, {});
    if ((!matters && state_.unmeasured[k] != 0) || !overlap(box, other)) continue;
    state_.unmeasured[k] = 1;
    if (matters) state_.unfitted[k] = 1;
  }
}

void Search::insert(Fitted fitted) {
  changed(fitted.box);
  state_.gain += fitted.gain;
  state_.boxes.push_back(std::move(fitted));
  state_.unfitted.push_back(1);
  state_.unmeasured.push_back(0);
  cover_.assign(state_.boxes);
}

// The box must be measured.
void Search::erase(std::size_t box) {
  const auto at = static_cast<std::ptrdiff_t>(box);
  changed(state_.boxes[box].box);
  state_.gain -= state_.boxes[box].gain;
  bench_.push_back(std::move(state_.boxes[box]));
  state_.boxes.erase(state_.boxes.begin() + at);
  state_.unfitted.erase(state_.unfitted.begin() + at);
  state_.unmeasured.erase(state_.unmeasured.begin() + at);
  cover_.assign(state_.boxes);
}

void Search::remeasure() {
  for_each_box(state_.boxes, context_.team, [&](std::size_t k, std::size_t worker) {
    if (std::exchange(state_.unmeasured[k], 0) != 0)
      state_.boxes[k].gain = refitters_[worker].measure(state_.boxes[k], cover_, k);
  });
}

void Search::backfit(std::size_t passes) {
  // With the work spent, a pass must gain this share for another to follow. Refits are cut short
  // then, so a box that gained as much is refitted again.
  constexpr double kWorthAPass = 0.02;
  std::vector<Fitted>& boxes = state_.boxes;
  double gain_before = 0;
  for (std::size_t pass = 0;
       pass < passes && std::count(state_.unfitted.begin(), state_.unfitted.end(), 1) > 0; ++pass) {
    if (pass > 0 && is_spent() && state_.gain < (1 + kWorthAPass) * gain_before) return;
    gain_before = state_.gain;
    remeasure();
    std::vector<Fitted> better(boxes.size());
    for_each_box(boxes, context_.team, [&](std::size_t k, std::size_t worker) {
      if (std::exchange(state_.unfitted[k], 0) == 0) return;
      better[k] = refitters_[worker].refit({boxes[k].box, boxes[k].effect, pass + k}, cover_, k,
                                           prices_, work_per_refit_);
    });
    std::vector<const Box*> moved;
    const auto improves = [&](std::size_t k) {
      return prices_.net(better[k]) > prices_.net(boxes[k]) + 1e-9 * null_loss_;
    };
    for (std::size_t k = 0; k < boxes.size(); ++k) {
      if (better[k].box.empty() || !improves(k)) continue;
      const bool stale = std::any_of(moved.begin(), moved.end(),
                                     [&](const Box* box) { return overlap(*box, better[k].box); });
      context_.team.for_each(stale || state_.unmeasured[k] != 0 ? 2 : 0,
                             [&](std::size_t job, std::size_t worker) {
                               Fitted& fitted = job == 0 ? boxes[k] : better[k];
                               fitted.gain = refitters_[worker].measure(fitted, cover_, k);
                             });
      if (!improves(k)) continue;
      state_.gain += better[k].gain - boxes[k].gain;
      std::swap(boxes[k], better[k]);
      const std::uint8_t unfitted = state_.unfitted[k];
      for (const Box* box : {&boxes[k].box, &better[k].box}) {
        changed(*box);
        moved.push_back(box);
      }
      const bool moving = is_spent() && boxes[k].gain > (1 + kWorthAPass) * better[k].gain;
      state_.unfitted[k] = moving ? 1 : unfitted;
      state_.unmeasured[k] = 0;
      cover_.assign(boxes);
    }
  }
}

// Adds up to `count` of the boxes that the proposals grow into or that sit on the bench, best
// first.
std::size_t Search::add_best(const std::vector<Proposal>& proposals, std::size_t count,
                             bool with_bench) {
  std::vector<Fitted> pool;
  if (with_bench) pool.swap(bench_);
  const std::size_t benched = pool.size();
  const double end_of_work = refitters_.work() + allowed_work_;
  const auto try_range = [&](std::size_t from, std::size_t to, std::size_t remeasured) {
    pool.resize(benched + to);
    context_.team.for_each(to - from + remeasured, [&](std::size_t job, std::size_t worker) {
      if (from + job < to) {
        pool[benched + from + job] = refitters_[worker].refit(proposals[from + job], cover_, kNoBox,
                                                              prices_, work_per_refit_);
      } else {
        Fitted& waiting = pool[from + job - to];
        waiting.gain = refitters_[worker].measure(waiting, cover_, kNoBox);
      }
    });
  };
  const std::size_t at_once = is_spent() ? kProposalsAtOnce : proposals.size();
  try_range(0, std::min(at_once, proposals.size()), benched);
  for (std::size_t from = at_once; from < proposals.size() && refitters_.work() < end_of_work;
       from += at_once)
    try_range(from, std::min(from + at_once, proposals.size()), 0);
  std::size_t added = 0;
  for (;; ++added) {
    const auto useless = [&](const Fitted& fitted) {
      return fitted.box.empty() || prices_.net(fitted) <= 1e-9 * null_loss_;
    };
    pool.erase(std::remove_if(pool.begin(), pool.end(), useless), pool.end());
    std::stable_sort(pool.begin(), pool.end(), [&](const Fitted& a, const Fitted& b) {
      return prices_.net(a) > prices_.net(b);
    });
    pool.erase(std::unique(pool.begin(), pool.end(),
                           [](const Fitted& a, const Fitted& b) { return a.box == b.box; }),
               pool.end());
    if (pool.empty() || added == count) break;
    insert(std::move(pool.front()));
    pool.erase(pool.begin());
    for_each_box(pool, context_.team, [&](std::size_t k, std::size_t worker) {
      if (overlap(pool[k].box, state_.boxes.back().box))
        pool[k].gain = refitters_[worker].measure(pool[k], cover_, kNoBox);
    });
  }
  pool.resize(std::min(pool.size(), is_spent() ? kProposalsAtOnce / 2 : kBenchSize));
  if (with_bench) bench_ = std::move(pool);
  return added;
}

// Drops the least useful box while there are too many, or while it does not pay.
void Search::prune(std::size_t max_boxes) {
  remeasure();
  while (!state_.boxes.empty()) {
    const auto least = std::min_element(
        state_.boxes.begin(), state_.boxes.end(),
        [&](const Fitted& a, const Fitted& b) { return prices_.net(a) < prices_.net(b); });
    // A gain seldom falls when another box goes, so only the least is brought up to date.
    const auto box = static_cast<std::size_t>(least - state_.boxes.begin());
    if (std::exchange(state_.unmeasured[box], 0) != 0) {
      least->gain = refitters_[0].measure(*least, cover_, box);
      continue;
    }
    if (state_.boxes.size() <= max_boxes && prices_.net(*least) > 1e-9 * null_loss_) break;
    erase(box);
  }
  remeasure();
}

void Search::restart(std::vector<Fitted> boxes) {
  state_ = {};
  null_loss_ = model_.null_loss();
  const std::size_t count = boxes.size();
  // The gains add up if each box is measured beside only those before it.
  cover_.assign({});
  for (Fitted& fitted : boxes) {
    fitted.gain = refitters_[0].measure(fitted, cover_, kNoBox);
    insert(std::move(fitted));
  }
  update_prices();
  backfit(2);
  prune(count);
}

std::vector<Fitted> Search::extend(std::vector<Fitted> boxes, const Elements& modes) {
  for (const Index mode : modes) {
    cover_.assign(boxes);
    for_each_box(boxes, context_.team, [&](std::size_t k, std::size_t worker) {
      refitters_[worker].extend(boxes[k], mode, cover_, k, prices_);
    });
  }
  cover_.assign(state_.boxes);
  return boxes;
}

std::size_t Search::explore(std::size_t starts, std::size_t variants, std::size_t count,
                            std::size_t max_boxes) {
  std::vector<Proposal> proposals;
  proposer_.add_cells(cover_, starts, true, proposals);
  for (std::size_t i = 0; i < variants && !state_.boxes.empty(); ++i)
    proposer_.add_variant(state_.boxes[proposer_.below(state_.boxes.size())], proposals);
  const std::size_t added = add_best(proposals, count, true);
  if (added == 0 && is_spent()) return 0;
  backfit(1);
  prune(max_boxes);
  return added;
}

void Search::simplify() {
  for (std::size_t victim = state_.boxes.size(); victim-- > 0;) {
    std::vector<std::pair<std::size_t, Fitted>> heirs;
    for (std::size_t k = 0; k < state_.boxes.size(); ++k) {
      std::optional<Fitted> grown =
          k != victim ? grow_into(state_.boxes[k], state_.boxes[victim], model_.constraints)
                      : std::nullopt;
      if (grown) heirs.emplace_back(k, std::move(*grown));
    }
    if (heirs.empty()) continue;
    const State before = state_;
    const std::size_t benched = bench_.size();
    for (std::size_t k = state_.boxes.size(); k-- > 0;) {
      if (k != victim && std::none_of(heirs.begin(), heirs.end(),
                                      [&](const auto& heir) { return heir.first == k; }))
        continue;
      remeasure();
      erase(k);
    }
    bench_.resize(benched);
    for (auto& [k, heir] : heirs) {
      heir.gain = refitters_[0].measure(heir, cover_, kNoBox);
      insert(std::move(heir));
    }
    if (net(state_) > (1 - kSetback) * net(before)) backfit(1);
    if (net(state_) <= net(before)) restore(before);
  }
}

void Search::restore(const State& state) {
  state_ = state;
  cover_.assign(state_.boxes);
}

void Search::grow(std::size_t max_boxes, std::vector<Proposal>& prospects) {
  const std::size_t extra = max_boxes / 4 + 1;
  std::vector<Proposal> proposals;
  for (; !prospects.empty() && proposals.size() < kProspectsPerRound; prospects.pop_back()) {
    // Most prospects are parts of boxes that are known, and would only grow into those.
    const Fitted as_it_is{prospects.back().box, prospects.back().effect};
    if (!is_spent() ||
        refitters_[0].measure(as_it_is, cover_, kNoBox) > prices_.of_box(as_it_is.box))
      proposals.push_back(std::move(prospects.back()));
  }
  proposer_.add_cells(cover_, kCellProposals, false, proposals);
  for (std::size_t i = 0; i < kVariantProposals && !state_.boxes.empty(); ++i) {
    proposer_.add_variant(state_.boxes[proposer_.below(state_.boxes.size())], proposals);
  }
  const std::size_t room = max_boxes - std::min(max_boxes, state_.boxes.size());
  if (add_best(proposals, std::max(extra, (room + extra) / 2), true) == 0 && is_spent()) return;
  backfit(1);
  prune(max_boxes);
  if (!is_spent()) backfit(1);
}

// Parts of a box gain little while it stands, and it looks useful until they are there. So some are
// added first, and then it goes whatever it is worth.
void Search::shake(std::size_t max_boxes) {
  const std::size_t first = proposer_.below(state_.boxes.size());
  const std::size_t second = proposer_.below(state_.boxes.size());
  const std::size_t victim = state_.boxes[first].gain > state_.boxes[second].gain ? first : second;
  const Fitted parent = state_.boxes[victim];
  std::vector<Proposal> proposals;
  const std::size_t kids = proposer_.below(4);
  for (std::size_t i = 0; i < 2 * kids; ++i) proposer_.add_variant(parent, proposals);
  add_best(proposals, kids, false);
  remeasure();
  erase(victim);
  bench_.pop_back();
  backfit(2);
  proposals.clear();
  for (std::size_t i = 0; i < 4; ++i) proposer_.add_variant(parent, proposals);
  add_best(proposals, 2, true);
  backfit(1);
  prune(max_boxes);
  backfit(1);
}

void Search::improve(std::size_t max_boxes, double effort, std::vector<Proposal> prospects) {
  const auto rounds = static_cast<std::size_t>(std::ceil(kRounds * effort));
  std::reverse(prospects.begin(), prospects.end());
  context_.team.begin_stage("Refining boxes", rounds);
  State best = state_;
  const std::size_t given = best.boxes.size();
  // A round counts only once the model has stopped growing. With the work spent, one such round is
  // the last, unless this call has found boxes and has room for more.
  constexpr std::size_t kIdleRoundsIfSpent = 3;
  for (std::size_t round = 0, largest = best.boxes.size();
       round < rounds && null_loss_ - best.gain > 1e-9 * null_loss_;) {
    context_.team.report(round);
    if (round < 2 || round % 4 == 0 || state_.boxes.empty() || is_spent()) {
      grow(max_boxes, prospects);
    } else {
      shake(max_boxes);
    }
    update_prices();
    if (net(state_) > net(best)) {
      best = state_;
    } else if (net(state_) < (1 - kSetback) * net(best)) {
      restore(best);
    }
    const bool promising = largest > given && largest < max_boxes;
    const std::size_t step = !is_spent() ? 1 : promising ? rounds / kIdleRoundsIfSpent + 1 : rounds;
    round += state_.boxes.size() > largest ? 0 : step;
    largest = std::max(largest, state_.boxes.size());
  }
  restore(best);
  if (!is_spent()) state_.unfitted.assign(state_.boxes.size(), 1);
  backfit(4);
  prune(max_boxes);
}

}  // namespace boxclust
