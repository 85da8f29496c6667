#include "methods/likely_boxes.h"

#include "data/thinned.h"
#include "model/likelihood_model.h"
#include "search/refine/search.h"
#include "search/refine/small_boxes.h"
#include "test/likelihood_test.h"

namespace boxclust {

namespace {

// A round grows boxes from at most so many cells. More find fainter ones in a small tensor.
constexpr double kMostStarts = 96;
// The summary fills up over at least this many rounds. Margins are refitted only between rounds, so
// boxes that join together may all be the shadow of one.
constexpr std::size_t kRoundsToFill = 6;
// The search ends after this many rounds that made the summary no longer.
constexpr std::size_t kIdleRounds = 3;
// Up to so many cells, the full effort goes into breaking up the boxes that have passed. Larger
// tensors get less, down to this share.
constexpr double kCellsToShake = 2e4;
constexpr double kLeastShaking = 0.25;
// Once a box of counts has passed, its members pay this share of their price. The full price leaves
// out more true members than false ones.
constexpr double kMemberDiscount = 0.8;

// For each unit of effort, a search may do this much work, or read its tensor so many times if that
// is more. One that starts from a clear preview needs less. More finds fainter boxes.
constexpr double kWork = 3e8;
constexpr double kWorkWithPreview = 2e7;
constexpr double kReadings = 4;

// From so many cells on, the margins get the fewest rounds that will do as boxes are tested.
constexpr std::size_t kManyCells = 1000000;

// Boxes in the order in which they were taken, with the margins refitted after each.
class Sequence {
 public:
  Sequence(Likelihood& likelihood, MarginFitter& fitter)
      : likelihood_(&likelihood), fitter_(&fitter) {
    deviances.push_back(deviance());
  }

  // `joint` is the box's effect where the margins were fitted beside it, which is where the rounds
  // here lead. A large tensor gets too few of them to arrive.
  void add(const Fitted& box, double joint) {
    boxes.push_back(box);
    if (likelihood_->store().size > kCellsPerBox && joint / box.effect > 1)
      boxes.back().effect = joint;
    // A large box trades off with the margins, and takes more rounds to settle.
    const double share =
        count_cells(box.box, {}) / count_cells(whole_box(likelihood_->store().dim), {});
    if (share <= kLargeShare && likelihood_->store().size >= kManyCells &&
        fitter_->can_fit_members()) {
      deviances.push_back(std::max(0.0, deviances.back() - fitter_->fit_members(boxes)));
      return;
    }
    std::size_t needed = share > kLargeShare ? kRoundsForLarge : share > kSmallShare ? 2 : 1;
    if (likelihood_->store().size >= kManyCells) needed = (needed + 3) / 4;
    fitter_->fit(
        boxes,
        std::max(needed, std::min(kRoundsForLarge, kCellsPerBox / (likelihood_->store().size + 1))),
        false);
    deviances.push_back(deviance());
  }

  void settle() {
    if (joint_margins) {
      likelihood_->restore(*joint_margins);
      fitter_->fit(boxes, 1, false);
    } else {
      fitter_->settle(boxes, false);
    }
    deviances.back() = deviance();
  }

  std::vector<Fitted> boxes;
  std::vector<double> log_p;
  // Before any box, and then after each. The dispersion stays, so that they compare.
  std::vector<double> deviances;
  // Margins that were fitted beside these very boxes, which spare a large tensor many rounds.
  std::optional<Expectation> joint_margins;

 private:
  static constexpr double kSmallShare = 0.002;
  static constexpr double kLargeShare = 0.1;
  static constexpr std::size_t kRoundsForLarge = 8;
  // A small tensor can afford those rounds for every box.
  static constexpr std::size_t kCellsPerBox = 200000;

  double deviance() const {
    // Floats leave about this much in each cell of an exact fit.
    constexpr double kRoundingPerCell = 1e-6;
    const CellStore& store = likelihood_->store();
    Cover cover(store.dim);
    cover.assign(boxes);
    const double found = likelihood_->sum_all(Question::kFit, cover)[kDeviance];
    return found <= kRoundingPerCell * static_cast<double>(store.size)
               ? 0
               : found / store.undirected.copies();
  }

