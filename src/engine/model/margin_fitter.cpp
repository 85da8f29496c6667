#include "model/margin_fitter.h"

#include "core/sort.h"
#include "model/shrinkage.h"

namespace boxclust {

namespace {

// A fit has settled when its last round gained less deviance than this, for each weight.
constexpr double kSettled = 1e-3;
// Large tensors settle in fewer rounds, as each weight rests on more cells, and afford fewer.
constexpr std::size_t kCellsToSettle = 4000000;
constexpr std::size_t kFewestRounds = 3;
constexpr std::size_t kMostRounds = 30;
// The spread of fewer weights than this cannot be learnt, so they are not shrunk.
constexpr Index kLeastToShrink = 12;
// A slice with no count is fitted as if it had this much of one, or the mean if that is less.
constexpr double kLeastCount = 0.3;
// Where the slice of an interaction has no count, it is fitted as if it had this much.
constexpr double kLeastJointCount = 1e-3;
// Above this size, the negative binomial is Poisson for any count.
constexpr double kGreatestSize = 1e9;
// Strong structure passes for dispersion, and a smaller size would hide it. Counts that do scatter
// more are left to the shuffle test.
constexpr double kLeastSize = 0.5;
// Variances stay above this share of that of the values, and once there are boxes, above the second
// share of what they were with none. Without a floor, a box that fits exactly has no finite effect.
constexpr double kLeastVariance = 1e-8;
constexpr double kLeastVarianceShare = 0.02;
// Bounds on one step of an effect, which keep Newton's method from overshooting.
constexpr double kLongestStep = 2;
constexpr double kLeastEffect = 1e-6;

double square(double x) { return x * x; }

// An element's own best weight, and how precise that would be if the true one were `typical`.
Estimate estimate_weight(bool adds, double weight, double typical, const Answers& sums) {
  if (!(sums[kInformation] > 0)) return {typical, 0};
  const double step = sums[kScore] / sums[kInformation];
  if (adds) return {weight + step, sums[kInformation]};
  return {weight * std::max(0.0, 1 + step), sums[kInformation] / (weight * typical)};
}

// One element far from the rest is no chance, however alike those are. So shrinkage moves a weight
// by at most `errors` standard errors (Efron and Morris, 1972).
double limit_shrinkage(bool adds, double shrunk, const Estimate& own, double typical,
                       double errors) {
  if (own.precision == 0) return shrunk;
  if (adds)
    return std::clamp(shrunk, own.value - errors / std::sqrt(own.precision),
                      own.value + errors / std::sqrt(own.precision));
  // The square root of a count has a standard error of a half.
  const double counts_per_weight = own.precision * typical;
  const double root = std::sqrt(own.value * counts_per_weight);
  return std::clamp(shrunk, square(std::max(0.0, root - errors / 2)) / counts_per_weight,
                    square(root + errors / 2) / counts_per_weight);
}

// The logarithm of each element's variance, given its scale now.
std::vector<Estimate> estimate_log_variances(const std::vector<Answers>& sums,
                                             const std::vector<float>& scales) {
  // One step shrinks a variance by no more than this, so that a constant slice has a logarithm.
  constexpr double kLeastRatio = 0.05;
  std::vector<Estimate> found;
  found.reserve(sums.size());
  for (std::size_t e = 0; e < sums.size(); ++e) {
    const double cells = sums[e][kUnitScatter];
    const double ratio = cells > 0 ? std::max(kLeastRatio, sums[e][kScatter] / cells) : 1;
    found.push_back({std::log(ratio / square(scales[e])), std::max(0.0, cells - 1) / 2});
  }
  return found;
}

double step_effect(double effect, const Answers& sums, bool adds) {
  if (!(sums[kInformation] > 0)) return effect;
  const double step = sums[kScore] / sums[kInformation];
  if (adds) return std::copysign(std::max(kLeastEffect, std::abs(effect) + step), effect);
  return std::clamp(effect + std::clamp(step, -kLongestStep, kLongestStep), kLeastEffect,
                    kGreatestLogEffect);
}

}  // namespace

bool is_margin(const Box& box, const std::vector<Index>& dim) {
  // A side with this share of its mode is about the whole mode.
  constexpr double kNearlyWhole = 0.75;
  std::size_t picky = 0;
  for (std::size_t mode = 0; mode < box.size(); ++mode)
    picky += static_cast<double>(box[mode].size()) < kNearlyWhole * dim[mode] ? 1 : 0;
  return picky < 2;
}

MarginFitter::MarginFitter(Likelihood& likelihood)
    : likelihood_(likelihood),
      cover_(likelihood.store().dim),
      enough_(
          std::clamp(kCellsToSettle / (likelihood.store().size + 1), kFewestRounds, kMostRounds)),
      spreads_(likelihood.store().dim.size()),
      pinned_(spreads_.size()),
      even_(spreads_.size()),
      least_variance_(kLeastVariance) {
  std::vector<Fitted> none;
  if (likelihood.expectation().adds() && !likelihood.fixed_scale) {
    constexpr std::size_t kRoundsBeforeChoice = 3;
    fit(none, kRoundsBeforeChoice);
    choose_scaled_mode();
  }
  settle(none);
  if (likelihood.expectation().adds() && !likelihood.fixed_scale) relax_loss();
  null_ = likelihood.expectation();
  null_spreads_ = spreads_;
  if (null_.adds())
    least_variance_ = kLeastVarianceShare /
                      square(null_.scales[scaled_mode_][likelihood.store().dim[scaled_mode_]]);
}

void MarginFitter::flatten() {
  std::fill(spreads_.begin(), spreads_.end(), 0);
  pin_spreads();
  std::vector<Fitted> none;
  fit(none, 2);
}

void MarginFitter::reset_margins() {
  Expectation bare = null_;
  bare.scales = likelihood_.expectation().scales;
  bare.size = likelihood_.expectation().size;
  likelihood_.restore(bare);
  std::vector<Fitted> none;
  for (std::size_t mode = 0; mode < pinned_.size(); ++mode)
    pinned_[mode] = pinned_[mode] || even_[mode];
  if (std::count(pinned_.begin(), pinned_.end(), true) > 0 || bare.adds() ||
      bare.family == Family::kNegbin)
    settle(none, false);
}

Expectation MarginFitter::most_even() const {
  Expectation even = likelihood_.expectation();
  const Undirected& undirected = likelihood_.store().undirected;
  for (std::size_t mode = 0; mode < spreads_.size(); ++mode) {
    const std::size_t fitted = mode == undirected.second ? undirected.first : mode;
    if (null_spreads_[fitted] < spreads_[fitted]) even.weights[mode] = null_.weights[mode];
  }
  return even;
}

// Where tails are normal there are no outliers to guard against, and the loss may bend much later.
// It then grows by 1.2%, and more under heavier tails.
void MarginFitter::relax_loss() {
  constexpr double kLateBend = 4;
  constexpr double kNormalGrowth = 1.018;
  const double early = likelihood_.expectation().bend;
  const double before = likelihood_.sum_all(Question::kFit, cover_)[kDeviance];
  likelihood_.change_mode(0, [&](Expectation& expectation) { expectation.bend = kLateBend; });
  if (likelihood_.sum_all(Question::kFit, cover_)[kDeviance] < kNormalGrowth * before) return;
  likelihood_.change_mode(0, [&](Expectation& expectation) { expectation.bend = early; });
}

void MarginFitter::choose_scaled_mode() {
  const CellStore& store = likelihood_.store();
  const std::vector<float> common = likelihood_.expectation().scales[0];
  double greatest = 0;
  for (std::size_t mode = 0; mode < store.dim.size(); ++mode) {
    if (store.undirected.has(mode)) continue;
    const std::vector<Answers> sums = likelihood_.sum_mode(Question::kMargin, mode, cover_);
    const double spread =
        learn_prior(estimate_log_variances(sums, std::vector<float>(sums.size(), 1))).variance;
    if (spread <= greatest) continue;
    greatest = spread;
    scaled_mode_ = mode;
    scales_differ_ = true;
  }
  likelihood_.change_mode(0, [&](Expectation& expectation) {
    for (std::size_t mode = 0; mode < store.dim.size(); ++mode)
      std::fill(expectation.scales[mode].begin(), expectation.scales[mode].end(),
                mode == scaled_mode_ ? common[0] : 1);
  });
}

void MarginFitter::fit(std::vector<Fitted>& boxes, std::size_t rounds, bool dispersion) {
  const CellStore& store = likelihood_.store();
  const Family family = likelihood_.expectation().family;
  cover_.assign(boxes);
  for (std::size_t round = 0; round < rounds; ++round) {
    double moved = 0;
    for (std::size_t mode = 0; mode < store.dim.size(); ++mode) {
      if (mode == store.undirected.second) continue;
      const std::vector<Answers> sums = likelihood_.sum_mode(Question::kMargin, mode, cover_);
      if (!likelihood_.terms.number) moved += fit_weights(mode, sums, nullptr);
      if (!dispersion || mode != scaled_mode_) continue;
      if (family == Family::kNegbin) moved += fit_size(sums);
      if (family == Family::kGaussian && !likelihood_.fixed_scale) moved += fit_scales(sums);
    }
    for (std::size_t term = 0; term < likelihood_.terms.interactions.size(); ++term)
      moved += fit_interaction(likelihood_, term, cover_);
    if (moved + fit_effects(boxes) < kSettled) break;
  }
}

bool MarginFitter::can_fit_members() const {
  const CellStore& store = likelihood_.store();
  return !store.dense && !store.undirected && likelihood_.terms.interactions.empty();
}

double MarginFitter::fit_members(const std::vector<Fitted>& boxes) {
  const Fitted& last = boxes.back();
  cover_.assign(boxes);
  double gain = likelihood_.walker(0).sum_box(Question::kLift, last.effect, last.box, cover_,
                                              boxes.size() - 1)[kGain];
  for (std::size_t mode = 0; !likelihood_.terms.number && mode < last.box.size(); ++mode) {
    const Elements& members = last.box[mode];
    const auto deviance = [&] {
      double total = 0;
      for (const Answers& slice : likelihood_.sum_mode(Question::kFit, mode, cover_, &members))
        total += slice[kDeviance];
      return total;
    };
    if (!likelihood_.terms.has_margin[mode] || spreads_[mode] == 0) continue;
    gain += deviance();
    fit_weights(mode, likelihood_.sum_mode(Question::kMargin, mode, cover_, &members), &members);
    gain -= deviance();
  }
  return gain;
}

// If only the weights of some `members` are fitted, what all the weights have in common stays.
double MarginFitter::fit_weights(std::size_t mode, const std::vector<Answers>& sums,
                                 const Elements* members) {
  const bool adds = likelihood_.expectation().adds();
  const bool varies = likelihood_.terms.has_margin[mode];
  const std::size_t size = sums.size();
  double moved = 0;
  likelihood_.change_mode(mode, [&](Expectation& expectation) {
    std::vector<float>& weights = expectation.weights[mode];
    const double typical = weights[size];
    std::vector<Estimate> estimates(size);
    for (std::size_t e = 0; e < size; ++e)
      estimates[e] = estimate_weight(adds, weights[e], typical, sums[e]);
    const double unit = adds ? 1 : square(typical);
    Prior prior{typical, spreads_[mode] * unit};
    if (members == nullptr) {
      if (varies && !pinned_[mode]) {
        prior = learn_prior(estimates);
        spreads_[mode] = prior.variance / unit;
      } else {
        prior.mean = pooled_mean(estimates, prior.variance);
      }
      even_[mode] = size >= kLeastToShrink && are_alike(estimates);
    }
    // What is left unfitted in a slice then stays below the price of its place in a box.
    const double errors =
        size < kLeastToShrink ? 0 : std::sqrt(std::log(static_cast<double>(size)));
    // A vertex's weight counts in both modes, so it takes half a step.
    const bool halved = likelihood_.store().undirected.has(mode);
    const auto step_to = [&](float& weight, double to) {
      if (!adds) to = std::clamp<double>(to, std::sqrt(kLeastBase), 1 / kLeastBase);
      weight = static_cast<float>(!halved ? to : adds ? (weight + to) / 2 : std::sqrt(weight * to));
    };
    for (std::size_t k = 0; k < (members != nullptr ? members->size() : size); ++k) {
      const std::size_t e = members != nullptr ? (*members)[k] : k;
      const Estimate& own = estimates[e];
      double to = prior.shrink(own);
      if (varies && !pinned_[mode]) to = limit_shrinkage(adds, to, own, typical, errors);
      if (!adds && own.precision > 0)
        to = std::max(to, std::min(prior.mean, kLeastCount / (own.precision * typical)));
      moved += sums[e][kInformation] * square(adds ? to - weights[e] : to / weights[e] - 1);
      step_to(weights[e], to);
    }
    step_to(weights[size], prior.mean);
  });
  return moved / static_cast<double>(size);
}

double fit_interaction(Likelihood& likelihood, std::size_t term, const Cover& cover) {
  const Interaction& own = likelihood.expectation().interactions[term];
  const bool adds = likelihood.expectation().adds();
  CellWalker::Keys keys = whole_box(likelihood.store().dim);
  for (std::size_t mode = 0; mode < keys.size(); ++mode) {
    for (Index& element : keys[mode]) element *= static_cast<Index>(own.strides[mode]);
  }
  std::vector<double> scores(own.weights.size());
  std::vector<double> information(own.weights.size());
  likelihood.walker(0).visit_cells(
      Question::kMargin, 0, whole_box(likelihood.store().dim), cover, keys,
      [&](const Index* positions, const float* answers, std::size_t cells) {
        for (std::size_t i = 0; i < cells; ++i) {
          scores[positions[i]] += answers[kScore * CellWalker::kStride + i];
          information[positions[i]] += answers[kInformation * CellWalker::kStride + i];
        }
      });
  std::vector<float> steps(scores.size(), adds ? 0 : 1);
  double moved = 0;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (!(information[i] > 0)) continue;
    const double step = scores[i] / information[i];
    steps[i] = static_cast<float>(
        adds ? step : std::max(1 + step, std::min(1.0, kLeastJointCount / information[i])));
    moved += step * scores[i];
  }
  likelihood.change_interaction(term, steps);
  return moved / static_cast<double>(steps.size());
}

