#include "methods/sequence.h"

#include "test/likelihood_test.h"

namespace boxclust {
namespace {

// From so many cells on, the margins get the fewest rounds that will do as boxes are tested.
constexpr std::size_t kManyCells = 1000000;

constexpr double kSmallShare = 0.002;
constexpr double kLargeShare = 0.1;
constexpr std::size_t kRoundsForLarge = 8;
// A small tensor can afford those rounds for every box.
constexpr std::size_t kCellsPerBox = 200000;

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

}  // namespace

void Sequence::add(const Fitted& box, double joint) {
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

void Sequence::settle() {
  if (joint_margins) {
    likelihood_->restore(*joint_margins);
    fitter_->fit(boxes, 1, false);
  } else {
    fitter_->settle(boxes, false);
  }
  deviances.back() = deviance();
}

double Sequence::deviance() const {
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

}  // namespace boxclust