  Likelihood* likelihood_;
  MarginFitter* fitter_;
};

// Takes the boxes in turn, each time the one that gains most beside those kept, and keeps those
// that pass. A gain seldom rises as others are kept, so only the leader's is brought up to date.
Sequence test_in_turn(Likelihood& likelihood, MarginFitter& fitter, std::vector<Fitted> left,
                      std::vector<Fitted> spares, const Wanted& wanted) {
  Team& team = likelihood.context.team;
  team.begin_stage("Testing boxes", left.size());
  const Expectation joint_margins = likelihood.expectation();
  const std::size_t given = left.size();
  LikelihoodTest test(likelihood, fitter, *wanted.allowance);
  Sequence tested(likelihood, fitter);
  const auto gains_less = [](const Fitted& a, const Fitted& b) { return a.gain < b.gain; };
  const auto joint_effect = [boxes = left](const Fitted& box) {
    const auto same = std::find_if(boxes.begin(), boxes.end(),
                                   [&](const Fitted& other) { return other.box == box.box; });
    return same != boxes.end() ? same->effect : box.effect;
  };
  fitter.fit_each_alone(left, {});
  for (std::size_t fresh = left.size(); !left.empty() && tested.log_p.size() < wanted.max_boxes;) {
    // The last `fresh` boxes were measured since one was kept.
    const auto best = std::max_element(left.begin(), left.end(), gains_less);
    const bool stale = best < left.end() - static_cast<std::ptrdiff_t>(fresh);
    std::rotate(best, best + 1, left.end());
    if (stale) {
      fitter.fit_alone(left.back(), tested.boxes);
      ++fresh;
      continue;
    }
    const double log_p = test.log_bound(left.back(), tested.boxes, wanted.alpha);
    --fresh;
    if (wanted.alpha < 1 ? log_p <= std::log(wanted.alpha) : left.back().gain > 0) {
      tested.add(left.back(), joint_effect(left.back()));
      tested.log_p.push_back(log_p);
      team.report(tested.log_p.size());
      fresh = 0;
      left.pop_back();
      continue;
    }
    const Box failed = std::move(left.back().box);
    left.pop_back();
    const auto spare = std::find_if(spares.begin(), spares.end(), [&](const Fitted& box) {
      return box.box != failed && share_inside(box.box, failed) > 0.5;
    });
    if (spare == spares.end()) continue;
    fitter.fit_alone(left.emplace_back(std::move(*spare)), tested.boxes);
    spares.erase(spare);
    ++fresh;
  }
  if (tested.boxes.size() == given && likelihood.store().size >= kManyCells)
    tested.joint_margins = joint_margins;
  return tested;
}

// The observed cells of each box and the total of their values, as the user gave them.
std::vector<Mass> total_values(const Tensor& tensor, const std::vector<Fitted>& boxes, Team& team) {
  if (boxes.empty()) return {};
  Cover cover(tensor.dim);
  cover.assign(boxes);
  const std::size_t step = std::max(kCellsPerJob, tensor.stored / 64);
  std::vector<std::vector<Mass>> parts(round_up(tensor.stored, step) / step);
  team.for_ranges(tensor.stored, step, [&](std::size_t from, std::size_t to, std::size_t) {
    std::vector<Mass>& own = parts[from / step] = std::vector<Mass>(boxes.size());
    tensor.for_each_stored(from, to, [&](const Cell& cell, double value) {
      cover.for_each_crossed(cell, kNoMode, [&](std::size_t box) {
        own[box].sum += std::isnan(value) ? 0 : value;
        own[box].count += (std::isnan(value) ? 0 : 1) - (tensor.absent_is_zero ? 1 : 0);
      });
    });
  });
  std::vector<Mass> totals;
  for (const Fitted& fitted : boxes) {
    Mass total{0, tensor.absent_is_zero ? count_cells(fitted.box, tensor.undirected) : 0};
    for (const std::vector<Mass>& part : parts)
      total = {total.sum + part[totals.size()].sum, total.count + part[totals.size()].count};
    totals.push_back(total);
  }
  return totals;
}

Findings describe(Likelihood& likelihood, const Shifted& shifted, Sequence sequence) {
  sequence.settle();
  const std::vector<Fitted>& boxes = sequence.boxes;
  Team& team = likelihood.context.team;
  const Tensor& tensor = shifted.tensor;
  const double copies = tensor.undirected.copies();

  Findings found;
  found.expectation = likelihood.expectation();
  const Units& units = found.expectation->units;
  Summary& summary = found.summary;
  for (const Fitted& fitted : boxes) summary.boxes.push_back(fitted.box);
  const std::vector<Mass> totals = total_values(tensor, boxes, team);
  const Cover cover(tensor.dim);
  std::vector<Answers> fits(boxes.size());
  team.for_each(boxes.size(), [&](std::size_t k, std::size_t worker) {
    fits[k] = likelihood.walker(worker).sum_box(Question::kFit, 0, boxes[k].box, cover, kNoBox);
  });
  for (std::size_t k = 0; k < boxes.size(); ++k) {
    const Answers& sums = fits[k];
    const double density = totals[k].count > 0 ? totals[k].sum / totals[k].count : kUnobserved;
    const double difference = (sums[kValue] - sums[kBaselineMean]) / sums[kObserved] * units.unit;
    const double ratio = units.logged ? std::exp(difference) : sums[kValue] / sums[kBaselineMean];
    const bool as_ratio = units.logged || !found.expectation->adds();
    summary.area.push_back(totals[k].count / copies);
    summary.density.push_back(density);
    summary.excess.push_back(units.logged ? density - density / ratio : difference);
    found.contrasts.push_back(as_ratio ? ratio : difference);
    found.effects.push_back(boxes[k].effect);
  }
  summary.rss = std::move(sequence.deviances);
  found.log_p = std::move(sequence.log_p);
  return found;
}

class LikelySearch {
 public:
  LikelySearch(Likelihood& likelihood, const Wanted& wanted, bool priced)
      : likelihood_(likelihood),
        wanted_(wanted),
        fitter_(likelihood),
        model_(likelihood, exclude_outliers(wanted.constraints, likelihood.expectation().family)),
        search_(model_, priced, draw_key(likelihood.context.team), likelihood.context) {}