// By moments, with each cell weighted by what it can tell.
double MarginFitter::fit_size(const std::vector<Answers>& sums) {
  Answers total{};
  for (const Answers& slice : sums) add(total, slice);
  if (!(total[kUnitScatter] > 0)) return 0;
  const double before = likelihood_.expectation().size;
  const double size =
      1 / std::clamp(total[kScatter] / total[kUnitScatter], 1 / kGreatestSize, 1 / kLeastSize);
  likelihood_.change_mode(0, [&](Expectation& expectation) { expectation.size = size; });
  return square(std::log(size / before));
}

double MarginFitter::fit_scales(const std::vector<Answers>& sums) {
  // A variance is pooled with at least this many cells' worth of the typical one.
  constexpr double kLeastPooled = 2;
  const std::size_t size = sums.size();
  const std::vector<Index>& dim = likelihood_.store().dim;
  double cells = 0;
  for (const Answers& slice : sums) cells += slice[kUnitScatter];
  // Each weight takes up one cell's worth of the scatter.
  double fitted = 0;
  for (std::size_t mode = 0; mode < dim.size(); ++mode)
    fitted +=
        likelihood_.terms.has_margin[mode] && (spreads_[mode] > 0 || dim[mode] < kLeastToShrink)
            ? dim[mode] - 1
            : 0;
  const double inflation = 1 / std::max(0.5, 1 - fitted / cells);
  double moved = 0;
  likelihood_.change_mode(scaled_mode_, [&](Expectation& expectation) {
    std::vector<float>& scales = expectation.scales[scaled_mode_];
    const Prior prior = learn_prior(estimate_log_variances(sums, scales));
    double scatter = 0;
    for (std::size_t e = 0; e < size; ++e) scatter += sums[e][kScatter] / square(scales[e]);
    const bool differ = scales_differ_ && prior.variance > 0;
    const double pooled = differ ? std::max(kLeastPooled, 2 / prior.variance) : 1;
    // The mean of a logarithm falls short by about one over the number of cells.
    const double typical =
        differ ? std::exp(prior.mean + static_cast<double>(size) / cells) : scatter / cells;
    for (std::size_t e = 0; e <= size; ++e) {
      const double variance = differ && e < size
                                  ? (sums[e][kScatter] / square(scales[e]) + pooled * typical) /
                                        (sums[e][kUnitScatter] + pooled)
                                  : typical;
      const auto scale =
          static_cast<float>(1 / std::sqrt(std::max(least_variance_, variance * inflation)));
      moved += square(scale / scales[e] - 1);
      scales[e] = scale;
    }
  });
  return moved / static_cast<double>(size);
}

