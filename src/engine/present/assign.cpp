#include "present/assign.h"

#include "core/sort.h"
#include "model/least_squares.h"
#include "model/margin_fitter.h"
#include "model/shrinkage.h"
#include "present/slices.h"

namespace boxclust {

namespace {

// Memberships seldom change after the second sweep over the boxes.
constexpr int kMostSweeps = 5;
// Newton steps for the margins: from a typical element's, and after one membership has changed.
constexpr int kFirstSteps = 12;
constexpr int kLaterSteps = 3;
constexpr double kLongestStep = 2;
// New weights follow Student's t about the summary's own. Its tails let an element be far busier
// than any before it. Its variance is at least this, in logarithms or in a cell's variances.
constexpr double kFreedom = 3;
constexpr double kLeastSpread = 0.01;
// A new element's variance is pooled with this many cells' worth of the typical one.
constexpr double kPooled = 4;
// A change must gain this much deviance, so that rounding makes no member.
constexpr double kLeastGain = 0.01;

double square(double x) { return x * x; }

BaselineTerms terms_of(const Expectation& fitted, std::size_t modes) {
  BaselineTerms terms{std::vector<bool>(modes), {}, {}};
  for (const Interaction& term : fitted.interactions) {
    std::vector<std::size_t>& own = terms.interactions.emplace_back();
    for (std::size_t mode = 0; mode < modes; ++mode) {
      if (term.strides[mode] != 0) own.push_back(mode);
    }
  }
  return terms;
}

// New elements do not bear on each other, so each pass over the cells serves them all. A margin
// absorbs part of any box that its element is left out of. So each membership is tried the other
// way with the margin refitted, and the better of the two stays.
class Assigner {
 public:
  Assigner(const Newcomers& newcomers, const double* exposure, const Expectation& fitted,
           bool has_margin, const Context& context)
      : given_(newcomers),
        dim_(newcomers.tensor.dim),
        mode_(newcomers.mode),
        adds_(fitted.adds()),
        has_margin_(has_margin),
        likelihood_(newcomers.tensor, Margins(newcomers.tensor, context.team), exposure,
                    {fitted.family, fitted.units}, terms_of(fitted, dim_.size()), context),
        cover_(dim_),
        members_(newcomers.boxes.size()) {
    adopt(fitted);
    learn_spread(fitted);
  }

  std::vector<Elements> run() {
    std::vector<double> losses = refit(kFirstSteps);
    bool changed = true;
    for (int sweep = 0; changed && sweep < kMostSweeps; ++sweep) {
      changed = false;
      for (std::size_t box = 0; box < members_.size(); ++box) changed |= try_box(box, losses);
    }
    return members_;
  }

 private:
  // The scale on which weights add up.
  double linear(double weight) const { return adds_ ? weight : std::log(weight); }

  // The summary's baseline, with each new element as a typical one.
  void adopt(const Expectation& fitted) {
    Expectation start = likelihood_.expectation();
    start.size = fitted.size;
    const auto take = [&](const auto& from, auto& to) {
      for (std::size_t mode = 0; mode < from.size(); ++mode) {
        std::fill(to[mode].begin(), to[mode].end(), from[mode].back());
        if (mode != mode_) std::copy(from[mode].begin(), from[mode].end(), to[mode].begin());
      }
    };
    take(fitted.weights, start.weights);
    take(fitted.scales, start.scales);
    for (std::size_t term = 0; term < start.interactions.size(); ++term) {
      if (start.interactions[term].strides[mode_] == 0)
        start.interactions[term].weights = fitted.interactions[term].weights;
    }
    likelihood_.restore(start);
  }

  void learn_spread(const Expectation& fitted) {
    const std::vector<float>& weights = fitted.weights[mode_];
    const auto count = static_cast<double>(weights.size());
    for (const float weight : weights) prior_.mean += linear(weight) / count;
    for (const float weight : weights)
      prior_.variance += square(linear(weight) - prior_.mean) / count;
    double scale = 1;
    for (const std::vector<float>& scales : fitted.scales) scale *= scales.back();
    prior_.variance = std::max(prior_.variance, kLeastSpread / square(scale));
    if (!adds_) return;
    const std::vector<float>& scales = fitted.scales[mode_];
    typical_scale_ = scales.back();
    has_scale_ =
        std::adjacent_find(scales.begin(), scales.end(), std::not_equal_to<>()) != scales.end();
  }

  bool try_box(std::size_t box, std::vector<double>& losses) {
    if (given_.boxes[box].effect == 0) return false;
    const Elements before = std::exchange(members_[box], {});
    const Elements all = count_up_to(dim_[mode_]);
    std::set_difference(all.begin(), all.end(), before.begin(), before.end(),
                        std::back_inserter(members_[box]));
    const Expectation earlier = likelihood_.expectation();
    const std::vector<double> tried = refit(kLaterSteps);
    std::vector<bool> changes(all.size());
    members_[box].clear();
    for (const Index element : all) {
      const bool was_in = std::binary_search(before.begin(), before.end(), element);
      const double price = given_.prices[box] + kLeastGain;
      changes[element] = losses[element] - tried[element] > (was_in ? -price : price);
      if (changes[element]) losses[element] = tried[element];
      if (changes[element] != was_in) members_[box].push_back(element);
    }
    undo_margins(earlier, changes);
    return members_[box] != before;
  }

