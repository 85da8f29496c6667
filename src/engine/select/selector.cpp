#include "selector.h"

#include "../core/sort.h"
#include "leaderboard.h"

namespace boxclust {
namespace {

// The share of the RSS that a box must remove.
double least_share(Criterion criterion, double cells) {
  if (criterion == Criterion::kRss) return 0;
  return -std::expm1(-(criterion == Criterion::kBic ? std::log(cells) : 2) / cells);
}

class Selector {
 public:
  Selector(Model& model, std::size_t count, double share)
      : model_(model), share_(share), additions_(count), removals_(count) {
    for (Index box = 0; box < count; ++box) additions_.set(box, model.gain(box));
  }

  Stop run(std::size_t max_boxes, Team& team) {
    team.begin_stage("Selecting boxes", 0);
    for (std::size_t step = 1;; ++step) {
      team.check();
      team.report(step);
      if (model_.rss() == 0) return Stop::kPerfect;
      const double gain = additions_.best();
      if (gain == Leaderboard::kAbsent) return Stop::kCandidates;
      if (!pays(gain, model_.rss())) return Stop::kCriterion;
      if (model_.chosen().size() >= max_boxes) return Stop::kMaxBoxes;
      add(additions_.first_from(gain - slack()));
      const double loss = -removals_.best();
      if (!pays(loss, model_.rss() + loss)) remove(removals_.first_from(-loss - slack()));
    }
  }

 private:
  // Gains this close are tied.
  double slack() const { return model_.negligible() / 100; }
  bool pays(double gain, double rss) const { return gain > share_ * rss + model_.negligible() / 2; }

  void rescore(Index box) {
    if (additions_.has(box)) additions_.set(box, model_.gain(box));
    if (removals_.has(box)) removals_.set(box, -model_.gain(box));
  }

  // The runners-up are likely to be needed soon, so they are prepared alongside. Their number must
  // not depend on the threads, since it can reach the last bit of a gain.
  void prepare_with_runners_up(Index box) {
    constexpr std::size_t kLookahead = 32;
    std::vector<Index> batch{box};
    std::vector<Index> seen;
    const double area = model_.measure(box).area;
    const std::size_t size = area > 20000 ? 2 : 8;
    for (double gain = additions_.best();
         gain != Leaderboard::kAbsent && batch.size() < size && seen.size() < kLookahead;
         gain = additions_.best()) {
      const Index next = seen.emplace_back(additions_.first_from(gain));
      additions_.set(next, Leaderboard::kAbsent);
      if (model_.is_worth_preparing(next) && model_.measure(next).area < 3 * area)
        batch.push_back(next);
    }
    for (const Index next : seen) additions_.set(next, model_.gain(next));
    model_.prepare(batch);
  }

  void add(Index box) {
    additions_.set(box, Leaderboard::kAbsent);
    if (model_.is_worth_preparing(box)) prepare_with_runners_up(box);
    model_.push(box);
    removals_.set(box, -model_.gain(box));
    for (const Model::Change& change : model_.last_changes()) rescore(change.box);
  }

  // The boxes after it become candidates again; the box itself is out for good.
  void remove(Index box) {
    for (bool found = false; !found;) {
      const Index last = model_.chosen().back();
      const std::vector<Model::Change> changes = model_.pop();
      found = last == box;
      removals_.set(last, Leaderboard::kAbsent);
      if (!found) additions_.set(last, model_.gain(last));
      for (const Model::Change& change : changes) rescore(change.box);
    }
    model_.retire(box);
  }

  Model& model_;
  double share_;
  Leaderboard additions_;
  Leaderboard removals_;
};

Summary summarize(const Model& model, const std::vector<Box>& boxes, const Tie& tie, Stop stop) {
  Summary summary;
  summary.rss.push_back(model.rss(0) / tie.copies());
  for (const Index box : model.chosen()) {
    const BoxMeasure& measure = model.measure(box);
    summary.boxes.push_back(boxes[box]);
    summary.area.push_back(measure.area / tie.copies());
    summary.density.push_back(measure.area > 0 ? measure.total / measure.area : kUnobserved);
    summary.excess.push_back(measure.area > 0 ? measure.excess() : kUnobserved);
    summary.rss.push_back(model.rss(summary.boxes.size()) / tie.copies());
  }
  summary.candidates = boxes.size();
  summary.stop = stop;
  return summary;
}

}  // namespace

Summary select_boxes(const Shifted& shifted, const std::vector<Box>& candidates,
                     std::size_t max_boxes, Criterion criterion, const Context& context) {
  const Tie& tie = shifted.tensor.tie;
  Model model(shifted, candidates, context);
  Selector selector(model, candidates.size(),
                    least_share(criterion, shifted.margins.observed / tie.copies()));
  const Stop stop = selector.run(max_boxes, context.team);
  return summarize(model, candidates, tie, stop);
}

Summary rank_boxes(const Shifted& shifted, const std::vector<Box>& boxes, const Context& context) {
  Model model(shifted, boxes, context);
  Elements left = count_up_to(boxes.size());
  // The boxes mostly come in their order, and a table that is not ready is made when needed.
  model.prepare(count_up_to(std::min<std::size_t>(boxes.size(), 32)));
  while (!left.empty()) {
    const auto best = std::max_element(
        left.begin(), left.end(), [&](Index a, Index b) { return model.gain(a) < model.gain(b); });
    if (model.gain(*best) <= model.negligible()) break;
    model.push(*best);
    left.erase(best);
  }
  return summarize(model, boxes, shifted.tensor.tie, Stop::kCandidates);
}

Summary fit_boxes(const Shifted& shifted, const std::vector<Box>& boxes, const Context& context) {
  Model model(shifted, boxes, context);
  constexpr Index kBatch = 6;
  for (Index first = 0; first < boxes.size(); first += kBatch) {
    const Elements batch = count_up_to(std::min<std::size_t>(boxes.size(), first + kBatch), first);
    model.prepare(batch);
    for (const Index box : batch) model.push(box);
  }
  return summarize(model, boxes, shifted.tensor.tie, Stop::kGiven);
}

}  // namespace boxclust
