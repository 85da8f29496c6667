#include "methods/fuzzy_boxes.h"

#include "data/thinned.h"
#include "model/capped.h"
#include "model/fuzzy_model.h"
#include "search/climb/climber.h"
#include "search/refine/search.h"
#include "search/refine/small_boxes.h"
#include "search/select/selector.h"
#include "test/busy_test.h"
#include "test/significance.h"

namespace boxclust {
namespace {

constexpr double kStarts = 100;
// Members that all the climbs of a rugged tensor may hold between them, up to so many elements.
constexpr double kRuggedMembers = 8e5;
constexpr double kRuggedElements = 2e4;
// A climb takes in one member at a time, and past this many the search is far quicker at it. Where
// large boxes are known from a preview, or moves are dear, it hands over sooner.
constexpr std::size_t kMostClimbed = 4000;
constexpr std::size_t kMostClimbedIfDear = 400;
// For each unit of effort, a search may do this much work, or read its tensor so many times if that
// is more. More work fits a little better. With prices, which keep out what little that is, a small
// tensor needs no more than its own share.
constexpr double kWork = 1.5e8;
constexpr double kWorkOfPreview = 4e7;
constexpr double kReadings = 4;
constexpr double kMostPricedReadings = 400;
constexpr double kLeastWork = 5e6;
// A summary with room for more than so many boxes gets more work, as the root of their number.
constexpr double kFewBoxes = 200;
// A round grows faint boxes from at most so many cells. More find fainter ones in a small tensor.
constexpr double kMostFaintStarts = 192;

// Where most climbs end apart, a faint box is reached from only a few of its cells, so many more
// climbs are needed.
std::vector<Maximum> find_maxima(const Shifted& shifted, const ShiftedLayout& layout,
                                 const Wanted& wanted, const Context& context) {
  const bool dear = wanted.preview || layout.mask || layout.baseline;
  const auto climb_from = [&](double count) {
    const Starts starts(shifted.tensor,
                        densest_cells(shifted, static_cast<std::size_t>(count), context.team));
    return climb(layout, starts, {false, dear ? kMostClimbedIfDear : kMostClimbed}, context);
  };
  // With unobserved cells, each move of a climb reads most elements, and maxima are only prospects
  // here.
  const double elements = std::accumulate(layout.dim.begin(), layout.dim.end(), 0.0);
  const double starts =
      std::ceil(kStarts * wanted.effort * (layout.mask ? std::min(1.0, 2500 / elements) : 1));
  std::vector<Maximum> maxima = climb_from(starts);
  if (!shifted.tensor.dense() || 4 * static_cast<double>(maxima.size()) < starts) return maxima;
  double members = 0;
  for (const Maximum& maximum : maxima) {
    for (const Elements& side : maximum.box) members += static_cast<double>(side.size());
  }
  // A preview with boxes was not short of starts, and a move costs as much as the modes are long.
  if (wanted.for_preview || (wanted.preview && !wanted.preview->boxes.empty())) return maxima;
  const double more =
      wanted.effort * std::min(kRuggedMembers * std::min(1.0, kRuggedElements / elements) *
                                   static_cast<double>(maxima.size()) / members,
                               static_cast<double>(shifted.tensor.stored) / 32);
  return more > 2 * starts ? climb_from(more) : maxima;
}

// The maxima that best pay for their members.
std::vector<Proposal> best_prospects(const ShiftedLayout& layout,
                                     const std::vector<Maximum>& maxima, const Prices& prices,
                                     std::size_t count) {
  std::vector<std::pair<double, std::size_t>> order;
  order.reserve(maxima.size());
  for (std::size_t k = 0; k < maxima.size(); ++k)
    order.emplace_back(prices.of_box(maxima[k].box) - maxima[k].power, k);
  std::sort(order.begin(), order.end());
  order.resize(std::min(order.size(), count));
  std::vector<Proposal> prospects;
  prospects.reserve(order.size());
  for (const auto& [loss, k] : order)
    prospects.push_back({layout.to_ranks(maxima[k].box), maxima[k].effect, k});
  return prospects;
}

// What the searches of one call share, so that each starts from the same draws.
struct Beginning {
  Beginning(const Shifted& data, const Wanted& wanted, const Context& context)
      : model(data, wanted.constraints, context.team),
        key(draw_key(context.team)),
        maxima(find_maxima(data, model.layout, wanted, context)) {}