double MarginFitter::fit_effects(std::vector<Fitted>& boxes) {
  std::vector<Answers> sums(boxes.size());
  likelihood_.context.team.for_each(boxes.size(), [&](std::size_t k, std::size_t worker) {
    sums[k] = likelihood_.walker(worker).sum_box(Question::kLift, boxes[k].effect, boxes[k].box,
                                                 cover_, k);
  });
  double moved = 0;
  for (std::size_t k = 0; k < boxes.size(); ++k) {
    const double effect = step_effect(boxes[k].effect, sums[k], likelihood_.expectation().adds());
    moved += square(effect - boxes[k].effect) * sums[k][kInformation];
    boxes[k].effect = effect;
    boxes[k].gain = sums[k][kGain];
  }
  cover_.assign(boxes);
  // Effects and margins trade off slowly, so their last digits are not waited for.
  constexpr double kPatience = 0.01;
  return boxes.empty() ? 0 : kPatience * moved / static_cast<double>(boxes.size());
}

void MarginFitter::fit_alone(Fitted& added, const std::vector<Fitted>& boxes) {
  cover_.assign(boxes);
  fit_effect(added, 0);
}

void MarginFitter::fit_each_alone(std::vector<Fitted>& added, const std::vector<Fitted>& boxes) {
  cover_.assign(boxes);
  likelihood_.context.team.for_each(
      added.size(), [&](std::size_t k, std::size_t worker) { fit_effect(added[k], worker); });
}

void MarginFitter::fit_effect(Fitted& added, std::size_t worker) {
  constexpr int kSteps = 8;
  constexpr double kTolerance = 0.01;
  double effect = added.effect;
  for (int step = 0; step < kSteps; ++step) {
    const Answers sums =
        likelihood_.walker(worker).sum_box(Question::kLift, effect, added.box, cover_, kNoBox);
    if (step == 0 || sums[kGain] > added.gain) {
      added.effect = effect;
      added.gain = sums[kGain];
    }
    const double before =
        std::exchange(effect, step_effect(effect, sums, likelihood_.expectation().adds()));
    if (std::abs(effect - before) < kTolerance * std::abs(before)) break;
  }
}

}  // namespace boxclust
