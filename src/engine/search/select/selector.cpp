#include "search/select/selector.h"

#include "core/sort.h"
#include "search/select/leaderboard.h"
#include "search/select/selection.h"

namespace boxclust {
namespace {

// Gains tie within a negligible gain divided by this. A wider margin would hide real differences,
// and a narrower one would let rounding choose.
constexpr double kTiesPerNegligible = 100;

// These limit the runners-up whose tables are made along with that of the best box, by number and
// by area. Higher limits keep the threads busy, and waste more on boxes that are never chosen.
constexpr double kLargeArea = 20000;
constexpr std::size_t kLargeBoxesAtOnce = 2;
constexpr std::size_t kSmallBoxesAtOnce = 8;
constexpr double kMaxAreaRatio = 3;

// Ranking makes this many tables ahead. More keep the threads busy, and take more memory.
constexpr std::size_t kPreparedForRanking = 32;

// The share of the RSS that a box must remove.
double least_share(Criterion criterion, double cells) {
  if (criterion == Criterion::kRss) return 0;
  return -std::expm1(-(criterion == Criterion::kBic ? std::log(cells) : 2) / cells);
}

class Selector {
 public:
  Selector(Selection& selection, std::size_t count, double share)
      : selection_(selection), share_(share), additions_(count), removals_(count) {
    for (Index box = 0; box < count; ++box) additions_.set(box, selection.gain(box));
  }

  Stop run(std::size_t max_boxes, Team& team) {
    team.begin_stage("Selecting boxes", 0);
    for (std::size_t step = 1;; ++step) {
      team.check();
      team.report(step);
      if (selection_.rss() == 0) return Stop::kPerfect;
      const double gain = additions_.best();
      if (gain == Leaderboard::kAbsent) return Stop::kCandidates;
      if (!pays(gain, selection_.rss())) return Stop::kCriterion;
      if (selection_.chosen().size() >= max_boxes) return Stop::kMaxBoxes;
      add(additions_.first_from(gain - slack()));
      const double loss = -removals_.best();
      if (!pays(loss, selection_.rss() + loss)) remove(removals_.first_from(-loss - slack()));
    }
  }

 private:
  // Gains this close are tied.
  double slack() const { return selection_.negligible() / kTiesPerNegligible; }
  bool pays(double gain, double rss) const {
    return gain > share_ * rss + selection_.negligible() / 2;
  }

  void rescore(Index box) {
    if (additions_.has(box)) additions_.set(box, selection_.gain(box));
    if (removals_.has(box)) removals_.set(box, -selection_.gain(box));
  }

  // The runners-up are likely to be needed soon, so they are prepared alongside. Their number must
  // not depend on the threads, since it can reach the last bit of a gain.
  void prepare_with_runners_up(Index box) {
    // The runners-up that are looked at. More fill a batch more often, with boxes less likely to
    // come.
    constexpr std::size_t kLookahead = 32;
    std::vector<Index> batch{box};
    std::vector<Index> seen;
    const double area = selection_.measure(box).area;
    const std::size_t size = area > kLargeArea ? kLargeBoxesAtOnce : kSmallBoxesAtOnce;
    while (batch.size() < size && seen.size() < kLookahead) {
      const double gain = additions_.best();
      if (gain == Leaderboard::kAbsent) break;
      const Index next = seen.emplace_back(additions_.first_from(gain));
      additions_.set(next, Leaderboard::kAbsent);
      if (selection_.is_worth_preparing(next) &&
          selection_.measure(next).area < kMaxAreaRatio * area)
        batch.push_back(next);
    }
    for (const Index next : seen) additions_.set(next, selection_.gain(next));
    selection_.prepare(batch);
  }

  void add(Index box) {
    additions_.set(box, Leaderboard::kAbsent);
    if (selection_.is_worth_preparing(box)) prepare_with_runners_up(box);
    selection_.push(box);
    removals_.set(box, -selection_.gain(box));
    for (const Selection::Change& change : selection_.last_changes()) rescore(change.box);
  }

  // The boxes after it become candidates again; the box itself is out for good.
  void remove(Index box) {
    for (bool found = false; !found;) {
      const Index last = selection_.chosen().back();
      const std::vector<Selection::Change> changes = selection_.pop();
      found = last == box;
      removals_.set(last, Leaderboard::kAbsent);
      if (!found) additions_.set(last, selection_.gain(last));
      for (const Selection::Change& change : changes) rescore(change.box);
    }
    selection_.retire(box);
  }

  Selection& selection_;
  double share_;
  Leaderboard additions_;
  Leaderboard removals_;
};

Summary summarize(const Selection& selection, const std::vector<Box>& boxes,
                  const Undirected& undirected, Stop stop) {
  Summary summary;
  summary.rss.push_back(selection.rss(0) / undirected.copies());
  for (const Index box : selection.chosen()) {
    const BoxMeasure& measure = selection.measure(box);
    summary.boxes.push_back(boxes[box]);
    summary.area.push_back(measure.area / undirected.copies());
    summary.density.push_back(measure.area > 0 ? measure.total / measure.area : kUnobserved);
    summary.excess.push_back(measure.area > 0 ? measure.excess() : kUnobserved);
    summary.rss.push_back(selection.rss(summary.boxes.size()) / undirected.copies());
  }
  summary.candidates = boxes.size();
  summary.stop = stop;
  return summary;
}

}  // namespace

Summary select_boxes(const Shifted& shifted, const std::vector<Box>& candidates,
                     std::size_t max_boxes, Criterion criterion, const Context& context) {
  const Undirected& undirected = shifted.tensor.undirected;
  Selection selection(shifted, candidates, context);
  Selector selector(selection, candidates.size(),
                    least_share(criterion, shifted.margins.observed / undirected.copies()));
  const Stop stop = selector.run(max_boxes, context.team);
  return summarize(selection, candidates, undirected, stop);
}

Summary rank_boxes(const Shifted& shifted, const std::vector<Box>& boxes, const Context& context) {
  Selection selection(shifted, boxes, context);
  Elements left = count_up_to(boxes.size());
  // The boxes mostly come in their order, and a table that is not ready is made when needed.
  selection.prepare(count_up_to(std::min<std::size_t>(boxes.size(), kPreparedForRanking)));
  while (!left.empty()) {
    const auto best = std::max_element(left.begin(), left.end(), [&](Index a, Index b) {
      return selection.gain(a) < selection.gain(b);
    });
    if (selection.gain(*best) <= selection.negligible()) break;
    selection.push(*best);
    left.erase(best);
  }
  return summarize(selection, boxes, shifted.tensor.undirected, Stop::kCandidates);
}

Summary fit_boxes(const Shifted& shifted, const std::vector<Box>& boxes, const Context& context) {
  Selection selection(shifted, boxes, context);
  // Tables made at once. More keep the threads busy, and take more memory.
  constexpr Index kBatch = 6;
  for (Index first = 0; first < boxes.size(); first += kBatch) {
    const Elements batch = count_up_to(std::min<std::size_t>(boxes.size(), first + kBatch), first);
    selection.prepare(batch);
    for (const Index box : batch) selection.push(box);
  }
  return summarize(selection, boxes, shifted.tensor.undirected, Stop::kGiven);
}

}  // namespace boxclust