  FuzzyModel model;
  std::uint64_t key;
  std::vector<Maximum> maxima;
};

void run(Search& search, const Beginning& from, const Wanted& wanted, const Context& context) {
  const std::size_t max_boxes = wanted.max_boxes;
  const double effort = wanted.effort;
  const double reading = reading_cost(from.model.shifted.tensor);
  double work = wanted.for_preview ? kWorkOfPreview : kWork;
  if (search.priced()) work = std::clamp(kMostPricedReadings * reading, kLeastWork, work);
  work *= std::sqrt(std::max(1.0, static_cast<double>(max_boxes) / kFewBoxes));
  search.allow_work(effort * std::max(work, kReadings * reading), reading);
  if (wanted.preview) {
    std::vector<Fitted> boxes = wanted.preview->boxes;
    for (Fitted& fitted : boxes)
      fitted = {from.model.layout.to_ranks(fitted.box), fitted.effect * from.model.layout.scale};
    search.restart(search.extend(std::move(boxes), wanted.preview->thinned_modes));
  }
  if (search.boxes().size() == max_boxes && search.is_spent()) return;
  search.improve(
      max_boxes, effort,
      best_prospects(from.model.layout, from.maxima, search.prices(), 2 * max_boxes + 24));
  // Stepwise selection can undo a large first box that the search is stuck with. It takes no heed
  // of prices or of constraints, so it is a rival only without them.
  if (search.priced() || from.model.constraints.restricts()) return;
  const Summary published =
      select_boxes(from.model.shifted, boxes_of(from.maxima), max_boxes, Criterion::kRss, context);
  if (from.model.to_loss(published.rss.back()) * from.model.constraints.undirected.copies() >=
      search.loss())
    return;
  search.restart(from.model.to_model(published.boxes, published.excess));
  search.improve(max_boxes, effort / 2, {});
}

struct Passed {
  std::vector<Box> boxes;
  std::vector<double> excess;
};

Passed passing(const Findings& result, double alpha) {
  Passed passed;
  for (std::size_t k = 0; k < result.log_p.size(); ++k) {
    if (result.log_p[k] > std::log(alpha) && alpha < 1) continue;
    passed.boxes.push_back(result.summary.boxes[k]);
    passed.excess.push_back(result.summary.excess[k]);
  }
  return passed;
}

Findings search_and_test(const Beginning& beginning, const Wanted& wanted, bool& cut_short,
                         const Context& context) {
  const std::size_t max_boxes = wanted.max_boxes;
  const double alpha = wanted.alpha;
  const double effort = wanted.effort;
  const Shifted& shifted = beginning.model.shifted;
  const FuzzyModel& model = beginning.model;
  Search search(model, alpha < 1, beginning.key, context);
  run(search, beginning, wanted, context);

  Findings result;
  Significance significance(shifted, *wanted.allowance, context.team);
  const auto test = [&](const std::vector<Box>& boxes, double kept_below) {
    result.summary = rank_boxes(shifted, boxes, context);
    result.log_p = significance.test(result.summary, kept_below);
    return passing(result, wanted.alpha);
  };
  // Boxes that fail the test must not keep out others that would pass, so they get extra room.
  // With the work spent, what would fill it is large and faint, and seldom more than busy.
  const auto has_more_room = [&] {
    return !search.is_spent() || !(wanted.against_busy || wanted.for_preview);
  };
  Passed passed = test(model.to_tensor(search.boxes()), alpha);
  for (std::size_t room = max_boxes, before = 0;
       has_more_room() && result.log_p.size() + 1 >= room && passed.boxes.size() < max_boxes &&
       passed.boxes.size() > before && room < 2 * max_boxes;) {
    before = passed.boxes.size();
    room += max_boxes - before + 1;
    search.improve(room, effort / 8, {});
    passed = test(model.to_tensor(search.boxes()), alpha);
  }
  const auto keep_passing = [&] {
    // The boxes that stay were fitted beside those that go, so they are fitted and tested again. A
    // refit that would lose a box is not taken.
    while (std::min(passed.boxes.size(), wanted.max_boxes) < result.log_p.size()) {
      passed.boxes.resize(std::min(passed.boxes.size(), wanted.max_boxes));
      search.restart(model.to_model(passed.boxes, passed.excess));
      const Passed refitted = test(model.to_tensor(search.boxes()), wanted.alpha);
      const bool lost = refitted.boxes.size() < std::min<std::size_t>(passed.boxes.size(), 1) ||
                        refitted.boxes.size() < result.log_p.size();
      passed = lost ? test(passed.boxes, wanted.alpha) : refitted;
    }
  };
  keep_passing();
  // With three modes or more, a climb from a cell seldom reaches a faint box that spans a mode.
  const std::size_t faint_starts =
      count_starts(reading_cost(shifted.tensor), effort, kMostFaintStarts);
  for (bool seeks = search.priced() && shifted.tensor.modes() > 2;
       seeks && passed.boxes.size() < max_boxes && !search.is_spent();) {
    const auto before = std::pair(result, passed);
    search.restart(model.to_model(passed.boxes, passed.excess));
    if (search.explore(faint_starts, 0, max_boxes - passed.boxes.size(), max_boxes) == 0) break;
    passed = test(model.to_tensor(search.boxes()), alpha);
    keep_passing();
    seeks = passed.boxes.size() > before.second.boxes.size();
    if (!seeks) std::tie(result, passed) = before;
  }
  if (!search.priced() || wanted.for_preview) return result;

  std::vector<Fitted> kept = model.to_model(passed.boxes, passed.excess);
  for (std::size_t k = 0; k < kept.size(); ++k)
    kept[k].gain = model.to_loss(result.summary.rss[k] - result.summary.rss[k + 1]) *
                   wanted.constraints.undirected.copies();
  const SmallBoxes small =
      add_small_boxes(model, search, std::move(kept), max_boxes, alpha, effort, context);
  cut_short = small.cut_short;
  if (small.boxes) {
    const Findings before = result;
    passed = test(model.to_tensor(*small.boxes), alpha);
    keep_passing();
    if (result.log_p.size() < before.log_p.size()) result = before;
  }
  constexpr double kMostCostToAskTwice = 5e5;
  // Prices are near the test's own, but not the same. Before saying that all is noise, the search
  // of `alpha = 1` gets its turn, so that the two do not disagree on that. In a large tensor it
  // would only fill up with large boxes of noise.
  if (result.log_p.empty() && reading_cost(shifted.tensor) < kMostCostToAskTwice) {
    Search unpriced(model, false, beginning.key, context);
    run(unpriced, beginning, wanted, context);
    passed = test(model.to_tensor(unpriced.boxes()), 1);
    keep_passing();
  }
  return result;
}

}  // namespace

Findings remeasure(const Findings& found, const std::vector<Box>& boxes, const Shifted& shifted,
                   const Context& context) {
  Findings result;
  result.summary = rank_boxes(shifted, boxes, context);
  const std::vector<Box>& all = found.summary.boxes;
  for (const Box& box : result.summary.boxes)
    result.log_p.push_back(
        found
            .log_p[static_cast<std::size_t>(std::find(all.begin(), all.end(), box) - all.begin())]);
  return result;
}

std::optional<Findings> find_fuzzy_boxes(const Shifted& shifted, const Wanted& wanted,
                                         bool may_give_up, const Context& context) {
  Findings result;
  result.summary = rank_boxes(shifted, {}, context);
  bool cut_short = false;
  if (result.summary.rss[0] > 0 && wanted.max_boxes > 0) {
    const Capped capped(shifted, wanted.alpha < 1 ? kHeadroomForTest : kHeadroomForRounding,
                        context.team);
    const Beginning beginning(capped.shifted(), wanted, context);
    if (may_give_up && are_plainly_busy(capped.shifted(), boxes_of(beginning.maxima),
                                        *wanted.allowance, wanted.alpha, context))
      return std::nullopt;
    result = search_and_test(beginning, wanted, cut_short, context);
    if (capped.lowers_any()) result = remeasure(result, result.summary.boxes, shifted, context);
  }
  say_why_it_stopped(result.summary, wanted, cut_short);
  return result;
}

}  // namespace boxclust
