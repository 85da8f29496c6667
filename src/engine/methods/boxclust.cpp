#include "methods/boxclust.h"

#include "core/sort.h"
#include "data/thinned.h"
#include "methods/fuzzy_boxes.h"
#include "methods/likely_boxes.h"
#include "model/prices.h"
#include "search/refine/proposals.h"
#include "search/select/selector.h"
#include "test/busy_test.h"

namespace boxclust {

namespace {

using Kind = Baseline::Kind;

// Interactions need a number for every cell, at 8 bytes a mode, and a table of weights each.
constexpr double kMostCellsWithInteractions = 2e8;

// For each unit of effort, a tensor that costs more than this to read is first searched in a
// thinned copy, which costs a share of that, but no less than the least. Larger copies show fainter
// boxes, and take longer.
constexpr double kMostCostWithoutPreview = 1e6;
constexpr double kPreviewShare = 1.0 / 12;
constexpr double kLeastPreviewCost = 1e5;

bool is_within_unit(const Margins& margins) { return margins.lowest >= 0 && margins.highest <= 1; }

// Whether the fuzzy family is tried first. Unless it was asked for, margins call for another.
bool starts_fuzzy(const ModelRequest& request, const Margins& margins, bool tested) {
  const bool possible =
      !request.settled && is_within_unit(margins) && request.exposure == nullptr && !request.terms;
  if (request.family == Family::kFuzzy && !possible)
    throw Error(
        "The fuzzy family needs values within [0, 1], and takes no formula as `baseline` and no "
        "`offset()`. Choose another `family`, or map the values with `transform`.");
  if (request.family) return request.family == Family::kFuzzy;
  return possible && !(tested && request.baseline == Kind::kIndependence);
}

FamilyChoice settle_family(const ModelRequest& request, const Shifted& data) {
  if (request.settled) return *request.settled;
  if (!request.family)
    return choose_family(data.tensor, data.margins, request.counted, request.exposure != nullptr);
  if (request.exposure != nullptr && request.family != Family::kPoisson &&
      request.family != Family::kNegbin)
    throw Error(
        "`offset()` gives an exposure, which only counts have. Use `family = \"poisson\"` or "
        "`\"negbin\"`, or drop it.");
  return adopt_family(*request.family, data.tensor, data.margins, request.logged);
}

BaselineTerms settle_terms(const ModelRequest& request, const FamilyChoice& choice,
                           const Tensor& tensor) {
  const Kind kind = request.baseline.value_or(Kind::kIndependence);
  if (kind == Kind::kSlices)
    throw Error(
        "`baseline = \"slices\"` is for the fuzzy family, and values within [0, 1]. Use "
        "\"independence\".");
  BaselineTerms terms{
      std::vector<bool>(tensor.modes(), kind == Kind::kIndependence && !request.terms), {}, {}};
  if (kind == Kind::kNumber) terms.number = request.number;
  const bool positive = choice.family != Family::kGaussian || choice.units.logged;
  if (kind == Kind::kNumber &&
      ((positive && request.number <= 0) ||
       (choice.family == Family::kBinomial && request.number >= choice.units.unit)))
    throw Error(
        "For this family, a number as `baseline` must be above 0, and for the binomial one below "
        "the cap.");
  if (kind == Kind::kNumber &&
      !(std::abs(choice.units.to_model(request.number)) < FamilyChoice::kFarthest))
    throw Error(
        "The number given as `baseline` is too far from the values. Give it in their units.");
  const Undirected& pair = tensor.undirected;
  for (std::vector<std::size_t> modes :
       request.terms.value_or(std::vector<std::vector<std::size_t>>())) {
    // An edge has no direction, so a term of one end is a term of the other too.
    for (int copy = 0; copy < (pair ? 2 : 1); ++copy) {
      double cells = 1;
      for (const std::size_t mode : modes) {
        terms.has_margin[mode] = true;
        cells *= tensor.dim[mode];
      }
      if (modes.size() > 1 &&
          std::max(cells, tensor.absent_is_zero ? tensor.cells() : 0) > kMostCellsWithInteractions)
        throw Error(
            "A `baseline` with interactions needs a number for every cell, and the limit is 200 "
            "million. Use main effects, such as `~ a + b + c`.");
      std::sort(modes.begin(), modes.end());
      if (modes.size() > 1 &&
          std::count(terms.interactions.begin(), terms.interactions.end(), modes) == 0)
        terms.interactions.push_back(modes);
      for (std::size_t& mode : modes) mode = pair.has(mode) ? pair.partner(mode) : mode;
    }
  }
  return terms;
}

template <class Use>
Findings with_likelihood(const ModelRequest& request, const Shifted& data, const Context& context,
                         Use use) {
  const FamilyChoice choice = settle_family(request, data);
  Likelihood likelihood(data.tensor, data.margins, request.exposure, choice,
                        settle_terms(request, choice, data.tensor), context);
  return use(likelihood);
}

// Drops the boxes that are merely busy, and tells whether most of the gain is left.
bool drop_busy_boxes(Findings& found, const Shifted& shifted, const Wanted& wanted,
                     const Context& context) {
  const Summary& summary = found.summary;
  const std::vector<bool> passed =
      are_more_than_busy(shifted, summary, wanted.preview.value_or(Preview()).cleared,
                         *wanted.allowance, wanted.alpha, context);
  std::vector<Box> kept;
  double gain = 0;
  for (std::size_t k = 0; k < passed.size(); ++k) {
    if (passed[k]) kept.push_back(summary.boxes[k]);
    if (passed[k]) gain += summary.rss[k] - summary.rss[k + 1];
  }
  found.cleared = passed;
  // A box may fail in a thinned copy for want of cells, so that decides nothing.
  if (kept.size() == passed.size() || wanted.for_preview) return true;
  const double share_left = gain / (summary.rss.front() - summary.rss.back());
  const Stop stop = summary.stop;
  found = remeasure(found, kept, shifted, context);
  found.summary.stop = stop == Stop::kPerfect ? Stop::kNoise : stop;
  return share_left > 0.5;
}

std::optional<Preview> take_preview(const Shifted& data, ModelRequest request, const Wanted& wanted,
                                    const Context& context) {
  const Tensor& tensor = data.tensor;
  const double cost = reading_cost(tensor);
  if (cost <= kMostCostWithoutPreview * wanted.effort || wanted.max_boxes == 0) return std::nullopt;
  // Runs and sizes would not carry over from a part of a mode.
  const Constraints free(tensor.dim, tensor.undirected);
  const Constraints& allowed = wanted.constraints;
  std::vector<bool> whole(tensor.modes());
  for (std::size_t mode = 0; mode < tensor.modes(); ++mode) {
    whole[mode] = allowed.is_contiguous(mode) || allowed.least[mode] != free.least[mode] ||
                  allowed.most[mode] != free.most[mode];
  }
  const std::optional<Box> kept = choose_elements(
      tensor, data.margins, whole,
      std::max(kPreviewShare * cost, kLeastPreviewCost * wanted.effort), draw_key(context.team));
  if (!kept) return std::nullopt;
  const Thinned thinned(tensor, request.exposure, *kept, context.team);
  const Tensor& small = thinned.tensor();
  bool any_observed = false;
  for (std::size_t i = 0; i < small.stored && !any_observed; ++i)
    any_observed = !std::isnan(small.value(i));
  if (!any_observed) return std::nullopt;

  Preview preview;
  Wanted less = wanted;
  less.for_preview = true;
  less.constraints.dim = small.dim;
  for (Index mode = 0; mode < tensor.modes(); ++mode) {
    less.constraints.most[mode] = std::min(allowed.most[mode], small.dim[mode]);
    if (small.dim[mode] < tensor.dim[mode] && allowed.is_free(mode))
      preview.thinned_modes.push_back(mode);
  }
  request.exposure = thinned.exposure();
  const Findings found = find_boxes(small, request, less, context);
  // A box is far beyond chance with this many times the evidence that its search costs.
  constexpr double kFarBeyond = 2.5;
  preview.is_clear = found.expectation && !found.log_p.empty();
  for (std::size_t k = 0; k < found.summary.boxes.size(); ++k) {
    Box box = found.summary.boxes[k];
    const double gain = (found.summary.rss[k] - found.summary.rss[k + 1]) / 2;
    preview.is_clear &= gain > kFarBeyond * log_choices(box, less.constraints);
    for (std::size_t mode = 0; mode < box.size(); ++mode) {
      for (Index& element : box[mode]) element = (*kept)[mode][element];
    }
    preview.boxes.push_back(
        {std::move(box), found.expectation ? found.effects[k] : found.summary.excess[k]});
    if (k < found.cleared.size() && found.cleared[k]) preview.cleared.push_back(preview.boxes[k]);
  }
  return preview;
}

}  // namespace

Findings find_boxes(const Tensor& tensor, ModelRequest request, Wanted wanted,
                    const Context& context) {
  Shifted data(tensor, Kind::kMean, 0, context.team);
  const Allowance allowance(tensor, data.margins, wanted.constraints, wanted.ordered,
                            wanted.mirrored);
  wanted.allowance = &allowance;
  wanted.constraints.price_factor = allowance.price_factor();
  const bool tested = wanted.alpha < 1;
  if (starts_fuzzy(request, data.margins, tested)) {
    wanted.preview = take_preview(data, request, wanted, context);
    data.baseline = Baseline(request.baseline.value_or(Kind::kMean), request.number, data.margins);
    const bool against_busy = wanted.against_busy =
        tested && (request.family ? request.baseline == Kind::kIndependence : !request.baseline);
    const bool may_be_busy = !wanted.for_preview && against_busy && !request.family &&
                             (!wanted.preview || wanted.preview->cleared.empty());
    std::optional<Findings> found = find_fuzzy_boxes(data, wanted, may_be_busy, context);
    if (found &&
        (!against_busy || drop_busy_boxes(*found, data, wanted, context) || request.family))
      return *found;
  }
  request.settled = settle_family(request, data);
  wanted.preview = take_preview(data, request, wanted, context);
  return with_likelihood(request, data, context, [&](Likelihood& likelihood) {
    return find_likely_boxes(likelihood, data, wanted);
  });
}

Findings fit_given_boxes(const Tensor& tensor, const ModelRequest& request,
                         std::vector<Fitted> boxes, const Context& context) {
  Shifted data(tensor, Kind::kMean, 0, context.team);
  if (!starts_fuzzy(request, data.margins, false))
    return with_likelihood(request, data, context, [&](Likelihood& likelihood) {
      return fit_likely_boxes(likelihood, data, std::move(boxes));
    });
  data.baseline = Baseline(request.baseline.value_or(Kind::kMean), request.number, data.margins);
  std::vector<Box> bare;
  bare.reserve(boxes.size());
  for (Fitted& fitted : boxes) bare.push_back(std::move(fitted.box));
  Findings found;
  found.summary = fit_boxes(data, bare, context);
  return found;
}

}  // namespace boxclust