  Findings run(const Shifted& shifted) {
    cost_ = reading_cost(shifted.tensor);
    const bool clear = wanted_.preview && wanted_.preview->is_clear;
    if (clear) search_.seek_only_small_boxes();
    const double work = clear ? kWorkWithPreview : kWork;
    search_.allow_work(wanted_.effort * std::max(work, kReadings * cost_), cost_);
    Findings found = describe(likelihood_, shifted, search_and_test());
    say_why_it_stopped(found.summary, wanted_, cut_short_);
    return found;
  }

  bool tested_any() const { return tested_any_; }

 private:
  Sequence search_and_test() {
    if (wanted_.max_boxes == 0) return test({});
    const std::size_t previewed = wanted_.preview ? start_from(*wanted_.preview) : 0;
    // Boxes that pay no price could take up any margins, and the test would then trust flat ones.
    if (!wanted_.preview && (search_.priced() || wanted_.alpha == 1)) start_flat();
    if (previewed < wanted_.max_boxes) grow();
    // Only the boxes that pass are worth more work. They were fitted beside those that go.
    std::vector<Fitted> kept = search_.boxes();
    if (!wanted_.preview || (kept.size() > previewed && !search_.is_spent()))
      resume(kept = test(kept).boxes);
    if (!kept.empty() && !search_.is_spent())
      search_.improve(
          wanted_.max_boxes,
          wanted_.effort * std::clamp(kCellsToShake / static_cast<double>(likelihood_.store().size),
                                      kLeastShaking, 1.0),
          {});
    for (std::size_t before = previewed; before != search_.boxes().size(); search_.simplify())
      before = search_.boxes().size();
    std::vector<Fitted> boxes = search_.boxes();
    if (search_.priced() && !wanted_.for_preview) {
      SmallBoxes small = add_small_boxes(model_, search_, boxes, wanted_.max_boxes, wanted_.alpha,
                                         wanted_.effort, likelihood_.context);
      cut_short_ = small.cut_short;
      if (small.boxes) boxes = std::move(*small.boxes);
    }
    if (boxes.empty()) return test({});
    if (!likelihood_.expectation().adds()) model_.discount_members(kMemberDiscount);
    resume(boxes);
    if (!search_.is_spent()) resume(search_.boxes());
    // Members that joined at a discount must not cost a box its place.
    Sequence tested = test(search_.boxes(), boxes);
    if (!tested.boxes.empty() || kept.empty()) return tested;
    fitter_.settle(kept);
    return test(kept);
  }

  // A box that fails may be replaced by its like among `spares`.
  Sequence test(std::vector<Fitted> boxes, const std::vector<Fitted>& spares = {}) {
    if (!boxes.empty()) {
      tested_any_ = true;
      Sequence tested = test_in_turn(likelihood_, fitter_, std::move(boxes), spares, wanted_);
      if (!tested.boxes.empty()) return tested;
    }
    fitter_.free_spreads();
    fitter_.reset();
    return {likelihood_, fitter_};
  }

  // Tells how many of the boxes stay.
  std::size_t start_from(const Preview& preview) {
    std::vector<Fitted> boxes = search_.extend(preview.boxes, preview.thinned_modes);
    if (!boxes.empty()) resume(std::move(boxes));
    return search_.boxes().size();
  }

