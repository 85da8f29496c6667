#include "model/likelihood.h"

#include "core/sort.h"

namespace boxclust {

namespace {

// A pass over the tensor goes in at most this many parts. More would suit more threads, and each
// costs a sum for every element.
constexpr std::size_t kMostParts = 8;

std::vector<float> padded(std::size_t elements, double value) {
  return std::vector<float>(elements + 1 + kFloatPadding, static_cast<float>(value));
}

// Gaussian weights start at 0, since the units are centred. The others start at the slices' means.
std::vector<float> guess_weights(const Tensor& tensor, const Margins& margins,
                                 const BaselineTerms& terms, double overall, std::size_t mode) {
  // An empty slice gets this share of the mean, to start above 0.
  constexpr double kLeastShare = 1e-3;
  const double even = std::pow(overall, 1.0 / static_cast<double>(tensor.modes()));
  std::vector<float> weights = padded(tensor.dim[mode], even);
  for (Index e = 0; terms.has_margin[mode] && margins.mean > 0 && e < tensor.dim[mode]; ++e)
    weights[e] = static_cast<float>(
        even * std::max(kLeastShare, margins.slice_mean(mode, e) / margins.mean));
  return weights;
}

Expectation guess_expectation(const Tensor& tensor, const Margins& margins, const double* exposure,
                              const FamilyChoice& choice, const BaselineTerms& terms) {
  // Counts start close to Poisson, and the first fit of the margins moves them from there.
  constexpr double kFirstSize = 10;
  Expectation guess{choice.family, choice.units, {}, {}, {}, kFirstSize};
  double overall = terms.number || !guess.adds()
                       ? choice.units.to_model(terms.number.value_or(margins.mean))
                       : 0;
  if (choice.family == Family::kBinomial) overall = -std::log1p(-std::min(overall, 1 - 1e-6));
  if (exposure != nullptr && !terms.number)
    overall *= margins.observed / tensor.undirected.copies() /
               std::accumulate(exposure, exposure + tensor.stored, 0.0);
  for (std::size_t mode = 0; mode < tensor.modes(); ++mode) {
    if (guess.adds()) {
      guess.weights.push_back(
          padded(tensor.dim[mode], overall / static_cast<double>(tensor.modes())));
      guess.scales.push_back(padded(tensor.dim[mode], 1));
    } else {
      guess.weights.push_back(
          guess_weights(tensor, margins, terms, std::max<double>(overall, kLeastBase), mode));
    }
  }
  for (const std::vector<std::size_t>& modes : terms.interactions) {
    Interaction& term = guess.interactions.emplace_back();
    term.strides.resize(tensor.modes());
    std::size_t cells = 1;
    for (const std::size_t mode : modes)
      term.strides[mode] = std::exchange(cells, cells * tensor.dim[mode]);
    term.weights.assign(cells, static_cast<float>(guess.neutral()));
  }
  return guess;
}

}  // namespace

Likelihood::Likelihood(const Tensor& tensor, const Margins& margins, const double* exposure,
                       const FamilyChoice& choice, const BaselineTerms& baseline,
                       const Context& call)
    : context(call),
      terms(baseline),
      fixed_scale(choice.fixed_scale),
      store_(
          tensor, exposure, !terms.interactions.empty(),
          [&](double value) { return choice.to_float(value); }, call.team),
      expectation_(guess_expectation(tensor, margins, exposure, choice, terms)),
      walkers_(call.team.size()) {
  if (!terms.interactions.empty()) store_.add_offsets(static_cast<float>(expectation_.neutral()));
  if (store_.implies_zeros) grid_ = WeightGrid(expectation_, store_.dim, store_.undirected);
}

CellWalker& Likelihood::walker(std::size_t worker) {
  if (!walkers_[worker]) walkers_[worker].emplace(store_, expectation_, grid_, context);
  return *walkers_[worker];
}

void Likelihood::settle_mode(std::size_t mode) {
  const Undirected& undirected = store_.undirected;
  if (store_.implies_zeros) grid_.place_mode(expectation_, mode, undirected);
  if (mode != undirected.first) return;
  expectation_.weights[undirected.second] = expectation_.weights[mode];
  if (store_.implies_zeros) grid_.places[undirected.second] = grid_.places[mode];
}

void Likelihood::change_interaction(std::size_t term, const std::vector<float>& steps) {
  Interaction& own = expectation_.interactions[term];
  const auto step = [&](float from, std::size_t position) {
    return static_cast<float>(expectation_.combine(from, steps[position]));
  };
  for (std::size_t position = 0; position < steps.size(); ++position)
    own.weights[position] = step(own.weights[position], position);
  store_.change_offsets(
      [&](const Cell& cell, float offset) {
        return step(offset, std::inner_product(own.strides.begin(), own.strides.end(), cell.begin(),
                                               std::size_t{0}));
      },
      context.team);
}

void Likelihood::restore(const Expectation& earlier) {
  for (std::size_t term = 0; term < earlier.interactions.size(); ++term) {
    std::vector<float> steps = earlier.interactions[term].weights;
    const std::vector<float>& now = expectation_.interactions[term].weights;
    for (std::size_t i = 0; i < steps.size(); ++i)
      steps[i] = earlier.adds() ? steps[i] - now[i] : steps[i] / now[i];
    change_interaction(term, steps);
  }
  expectation_ = earlier;
  if (store_.implies_zeros) grid_ = WeightGrid(expectation_, store_.dim, store_.undirected);
}

std::size_t Likelihood::longest_mode() const {
  return static_cast<std::size_t>(std::max_element(store_.dim.begin(), store_.dim.end()) -
                                  store_.dim.begin());
}

std::vector<Box> Likelihood::parts(std::size_t mode) const {
  const std::vector<Index>& dim = store_.dim;
  // Fibers are best kept whole, and listed slices too.
  const std::size_t cut = !store_.dense || dim[mode] >= kMostParts * CellWalker::kBatch
                              ? mode
                              : cheapest_mode(dim.size(), [&](std::size_t other) {
                                  return other == mode ? ~std::size_t{0} : ~std::size_t{dim[other]};
                                });
  const std::size_t count =
      std::min({kMostParts, std::size_t{dim[cut]}, round_up(jobs_for(store_.size), 2)});
  std::vector<Box> found(std::max<std::size_t>(count, 1), whole_box(dim));
  for (std::size_t k = 0; k < count; ++k)
    found[k][cut] = count_up_to(dim[cut] * (k + 1) / count, dim[cut] * k / count);
  return found;
}

std::vector<Answers> Likelihood::sum_mode(Question question, std::size_t mode, const Cover& cover,
                                          const Elements* members) {
  std::vector<Box> boxes = parts(mode);
  if (members != nullptr) {
    for (Box& part : boxes) part[mode] = intersect(part[mode], *members);
    const auto is_empty = [&](const Box& part) { return part[mode].empty(); };
    boxes.erase(std::remove_if(boxes.begin(), boxes.end(), is_empty), boxes.end());
  }
  std::vector<std::vector<Answers>> found(boxes.size());
  context.team.for_each(boxes.size(), [&](std::size_t k, std::size_t worker) {
    CellWalker& own = walker(worker);
    own.sum_slices(question, 0, boxes[k], mode, cover, kNoBox, false);
    found[k].assign(&own.of(boxes[k][mode][0]), &own.of(boxes[k][mode].back()) + 1);
  });
  std::vector<Answers> sums(store_.dim[mode]);
  for (std::size_t k = 0; k < boxes.size(); ++k) {
    for (std::size_t i = 0; i < found[k].size(); ++i) add(sums[boxes[k][mode][0] + i], found[k][i]);
  }
  return sums;
}

Answers Likelihood::sum_all(Question question, const Cover& cover) {
  Answers total{};
  for (const Answers& slice : sum_mode(question, longest_mode(), cover)) add(total, slice);
  return total;
}

}  // namespace boxclust
