#include "test/allowance.h"

#include "core/hash.h"
#include "core/sort.h"
#include "model/prices.h"

namespace boxclust {

namespace {

// So many cells give a correlation to about 0.01.
constexpr std::size_t kSample = 16384;
// A weaker correlation is within that error, or is the trace of the boxes themselves.
constexpr double kLeastCorrelation = 0.03;
constexpr double kStrongCorrelation = 0.3;
constexpr double kGreatestCorrelation = 0.999;
// Residuals count up to the size that this share of them stays below, so that no few decide.
constexpr double kClipShare = 0.98;
// The decay is read off the correlations at lag 1 and at this one.
constexpr Index kFarLag = 3;

double value_at(const Tensor& tensor, Cell cell) {
  const Undirected& pair = tensor.undirected;
  if (pair && cell[pair.first] == cell[pair.second]) return kUnobserved;
  if (pair && cell[pair.first] > cell[pair.second]) std::swap(cell[pair.first], cell[pair.second]);
  if (tensor.dense()) {
    std::size_t position = 0;
    for (std::size_t mode = tensor.modes(); mode-- > 0;)
      position = position * tensor.dim[mode] + cell[mode];
    return tensor.value(position);
  }
  // Stored cells come in array order, so each mode, from the last, narrows a range of them.
  std::size_t from = 0;
  std::size_t to = tensor.stored;
  for (std::size_t mode = tensor.modes(); mode-- > 0;) {
    const int* index = tensor.index[mode];
    const auto [first, last] =
        std::equal_range(index + from, index + to, static_cast<int>(cell[mode] + 1));
    from = static_cast<std::size_t>(first - index);
    to = static_cast<std::size_t>(last - index);
  }
  return from < to ? tensor.value(from) : tensor.absent_is_zero ? 0 : kUnobserved;
}

// Margins multiply where no value is negative, and otherwise add.
double residual(const Tensor& tensor, const Margins& margins, const Cell& cell, double value) {
  const bool multiply = margins.lowest >= 0 && margins.mean > 0;
  double expected = margins.mean;
  for (std::size_t mode = 0; mode < tensor.modes(); ++mode) {
    const double own = margins.slice_mean(mode, cell[mode]);
    expected = multiply ? expected * own / margins.mean : expected + own - margins.mean;
  }
  return value - expected;
}

// The slope of a neighbour's residual on a cell's own. Where zeros are implied, only the stored
// cells are drawn, and their values stand in for their residuals, which gives the same slope.
double correlation_at(const Tensor& tensor, const Margins& margins, std::size_t mode, Index lag) {
  struct Triple {
    double lever;
    double own;
    double neighbour;
  };
  std::vector<Triple> triples;
  std::vector<double> sizes;
  Cell cell{};
  for (std::size_t k = 0; k < std::min(kSample, tensor.stored); ++k) {
    const std::size_t position = tensor.stored <= kSample ? k : mix(k) % tensor.stored;
    const double value = tensor.value(position);
    tensor.locate(position, cell);
    if (std::isnan(value) || cell[mode] + lag >= tensor.dim[mode]) continue;
    const double own = residual(tensor, margins, cell, value);
    cell[mode] += lag;
    const double neighbour = residual(tensor, margins, cell, value_at(tensor, cell));
    if (std::isnan(neighbour)) continue;
    triples.push_back({tensor.absent_is_zero ? value : own, own, neighbour});
    sizes.push_back(std::abs(own));
  }
  if (sizes.empty()) return 0;
  std::sort(sizes.begin(), sizes.end());
  const double most =
      sizes[static_cast<std::size_t>(kClipShare * static_cast<double>(sizes.size() - 1))];
  const auto clip = [&](double x) { return std::clamp(x, -most, most); };
  double shared = 0;
  double total = 0;
  for (const Triple& one : triples) {
    shared += clip(one.lever) * clip(one.neighbour);
    total += clip(one.lever) * clip(one.own);
  }
  return total > 0 ? shared / total : 0;
}

}  // namespace

Allowance::Allowance(const Tensor& tensor, const Margins& margins, Constraints allowed,
                     const Elements& ordered, bool mirrored)
    : allowed_(std::move(allowed)), copies_(mirrored ? 2 : 1) {
  for (const Index mode : ordered) {
    if (!allowed_.is_free(mode)) continue;
    const double seen = correlation_at(tensor, margins, mode, 1);
    if (!(seen >= kLeastCorrelation)) continue;
    // Taking a series' own mean off it lowers its correlation by about this much (Kendall, 1954).
    const double bias = (1 + 3 * seen) / tensor.dim[mode];
    const double first = std::min(seen + bias, kGreatestCorrelation);
    const double far = std::max(0.0, correlation_at(tensor, margins, mode, kFarLag));
    const double decay =
        first < kStrongCorrelation ? first : std::pow(far / seen, 1.0 / (kFarLag - 1));
    correlations_.push_back({mode, first, std::clamp(decay, first, kGreatestCorrelation)});
  }
}

double Allowance::design_effect(const Correlation& correlation, const Elements& members) {
  // `earlier` is the sum of decay^distance over the members before this one.
  double earlier = 0;
  double total = 0;
  for (std::size_t i = 1; i < members.size(); ++i) {
    earlier = (earlier + 1) * std::pow(correlation.decay, members[i] - members[i - 1]);
    total += earlier;
  }
  return 1 +
         2 * correlation.first / correlation.decay * total / static_cast<double>(members.size());
}

double Allowance::log_p(const Box& box, double log_bound) const {
  for (const Correlation& correlation : correlations_)
    log_bound /= design_effect(correlation, box[correlation.mode]);
  // In a mirrored tensor, the choice of a side is counted twice as well.
  return (log_bound + log_choices(box, allowed_)) / copies_;
}

double Allowance::saving_if_small(const Box& box) const {
  double saving = 0;
  for (std::size_t mode = 0; mode < box.size(); ++mode) {
    const double size = allowed_.dim[mode];
    // The shares add up to less than 1 + log(size).
    if (allowed_.is_free(mode))
      saving += std::log(size / (static_cast<double>(box[mode].size()) * (1 + std::log(size))));
  }
  return saving / copies_;
}

double Allowance::price_factor() const {
  constexpr Index kTypicalRun = 8;
  double factor = 1;
  for (const Correlation& correlation : correlations_) {
    if (correlation.first >= kStrongCorrelation)
      factor *= design_effect(
          correlation, count_up_to(std::min(kTypicalRun, allowed_.dim[correlation.mode] / 4 + 1)));
  }
  return factor;
}

}  // namespace boxclust
