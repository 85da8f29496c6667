#include "model/family_choice.h"

#include "core/hash.h"
#include "core/sort.h"

namespace boxclust {

namespace {

// So many values give quartiles to about 2%.
constexpr std::size_t kSampleSize = 4096;

// Observed stored values in order, from positions that are spread by a fixed hash.
std::vector<double> sample_values(const Tensor& tensor) {
  const bool all = tensor.stored <= 4 * kSampleSize;
  std::vector<double> values;
  for (std::size_t k = 0;
       all ? k < tensor.stored : values.size() < kSampleSize && k < 64 * kSampleSize; ++k) {
    const double value = tensor.value(all ? k : mix(k) % tensor.stored);
    if (!std::isnan(value)) values.push_back(value);
  }
  std::sort(values.begin(), values.end());
  return values;
}

double quantile(const std::vector<double>& sorted, double share) {
  return sorted.empty()
             ? 0
             : sorted[static_cast<std::size_t>(share * static_cast<double>(sorted.size() - 1))];
}

std::vector<double> other_than(std::vector<double> values, double common) {
  values.erase(std::remove(values.begin(), values.end(), common), values.end());
  return values;
}

bool are_whole(const Tensor& tensor) {
  return tensor.boolean() || std::all_of(tensor.values, tensor.values + tensor.stored,
                                         [](double value) { return !(value > std::floor(value)); });
}

bool are_mostly_zeros(const Margins& margins) { return 2 * margins.nonzero < margins.observed; }

// The upper tail is so much longer than the lower that margins multiply, and do not add.
bool are_skewed(const std::vector<double>& sorted) {
  // A lognormal variable passes this when its sdlog is above 0.4.
  constexpr double kTailRatio = 2;
  const double median = quantile(sorted, 0.5);
  return quantile(sorted, 0.95) - median > kTailRatio * (median - quantile(sorted, 0.05));
}

// Tukey's test for non-additivity, on a sample of the cells: what is left of the sum of the margins
// follows what their product would add.
bool margins_multiply(const Tensor& tensor, const Margins& margins) {
  constexpr double kStandardErrors = 5;
  double cells = 0;
  double products = 0;
  double added_squares = 0;
  double left_squares = 0;
  Cell cell{};
  for (std::size_t k = 0; k < std::min(tensor.stored, kSampleSize); ++k) {
    const std::size_t position = tensor.stored <= kSampleSize ? k : mix(k) % tensor.stored;
    if (std::isnan(tensor.value(position))) continue;
    tensor.locate(position, cell);
    double sum = 1;
    double product = 1;
    for (std::size_t mode = 0; mode < tensor.modes(); ++mode) {
      sum += margins.slice_mean(mode, cell[mode]) / margins.mean - 1;
      product *= margins.slice_mean(mode, cell[mode]) / margins.mean;
    }
    const double left = tensor.value(position) / margins.mean - sum;
    ++cells;
    products += left * (product - sum);
    added_squares += (product - sum) * (product - sum);
    left_squares += left * left;
  }
  // A slope of 1 is a product. Far above that it is a box, and below a half a sum fits better.
  const double slope = products / added_squares;
  return slope > 0.5 && slope < 2 &&
         slope * products * cells > kStandardErrors * kStandardErrors * left_squares;
}

FamilyChoice gaussian(const Tensor& tensor, const Margins& margins, bool may_log) {
  std::vector<double> values = sample_values(tensor);
  FamilyChoice choice{Family::kGaussian, {}};
  Units& units = choice.units;
  if (may_log && margins.lowest >= 0 && !are_mostly_zeros(margins) &&
      (are_skewed(values) || margins_multiply(tensor, margins))) {
    // Zeros are taken as a little less than the small values.
    units = {true,
             margins.lowest > 0 ? 0 : std::max(quantile(other_than(values, 0), 0.05), 1e-300)};
    for (double& value : values) value = units.to_model(value);
  }
  // The quartiles of a normal variable are 1.35 standard deviations apart.
  constexpr double kQuartileRange = 1.35;
  units.centre = are_mostly_zeros(margins) ? 0 : quantile(values, 0.5);
  units.unit = (quantile(values, 0.75) - quantile(values, 0.25)) / kQuartileRange;
  choice.fixed_scale = are_mostly_zeros(margins) || units.unit == 0;
  if (choice.fixed_scale) {
    values = other_than(values, units.centre);
    for (double& value : values) value = std::abs(value - units.centre);
    std::sort(values.begin(), values.end());
    // A typical value that differs from the rest then counts as two standard deviations.
    units.unit = (values.empty() ? margins.highest - margins.lowest : quantile(values, 0.5)) / 2;
  }
  if (!(units.unit > 0)) units.unit = 1;
  return choice;
}

// Amounts that are not whole numbers are counted in units of a typical small one.
FamilyChoice negbin(const Tensor& tensor) {
  FamilyChoice choice{Family::kNegbin, {}};
  const double small = are_whole(tensor) ? 0 : quantile(other_than(sample_values(tensor), 0), 0.25);
  if (small > 0) choice.units.unit = small;
  return choice;
}

bool look_like_ratings(const Margins& margins) {
  constexpr double kTopRating = 10;
  return margins.highest > 1 && margins.highest <= kTopRating &&
         (margins.lowest >= 1 || !margins.absent_is_observed);
}

// Readings pile up at the floor of an instrument, and counts that never reach 0 do not.
bool have_floor(const Tensor& tensor, const Margins& margins) {
  constexpr double kPileShare = 0.02;
  constexpr double kLeastPile = 4;
  constexpr double kLeastRange = 10;
  return margins.lowest >= 2 && margins.highest > kLeastRange * margins.lowest &&
         kPileShare * margins.observed >= kLeastPile &&
         quantile(sample_values(tensor), kPileShare) == margins.lowest;
}

// Values that run from 0 to a cap, and pile up there, saturate as Boolean ones do.
bool are_capped(const Tensor& tensor, const Margins& margins) {
  constexpr double kPileShare = 0.1;
  constexpr double kLeastPile = 4;
  return margins.lowest == 0 && kPileShare * margins.nonzero >= kLeastPile &&
         quantile(other_than(sample_values(tensor), 0), 1 - kPileShare) == margins.highest;
}

FamilyChoice binomial(const Margins& margins) {
  FamilyChoice choice{Family::kBinomial, {}};
  choice.units.unit = std::max(margins.highest, 1.0);
  return choice;
}

}  // namespace

FamilyChoice choose_family(const Tensor& tensor, const Margins& margins, bool counted,
                           bool exposed) {
  if (tensor.boolean() && !exposed) return binomial(margins);
  if (counted || exposed)
    return adopt_family(counted ? Family::kPoisson : Family::kNegbin, tensor, margins);
  if (margins.lowest < 0 || margins.highest >= FamilyChoice::kFarthest ||
      look_like_ratings(margins))
    return gaussian(tensor, margins, true);
  if (are_capped(tensor, margins)) return binomial(margins);
  const bool like_counts =
      are_mostly_zeros(margins) || (are_whole(tensor) && !have_floor(tensor, margins));
  return like_counts ? negbin(tensor) : gaussian(tensor, margins, true);
}

FamilyChoice adopt_family(Family family, const Tensor& tensor, const Margins& margins,
                          bool may_log) {
  if (family == Family::kGaussian) return gaussian(tensor, margins, may_log);
  if (family == Family::kBinomial && margins.lowest >= 0 &&
      (margins.highest <= 1 || are_capped(tensor, margins)))
    return binomial(margins);
  if (family == Family::kBinomial)
    throw Error(
        "The binomial family needs values within [0, 1], or counts with a cap. Choose another "
        "`family`.");
  if (margins.lowest < 0 || margins.highest >= FamilyChoice::kFarthest)
    throw Error(
        "Counts must be from 0 to below 1e15. For other values, use `family = \"gaussian\"`, "
        "without `offset()`.");
  return family == Family::kNegbin ? negbin(tensor) : FamilyChoice{family, {}};
}

Constraints exclude_outliers(Constraints constraints, Family family) {
  if (family == Family::kPoisson) return constraints;
  Elements modes = count_up_to(constraints.dim.size());
  std::stable_sort(modes.begin(), modes.end(),
                   [&](Index a, Index b) { return constraints.dim[a] > constraints.dim[b]; });
  // In a short mode, one element is a fair part of it.
  constexpr Index kShortMode = 5;
  for (const Index mode : {modes[0], modes[1]}) {
    if (constraints.dim[mode] > kShortMode)
      constraints.least[mode] =
          std::min(constraints.most[mode], std::max<Index>(constraints.least[mode], 2));
  }
  return constraints;
}

}  // namespace boxclust
