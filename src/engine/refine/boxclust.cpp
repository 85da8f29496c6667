#include "boxclust.h"

#include "../climb/climber.h"
#include "search.h"
#include "significance.h"

namespace boxclust {
namespace {

constexpr double kStarts = 100;
// Members that all the climbs of a rugged tensor may hold between them.
constexpr double kRuggedMembers = 8e5;

// Where most climbs end apart, a faint box is reached from only a few of its cells, so many more
// climbs are needed.
std::vector<Box> find_maxima(const Shifted& shifted, const Layout& layout, double effort,
                             const Context& context) {
  const auto climb_from = [&](double count) {
    const Starts starts(shifted.tensor,
                        densest_cells(shifted, static_cast<std::size_t>(count), context.team));
    return climb(layout, starts, false, context);
  };
  // With unobserved cells, each move of a climb reads most elements, and maxima are only leads
  // here.
  const double elements = std::accumulate(layout.dim.begin(), layout.dim.end(), 0.0);
  const double starts =
      std::ceil(kStarts * effort * (layout.mask ? std::min(1.0, 2500 / elements) : 1));
  std::vector<Box> maxima = climb_from(starts);
  if (!shifted.tensor.dense() || 4 * static_cast<double>(maxima.size()) < starts) return maxima;
  double members = 0;
  for (const Box& box : maxima) {
    for (const Elements& side : box) members += static_cast<double>(side.size());
  }
  const double more =
      effort * std::min(kRuggedMembers * static_cast<double>(maxima.size()) / members,
                        static_cast<double>(shifted.tensor.stored) / 32);
  return more > 2 * starts ? climb_from(more) : maxima;
}

// The maxima that best pay for their members.
std::vector<Seed> best_leads(const Shifted& shifted, const Layout& layout,
                             const std::vector<Box>& maxima, const Prices& prices,
                             std::size_t count, Team& team) {
  const std::vector<BoxMeasure> measures =
      measure_boxes(shifted, CellIndex(shifted.tensor, maxima, team), maxima, team);
  std::vector<std::pair<double, std::size_t>> order;
  for (std::size_t k = 0; k < maxima.size(); ++k) {
    const double gain = measures[k].excess() * measures[k].sum * layout.scale * layout.scale;
    order.emplace_back(prices.of_box(maxima[k]) - gain, k);
  }
  std::sort(order.begin(), order.end());
  order.resize(std::min(order.size(), count));
  std::vector<Seed> leads;
  leads.reserve(order.size());
  for (const auto& [loss, k] : order)
    leads.push_back({layout.to_ranks(maxima[k]), measures[k].excess() * layout.scale, k});
  return leads;
}

struct Passed {
  std::vector<Box> boxes;
  std::vector<double> excess;
};

Passed passing(const TestedSummary& result, double alpha) {
  Passed passed;
  for (std::size_t k = 0; k < result.p_values.size(); ++k) {
    if (result.p_values[k] > alpha) continue;
    passed.boxes.push_back(result.summary.boxes[k]);
    passed.excess.push_back(result.summary.excess[k]);
  }
  return passed;
}

}  // namespace

TestedSummary find_boxes(const Shifted& shifted, std::size_t max_boxes, double alpha, double effort,
                         const Context& context) {
  Team& team = context.team;
  TestedSummary result{rank_boxes(shifted, {}, context), {}};
  if (result.summary.rss[0] == 0 || max_boxes == 0) {
    result.summary.stop = max_boxes == 0 ? Stop::kMaxBoxes : Stop::kPerfect;
    return result;
  }
  const Layout layout(shifted, team);
  Search search(shifted, layout, alpha < 1, context);
  const std::vector<Box> maxima = find_maxima(shifted, layout, effort, context);
  search.improve(max_boxes, effort,
                 best_leads(shifted, layout, maxima, search.prices(), 2 * max_boxes + 24, team));

  // Stepwise selection can undo a large first box that the search is stuck with. It takes no heed
  // of prices, so it is a rival only without them.
  if (alpha == 1) {
    const Summary published = select_boxes(shifted, maxima, max_boxes, Criterion::kRss, context);
    if (published.rss.back() < search.rss()) {
      search.restart(published.boxes, published.excess);
      search.improve(max_boxes, effort / 2, {});
    }
  }

  Significance significance(shifted, team);
  const auto test_all = [&] {
    result.summary = rank_boxes(shifted, search.boxes(), context);
    result.p_values = significance.test(result.summary, alpha);
    return passing(result, alpha);
  };
  // Boxes that fail the test must not keep out others that would pass, so they get extra room.
  Passed passed = test_all();
  for (std::size_t room = max_boxes, before = 0;
       result.p_values.size() + 1 >= room && passed.boxes.size() < max_boxes &&
       passed.boxes.size() > before && room < 2 * max_boxes;) {
    before = passed.boxes.size();
    room += max_boxes - before + 1;
    search.improve(room, effort / 8, {});
    passed = test_all();
  }
  // The boxes that stay were fitted beside those that go, so they are fitted and tested again.
  while (std::min(passed.boxes.size(), max_boxes) < result.p_values.size()) {
    passed.boxes.resize(std::min(passed.boxes.size(), max_boxes));
    search.restart(passed.boxes, passed.excess);
    passed = test_all();
  }
  Summary& summary = result.summary;
  summary.stop = alpha < 1 ? Stop::kNoise : Stop::kCriterion;
  if (summary.boxes.size() == max_boxes) summary.stop = Stop::kMaxBoxes;
  if (summary.rss.back() == 0) summary.stop = Stop::kPerfect;
  return result;
}

}  // namespace boxclust
