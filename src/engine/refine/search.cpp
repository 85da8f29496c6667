#include "search.h"

namespace boxclust {
namespace {

constexpr double kRounds = 24;
// The search goes on from a model that is worse than the best by no more than this share.
constexpr double kSetback = 0.002;
constexpr std::size_t kCellSeeds = 16;
constexpr std::size_t kVariantSeeds = 8;
constexpr std::size_t kLeadSeeds = 16;
constexpr std::size_t kBenchSize = 32;

bool overlap(const Box& a, const Box& b) {
  for (std::size_t mode = 0; mode < a.size(); ++mode) {
    auto i = a[mode].begin();
    auto j = b[mode].begin();
    while (i != a[mode].end() && j != b[mode].end() && *i != *j) ++(*i < *j ? i : j);
    if (i == a[mode].end() || j == b[mode].end()) return false;
  }
  return true;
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

Search::Search(const Shifted& shifted, const Layout& layout, bool priced, std::uint64_t key,
               const Context& context)
    : shifted_(shifted),
      layout_(layout),
      context_(context),
      null_rss_(shifted.null_rss(context.team) * layout.scale * layout.scale),
      priced_(priced),
      prices_(layout, 0),
      seeder_(shifted, layout, key),
      cover_(layout.dim),
      refitters_(context.team.size()) {
  update_prices();
}

Refitter& Search::refitter(std::size_t worker) {
  if (!refitters_[worker]) refitters_[worker].emplace(layout_, context_);
  return *refitters_[worker];
}

std::vector<Box> Search::boxes() const {
  std::vector<Box> boxes;
  boxes.reserve(state_.boxes.size());
  for (const Fitted& fitted : state_.boxes) boxes.push_back(layout_.to_original(fitted.box));
  return boxes;
}

double Search::net(const State& state) const {
  double net = state.gain;
  for (const Fitted& fitted : state.boxes) net -= prices_.of_box(fitted.box);
  return net;
}

void Search::update_prices() {
  if (priced_)
    prices_ = Prices(layout_, std::max(0.0, null_rss_ - state_.gain) / shifted_.margins.observed);
}

void Search::changed(const Box& box) {
  for (std::size_t k = 0; k < state_.boxes.size(); ++k) {
    if ((state_.unfitted[k] & state_.unmeasured[k]) == 0 && overlap(box, state_.boxes[k].box))
      state_.unfitted[k] = state_.unmeasured[k] = 1;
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
      state_.boxes[k].gain = refitter(worker).measure(state_.boxes[k], cover_, k);
  });
}

void Search::backfit(std::size_t passes) {
  std::vector<Fitted>& boxes = state_.boxes;
  for (std::size_t pass = 0;
       pass < passes && std::count(state_.unfitted.begin(), state_.unfitted.end(), 1) > 0; ++pass) {
    remeasure();
    std::vector<Fitted> better(boxes.size());
    for_each_box(boxes, context_.team, [&](std::size_t k, std::size_t worker) {
      if (std::exchange(state_.unfitted[k], 0) == 0) return;
      better[k] =
          refitter(worker).refit({boxes[k].box, boxes[k].level, pass + k}, cover_, k, prices_);
    });
    std::vector<const Box*> moved;
    const auto improves = [&](std::size_t k) {
      return prices_.net(better[k]) > prices_.net(boxes[k]) + 1e-9 * null_rss_;
    };
    for (std::size_t k = 0; k < boxes.size(); ++k) {
      if (better[k].box.empty() || !improves(k)) continue;
      const bool stale = std::any_of(moved.begin(), moved.end(),
                                     [&](const Box* box) { return overlap(*box, better[k].box); });
      context_.team.for_each(stale || state_.unmeasured[k] != 0 ? 2 : 0,
                             [&](std::size_t job, std::size_t worker) {
                               Fitted& fitted = job == 0 ? boxes[k] : better[k];
                               fitted.gain = refitter(worker).measure(fitted, cover_, k);
                             });
      if (!improves(k)) continue;
      state_.gain += better[k].gain - boxes[k].gain;
      std::swap(boxes[k], better[k]);
      const std::uint8_t unfitted = state_.unfitted[k];
      for (const Box* box : {&boxes[k].box, &better[k].box}) {
        changed(*box);
        moved.push_back(box);
      }
      state_.unfitted[k] = unfitted;
      state_.unmeasured[k] = 0;
      cover_.assign(boxes);
    }
  }
}

// Adds up to `count` of the boxes that the seeds lead to or that sit on the bench, best first.
std::size_t Search::add_best(const std::vector<Seed>& seeds, std::size_t count, bool with_bench) {
  std::vector<Fitted> pool;
  if (with_bench) pool.swap(bench_);
  const std::size_t benched = pool.size();
  pool.resize(benched + seeds.size());
  context_.team.for_each(pool.size(), [&](std::size_t job, std::size_t worker) {
    if (job < seeds.size()) {
      pool[benched + job] = refitter(worker).refit(seeds[job], cover_, kNoBox, prices_);
    } else {
      pool[job - seeds.size()].gain =
          refitter(worker).measure(pool[job - seeds.size()], cover_, kNoBox);
    }
  });
  std::size_t added = 0;
  for (;; ++added) {
    const auto useless = [&](const Fitted& fitted) {
      return fitted.box.empty() || prices_.net(fitted) <= 1e-9 * null_rss_;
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
        pool[k].gain = refitter(worker).measure(pool[k], cover_, kNoBox);
    });
  }
  pool.resize(std::min(pool.size(), kBenchSize));
  if (with_bench) bench_ = std::move(pool);
  return added;
}

// Drops the least useful box while there are too many, or while it does not pay.
void Search::prune(std::size_t max_boxes) {
  while (!state_.boxes.empty()) {
    remeasure();
    const auto least = std::min_element(
        state_.boxes.begin(), state_.boxes.end(),
        [&](const Fitted& a, const Fitted& b) { return prices_.net(a) < prices_.net(b); });
    if (state_.boxes.size() <= max_boxes && prices_.net(*least) > 1e-9 * null_rss_) return;
    erase(static_cast<std::size_t>(least - state_.boxes.begin()));
  }
}

void Search::restart(const std::vector<Box>& boxes, const std::vector<double>& excess) {
  state_ = {};
  cover_.assign({});
  for (std::size_t k = 0; k < boxes.size(); ++k) {
    Fitted fitted{layout_.to_ranks(boxes[k]), excess[k] * layout_.scale};
    if (!(fitted.level > 0)) continue;
    fitted.gain = refitter(0).measure(fitted, cover_, kNoBox);
    insert(std::move(fitted));
  }
  update_prices();
  backfit(2);
  prune(boxes.size());
}

void Search::restore(const State& state) {
  state_ = state;
  cover_.assign(state_.boxes);
}

void Search::grow(std::size_t max_boxes, std::vector<Seed>& leads) {
  const std::size_t extra = max_boxes / 4 + 1;
  std::vector<Seed> seeds;
  for (; !leads.empty() && seeds.size() < kLeadSeeds; leads.pop_back())
    seeds.push_back(std::move(leads.back()));
  seeder_.add_cells(cover_, kCellSeeds, seeds);
  for (std::size_t i = 0; i < kVariantSeeds && !state_.boxes.empty(); ++i) {
    seeder_.add_variant(state_.boxes[seeder_.below(state_.boxes.size())], seeds);
  }
  add_best(seeds, std::max(extra, (max_boxes - state_.boxes.size() + extra) / 2), true);
  backfit(1);
  prune(max_boxes);
  backfit(1);
}

// Parts of a box gain little while it stands, and it looks useful until they are there. So some are
// added first, and then it goes whatever it is worth.
void Search::shake(std::size_t max_boxes) {
  const std::size_t first = seeder_.below(state_.boxes.size());
  const std::size_t second = seeder_.below(state_.boxes.size());
  const std::size_t victim = state_.boxes[first].gain > state_.boxes[second].gain ? first : second;
  const Fitted parent = state_.boxes[victim];
  std::vector<Seed> seeds;
  const std::size_t kids = seeder_.below(4);
  for (std::size_t i = 0; i < 2 * kids; ++i) seeder_.add_variant(parent, seeds);
  add_best(seeds, kids, false);
  remeasure();
  erase(victim);
  bench_.pop_back();
  backfit(2);
  seeds.clear();
  for (std::size_t i = 0; i < 4; ++i) seeder_.add_variant(parent, seeds);
  add_best(seeds, 2, true);
  backfit(1);
  prune(max_boxes);
  backfit(1);
}

void Search::improve(std::size_t max_boxes, double effort, std::vector<Seed> leads) {
  const auto rounds = static_cast<std::size_t>(std::ceil(kRounds * effort));
  std::reverse(leads.begin(), leads.end());
  context_.team.begin_stage("Refining boxes", rounds);
  State best = state_;
  // A round counts only once the model has stopped growing.
  for (std::size_t round = 0, largest = best.boxes.size();
       round < rounds && null_rss_ - best.gain > 1e-9 * null_rss_;) {
    context_.team.report(round);
    if (round < 2 || round % 4 == 0 || state_.boxes.empty()) {
      grow(max_boxes, leads);
    } else {
      shake(max_boxes);
    }
    update_prices();
    if (net(state_) > net(best)) {
      best = state_;
    } else if (net(state_) < (1 - kSetback) * net(best)) {
      restore(best);
    }
    round += state_.boxes.size() > largest ? 0 : 1;
    largest = std::max(largest, state_.boxes.size());
  }
  restore(best);
  state_.unfitted.assign(state_.boxes.size(), 1);
  backfit(4);
  prune(max_boxes);
}

}  // namespace boxclust
