#include "methods/likely_boxes.h"

#include "data/thinned.h"
#include "methods/sequence.h"
#include "model/likelihood_model.h"
#include "search/refine/search.h"
#include "search/refine/small_boxes.h"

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
