#include "methods/likely_boxes.h"

#include "model/likelihood_model.h"
#include "model/measure.h"
#include "search/refine/search.h"
#include "test/likelihood_test.h"

namespace boxclust {

namespace {

double knob(const char* name, double otherwise) {
  const char* v = std::getenv(name);
  return v ? std::atof(v) : otherwise;
}

struct Tested {
  std::vector<Fitted> boxes;
  std::vector<double> log_p;
};

// Takes the boxes in turn, each time the one that gains most beside those kept, and keeps those
// that pass. A gain seldom rises as others are kept, so only the leader's is brought up to date.
Tested test_in_turn(Likelihood& likelihood, MarginFitter& fitter, std::vector<Fitted> left,
                    const Wanted& wanted) {
  Team& team = likelihood.context.team;
  team.begin_stage("Testing boxes", left.size());
  LikelihoodTest test(likelihood, fitter);
  Tested tested;
  const auto gains_less = [](const Fitted& a, const Fitted& b) { return a.gain < b.gain; };
  for (Fitted& box : left) test.measure(box);
  for (std::size_t fresh = left.size(); !left.empty() && tested.log_p.size() < wanted.max_boxes;) {
    // The last `fresh` boxes were measured since one was kept.
    const auto best = std::max_element(left.begin(), left.end(), gains_less);
    const bool stale = best < left.end() - static_cast<std::ptrdiff_t>(fresh);
    std::rotate(best, best + 1, left.end());
    if (stale) {
      test.measure(left.back());
      ++fresh;
      continue;
    }
    const double log_p = test.test(left.back(), wanted.alpha);
    --fresh;
    if (wanted.alpha < 1 ? log_p <= std::log(wanted.alpha) : left.back().gain > 0) {
      test.keep(left.back());
      tested.log_p.push_back(log_p);
      team.report(tested.log_p.size());
      fresh = 0;
    }
    left.pop_back();
  }
  test.settle();
  tested.boxes = test.kept();
  return tested;
}

// The figures of each box come from the whole fit. The deviance after each comes from refitting the
// margins without the later ones, at one dispersion, so that the deviances compare.
Findings describe(Likelihood& likelihood, MarginFitter& fitter, const Shifted& shifted,
                  std::vector<Fitted> boxes) {
  constexpr std::size_t kRoundsPerBox = 2;
  constexpr std::size_t kRoundsForAll = 8;
  Team& team = likelihood.context.team;
  const Tensor& tensor = shifted.tensor;
  const double copies = tensor.undirected.copies();
  if (!boxes.empty()) fitter.fit(boxes, kRoundsForAll);
  Findings found;
  found.expectation = likelihood.expectation();
  const Units& units = found.expectation->units;
  Summary& summary = found.summary;
  for (const Fitted& fitted : boxes) summary.boxes.push_back(fitted.box);
  const std::vector<BoxMeasure> measures =
      measure_boxes(shifted, CellIndex(tensor, summary.boxes, team), summary.boxes, team);
  Cover cover(tensor.dim);
  for (std::size_t k = 0; k < boxes.size(); ++k) {
    const Answers sums =
        likelihood.walker(0).sum_box(Question::kFit, 0, boxes[k].box, cover, kNoBox);
    const double density =
        measures[k].area > 0 ? measures[k].total / measures[k].area : kUnobserved;
    const double difference = (sums[kValue] - sums[kBaselineMean]) / sums[kObserved] * units.unit;
    const double ratio = units.logged ? std::exp(difference) : sums[kValue] / sums[kBaselineMean];
    const bool as_ratio = units.logged || !found.expectation->adds();
    summary.area.push_back(measures[k].area / copies);
    summary.density.push_back(density);
    summary.excess.push_back(units.logged ? density - density / ratio : difference);
    found.contrasts.push_back(as_ratio ? ratio : difference);
    found.effects.push_back(boxes[k].effect);
  }
  summary.rss.resize(boxes.size() + 1);
  for (;;) {
    cover.assign(boxes);
    // Floats leave about this much in each cell of an exact fit.
    constexpr double kRoundingPerCell = 1e-6;
    const double deviance = likelihood.sum_all(Question::kFit, cover)[kDeviance];
    summary.rss[boxes.size()] =
        deviance > kRoundingPerCell * static_cast<double>(tensor.stored) ? deviance / copies : 0;
    if (boxes.empty()) return found;
    boxes.pop_back();
    fitter.fit(boxes, boxes.empty() ? MarginFitter::kEnough : kRoundsPerBox, false);
  }
}

class LikelySearch {
 public:
  LikelySearch(Likelihood& likelihood, const Wanted& wanted)
      : likelihood_(likelihood),
        wanted_(wanted),
        fitter_(likelihood),
        model_(likelihood, exclude_outliers(wanted.constraints, likelihood.expectation().family)),
        search_(model_, wanted.alpha < 1, draw_key(likelihood.context.team), likelihood.context) {}

  Findings run(const Shifted& shifted) {
    Tested tested;
    if (wanted_.max_boxes > 0) {
      grow();
      tested = test(search_.boxes());
    }
    // The boxes that stay were fitted beside those that go, so they are fitted and tested again.
    if (!tested.boxes.empty()) {
      resume(tested.boxes);
      search_.improve(wanted_.max_boxes, wanted_.effort * knob("IMP", 0.25), {});
      for (int round = 0; round < knob("POL", 2); ++round) resume(search_.boxes());
      Tested again = test(search_.boxes());
      if (!again.boxes.empty()) tested = std::move(again);
    }
    Findings found = describe(likelihood_, fitter_, shifted, std::move(tested.boxes));
    found.log_p = std::move(tested.log_p);
    say_why_it_stopped(found.summary, wanted_);
    return found;
  }

 private:
  Tested test(std::vector<Fitted> boxes) {
    return boxes.empty() ? Tested{} : test_in_turn(likelihood_, fitter_, std::move(boxes), wanted_);
  }

  // Refits the margins beside these boxes, and then the boxes.
  void resume(std::vector<Fitted> boxes) {
    fitter_.fit(boxes, static_cast<std::size_t>(knob("RND", 2)));
    model_.refresh();
    search_.restart(std::move(boxes));
  }

  void grow() {
    Team& team = likelihood_.context.team;
    const double cells = static_cast<double>(likelihood_.store().size);
    const auto starts = static_cast<std::size_t>(
        std::ceil(wanted_.effort * std::clamp(knob("BUD", 1e7) / cells, 24.0, knob("MAXS", 96))));
    const std::size_t room = wanted_.max_boxes + wanted_.max_boxes / 4 + 1;
    const std::size_t at_once = room / static_cast<std::size_t>(knob("DIV", 6)) + 1;
    team.begin_stage("Searching", 0);
    for (std::size_t idle = 0, largest = 0, round = 0; idle < knob("IDLE", 3); ++round) {
      team.report(round);
      if (search_.explore(starts, starts / 4, at_once, room) > 0) resume(search_.boxes());
      idle = search_.boxes().size() > largest ? 0 : idle + 1;
      largest = std::max(largest, search_.boxes().size());
    }
  }

  Likelihood& likelihood_;
  const Wanted& wanted_;
  MarginFitter fitter_;
  LikelihoodModel model_;
  Search search_;
};

}  // namespace

Findings find_likely_boxes(Likelihood& likelihood, const Shifted& shifted, const Wanted& wanted) {
  return LikelySearch(likelihood, wanted).run(shifted);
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
  if (!boxes.empty()) fitter.fit(boxes, MarginFitter::kEnough);
  return describe(likelihood, fitter, shifted, std::move(boxes));
}

}  // namespace boxclust