  // Goes back to the earlier margins, but for the elements that keep their change.
  void undo_margins(Expectation earlier, const std::vector<bool>& changes) {
    const Expectation& now = likelihood_.expectation();
    for (Index element = 0; element < dim_[mode_]; ++element) {
      if (!changes[element]) continue;
      earlier.weights[mode_][element] = now.weights[mode_][element];
      if (adds_) earlier.scales[mode_][element] = now.scales[mode_][element];
    }
    for (std::size_t term = 0; term < now.interactions.size(); ++term) {
      const Interaction& own = now.interactions[term];
      for (std::size_t i = 0; own.strides[mode_] != 0 && i < own.weights.size(); ++i) {
        if (changes[i / own.strides[mode_] % dim_[mode_]])
          earlier.interactions[term].weights[i] = own.weights[i];
      }
    }
    likelihood_.restore(earlier);
  }

  // Fits the margins to the memberships as they are, and gives each element's loss.
  std::vector<double> refit(int steps) {
    std::vector<Fitted> joined;
    for (std::size_t box = 0; box < members_.size(); ++box) {
      if (!members_[box].empty()) joined.emplace_back(given_.boxes[box]).box[mode_] = members_[box];
    }
    cover_.assign(joined);
    const Expectation& now = likelihood_.expectation();
    for (int step = 0; step < steps; ++step) {
      if (has_margin_ || has_scale_) step_margins();
      for (std::size_t term = 0; term < now.interactions.size(); ++term) {
        if (now.interactions[term].strides[mode_] != 0) fit_interaction(likelihood_, term, cover_);
      }
    }
    const std::vector<Answers> sums = likelihood_.sum_mode(Question::kFit, mode_, cover_);
    std::vector<double> losses(sums.size());
    for (std::size_t e = 0; e < sums.size(); ++e) {
      const double away = linear(now.weights[mode_][e]) - prior_.mean;
      losses[e] = sums[e][kDeviance] +
                  (kFreedom + 1) * std::log1p(square(away) / (kFreedom * prior_.variance));
      if (!has_scale_) continue;
      const double precision = square(now.scales[mode_][e] / typical_scale_);
      losses[e] += kPooled * precision - (sums[e][kObserved] + kPooled) * std::log(precision);
    }
    return losses;
  }

  void step_margins() {
    const std::vector<Answers> sums = likelihood_.sum_mode(Question::kMargin, mode_, cover_);
    likelihood_.change_mode(mode_, [&](Expectation& expectation) {
      for (std::size_t e = 0; has_margin_ && e < sums.size(); ++e) {
        float& weight = expectation.weights[mode_][e];
        const double away = linear(weight) - prior_.mean;
        const double pull = (kFreedom + 1) / (kFreedom * prior_.variance + square(away));
        const double step = (sums[e][kScore] - pull * away) / (sums[e][kInformation] + pull);
        weight = static_cast<float>(adds_ ? weight + step
                                          : weight * std::max(1 + step, std::exp(-kLongestStep)));
      }
      for (std::size_t e = 0; has_scale_ && e < sums.size(); ++e) {
        float& scale = expectation.scales[mode_][e];
        const double scatter = sums[e][kScatter] / square(scale) + kPooled / square(typical_scale_);
        scale = static_cast<float>(std::sqrt((sums[e][kUnitScatter] + kPooled) / scatter));
      }
    });
  }

  const Newcomers& given_;
  const std::vector<Index>& dim_;
  std::size_t mode_;
  bool adds_;
  bool has_margin_;
  bool has_scale_ = false;
  double typical_scale_ = 1;
  Prior prior_;
  Likelihood likelihood_;
  Cover cover_;
  std::vector<Elements> members_;
};

}  // namespace

std::vector<Elements> assign_fuzzy(const Newcomers& newcomers, const Shifted& fitted, Team& team) {
  const std::size_t mode = newcomers.mode;
  const Index count = newcomers.tensor.dim[mode];
  Shifted shifted(newcomers.tensor, Baseline::Kind::kMean, 0, team);
  shifted.baseline = fitted.baseline;
  if (shifted.baseline.by_cell()) {
    Margins margins = shifted.margins;
    margins.mean = fitted.margins.mean;
    const Baseline own(fitted.baseline.kind, 0, margins);
    shifted.baseline.weights[mode] = own.weights[mode];
    shifted.baseline.peaks[mode] = own.peaks[mode];
  }
  std::vector<Box> boxes;
  for (const Fitted& one : newcomers.boxes) boxes.emplace_back(one.box)[mode] = count_up_to(count);
  const std::vector<MemberSums> sums = sum_fuzzy_slices(shifted, boxes, team);
  std::vector<Elements> members(boxes.size());
  const MemberSums* side = sums.data();
  for (std::size_t k = 0; k < boxes.size(); ++k) {
    for (std::size_t other = 0; other < boxes[k].size(); side += boxes[k][other++].size()) {
      for (Index e = 0; other == mode && e < count; ++e) {
        const double gain = squares_gain(side[e].total - side[e].expected, side[e].cells, 0.0,
                                         newcomers.boxes[k].effect);
        if (side[e].cells > 0 && gain > newcomers.prices[k]) members[k].push_back(e);
      }
    }
  }
  return members;
}

std::vector<Elements> assign_likely(const Newcomers& newcomers, const double* exposure,
                                    const Expectation& fitted, bool has_margin,
                                    const Context& context) {
  return Assigner(newcomers, exposure, fitted, has_margin, context).run();
}

}  // namespace boxclust