  // Large boxes on even margins make those look uneven, and hide behind them. So a few are first
  // sought on a flat baseline. They stay if, beside them, most of the spread of the margins is
  // gone.
  void start_flat() {
    constexpr std::size_t kStarts = 12;
    constexpr std::size_t kBoxesPerRound = 3;
    constexpr double kMostlyGone = 0.1;
    constexpr double kAllGone = 0.05;
    const std::vector<double> before = fitter_.spreads();
    const auto count_modes = [&](double share_left) {
      std::size_t count = 0;
      for (std::size_t mode = 0; mode < before.size(); ++mode)
        count += fitter_.spreads()[mode] < share_left * before[mode] ? 1 : 0;
      return count * (model_.constraints.undirected ? 2 : 1);
    };
    const std::size_t uneven = count_modes(2);
    if (uneven < 2) return;
    std::vector<Fitted> boxes;
    fitter_.flatten();
    model_.refresh();
    search_.restart({});
    for (int round = 0; round < 2; ++round) {
      if (search_.explore(kStarts, 0, kBoxesPerRound, wanted_.max_boxes) == 0) break;
      resume(search_.boxes());
    }
    for (const Fitted& fitted : search_.boxes()) {
      if (!is_margin(fitted.box, model_.constraints.dim)) boxes.push_back(fitted);
    }
    fitter_.free_spreads();
    if (!boxes.empty()) fitter_.settle(boxes);
    if (boxes.empty() || count_modes(kMostlyGone) < 2) {
      boxes.clear();
      fitter_.reset();
    } else if (count_modes(kAllGone) == uneven) {
      fitter_.pin_spreads();
    }
    model_.refresh();
    search_.restart(std::move(boxes));
  }

  // Refits the margins beside these boxes, and then the boxes.
  void resume(std::vector<Fitted> boxes) {
    fitter_.fit(boxes, search_.is_spent() && !boxes.empty() ? 1 : 2);
    model_.refresh();
    search_.restart(std::move(boxes));
  }

  void grow() {
    Team& team = likelihood_.context.team;
    // A box that a preview misses is seldom found later, so it gets as many starts as it can
    // afford.
    const double cells = wanted_.for_preview
                             ? cost_
                             : std::max(cost_, static_cast<double>(likelihood_.store().size));
    const std::size_t starts = count_starts(cells, wanted_.effort, kMostStarts);
    const std::size_t room = wanted_.max_boxes + wanted_.max_boxes / 4 + 1;
    const std::size_t at_once = room / kRoundsToFill + 1;
    team.begin_stage("Searching", 0);
    for (std::size_t idle = 0, largest = search_.boxes().size(), round = 0; idle < kIdleRounds;
         ++round) {
      team.report(round);
      if (search_.explore(starts, starts / 4, at_once, room) > 0) resume(search_.boxes());
      // A preview has missed nothing if the first round beside it finds nothing.
      if (round == 0 && wanted_.preview && search_.boxes().size() <= largest) return;
      idle = search_.boxes().size() > largest ? 0 : idle + 1;
      largest = std::max(largest, search_.boxes().size());
    }
  }

  Likelihood& likelihood_;
  const Wanted& wanted_;
  MarginFitter fitter_;
  LikelihoodModel model_;
  Search search_;
  double cost_ = 0;
  bool cut_short_ = false;
  bool tested_any_ = false;
};

}  // namespace

Findings find_likely_boxes(Likelihood& likelihood, const Shifted& shifted, const Wanted& wanted) {
  // A second search doubles the time, and in a larger tensor only fills up with boxes of noise.
  constexpr std::size_t kMostCellsToAskTwice = 20000;
  const bool tested = wanted.alpha < 1;
  const bool may_ask_twice =
      tested && !wanted.for_preview && likelihood.store().size <= kMostCellsToAskTwice;
  const Expectation unfitted = may_ask_twice ? likelihood.expectation() : Expectation();
  LikelySearch priced(likelihood, wanted, tested);
  Findings found = priced.run(shifted);
  if (!may_ask_twice || !found.summary.boxes.empty() || !priced.tested_any()) return found;
  // Prices follow the family's bound, and the shuffle test may prefer other members. So before
  // saying that all is noise, the search of `alpha = 1` gets its turn.
  likelihood.restore(unfitted);
  return LikelySearch(likelihood, wanted, false).run(shifted);
}

Findings fit_likely_boxes(Likelihood& likelihood, const Shifted& shifted,
                          std::vector<Fitted> boxes) {
  constexpr double kFirstEffect = 0.5;
  MarginFitter fitter(likelihood);
  const Cover none(shifted.tensor.dim);
  for (Fitted& fitted : boxes) {
    if (fitted.effect != 0) continue;
    const Answers sums = likelihood.walker(0).sum_box(Question::kFit, 0, fitted.box, none, kNoBox);
    fitted.effect = likelihood.expectation().adds() && sums[kValue] < sums[kBaselineMean]
                        ? -kFirstEffect
                        : kFirstEffect;
    fitter.fit_alone(fitted, {});
  }
  fitter.settle(boxes);
  fitter.reset_margins();
  Sequence sequence(likelihood, fitter);
  for (const Fitted& fitted : boxes) sequence.add(fitted, fitted.effect);
  return describe(likelihood, shifted, std::move(sequence));
}

}  // namespace boxclust
