#include "boolean/folding.h"

#include <iterator>

namespace boxclust {
namespace {

// EM fits the two Gaussians in so many rounds, or until one holds less than so many sums. More
// rounds fit closer and take longer, and the fit only guides the choice of a fiber.
constexpr int kEmRounds = 10;
constexpr double kLeastComponent = 0.5;

// These are qnorm(0.9), and about the most that exp() takes without overflow.
constexpr double kNoiseQuantile = 1.2815515655;
constexpr double kMaxExponent = 700;

// This keeps a product such as 0.29 * 100 from being rounded down below its whole number.
constexpr double kCountSlack = 1e-9;

using Order = std::vector<std::size_t>;

struct Gaussian {
  double weight = 0;
  double sum = 0;
  double squares = 0;

  void add(double value, double share) {
    weight += share;
    sum += share * value;
    squares += share * value * value;
  }
  double mean() const { return sum / weight; }
  // Sums are whole numbers, so their spread is never less than that of rounding.
  double variance() const { return std::max(squares / weight - mean() * mean(), 1.0 / 12); }
};

// The 0.9 quantile of the lower of two Gaussians fitted to the sums (section 3.7 of the appendix).
double noise_ceiling(const std::vector<double>& sums) {
  std::vector<std::pair<double, double>> times;
  std::vector<double> sorted;
  std::copy_if(sums.begin(), sums.end(), std::back_inserter(sorted),
               [](double sum) { return sum > 0; });
  std::sort(sorted.begin(), sorted.end());
  if (sorted.size() < sums.size()) times.emplace_back(0, sums.size() - sorted.size());
  for (const double sum : sorted) {
    if (times.empty() || times.back().first != sum) times.emplace_back(sum, 0);
    ++times.back().second;
  }
  if (times.size() < 2) return 0;
  std::array<Gaussian, 2> fit;
  const double middle = (times.begin()->first + times.rbegin()->first) / 2;
  for (const auto& [sum, count] : times) fit[sum > middle ? 1 : 0].add(sum, count);
  for (int round = 0; round < kEmRounds; ++round) {
    const double odds =
        fit[1].weight / fit[0].weight * std::sqrt(fit[0].variance() / fit[1].variance());
    std::array<Gaussian, 2> next;
    for (const auto& [sum, count] : times) {
      const double to_low = (sum - fit[0].mean()) * (sum - fit[0].mean()) / fit[0].variance();
      const double to_high = (sum - fit[1].mean()) * (sum - fit[1].mean()) / fit[1].variance();
      const double low = 1 / (1 + odds * std::exp(std::min(kMaxExponent, (to_low - to_high) / 2)));
      next[0].add(sum, count * low);
      next[1].add(sum, count * (1 - low));
    }
    if (std::min(next[0].weight, next[1].weight) < kLeastComponent) break;
    fit = next;
  }
  const Gaussian& lower = fit[fit[0].mean() <= fit[1].mean() ? 0 : 1];
  return lower.mean() + kNoiseQuantile * std::sqrt(lower.variance());
}

// POS (Algorithm 1): among the sums above the noise, the one at 1 / `parts` of the way down.
Index segment(const std::vector<double>& sums, std::size_t parts, Aim aim) {
  Elements above;
  const double noise =
      aim == Aim::kSegment ? noise_ceiling(sums) : std::numeric_limits<double>::infinity();
  for (Index e = 0; e < sums.size(); ++e) {
    if (sums[e] > noise) above.push_back(e);
  }
  if (above.size() < parts)
    return static_cast<Index>(std::max_element(sums.begin(), sums.end()) - sums.begin());
  const auto place = above.begin() + static_cast<std::ptrdiff_t>(above.size() / parts - 1);
  std::nth_element(above.begin(), place, above.end(), [&](Index a, Index b) {
    return std::pair(-sums[a], a) < std::pair(-sums[b], b);
  });
  return *place;
}

Elements positive(const std::vector<double>& counts) {
  Elements elements;
  for (Index e = 0; e < counts.size(); ++e) {
    if (counts[e] > 0) elements.push_back(e);
  }
  return elements;
}

// The residual tensor, or what folding has left of it.
struct Stage {
  const Bits& bits;
  const Hidden& hidden;
  const std::vector<std::vector<double>>* totals;  // if known

  // Algorithm 4: fixes a coordinate at a time, from the last mode back.
  Elements pattern_fiber(const Order& order, Aim aim) const {
    if (aim == Aim::kIntersection) return shared_by_heaviest(order[0]);
    Box box = whole_box(bits.dim);
    for (std::size_t left = order.size(); left > 1; --left) {
      const std::size_t mode = order[left - 1];
      const bool known = totals != nullptr && left == order.size();
      box[mode] = {
          segment(known ? (*totals)[mode] : bits.count(kOnes, box, mode, hidden), left, aim)};
    }
    return positive(bits.count(kOnes, box, order[0], hidden));
  }

  Elements shared_by_heaviest(std::size_t mode) const {
    std::array<std::pair<Index, Cell>, 2> heaviest{};
    Box box = whole_box(bits.dim);
    bits.for_each_fiber(mode, box[mode], 1, hidden, [&](const Cell& cell, Index ones, Index) {
      if (ones > heaviest[1].first) heaviest[1] = {ones, cell};
      if (heaviest[1].first > heaviest[0].first) std::swap(heaviest[0], heaviest[1]);
    });
    std::array<Elements, 2> fibers;
    for (std::size_t k = 0; k < 2 && heaviest[k].first > 0; ++k) {
      for (std::size_t other = 0; other < box.size(); ++other)
        box[other] = {heaviest[k].second[other]};
      fibers[k] = positive(bits.count(kOnes, box, mode, hidden));
    }
    const Elements shared = intersect(fibers[0], fibers[1]);
    return shared.empty() ? fibers[0] : shared;
  }

  // Algorithm 2: a fiber becomes a 1 if it has more than `tolerance` of the pattern fiber's ones,
  // among those that it observes.
  std::unique_ptr<Bits> fold(std::size_t mode, const Elements& fiber, double tolerance) const {
    std::unique_ptr<Bits> folded = bits.blank_without(mode);
    const auto needed = [&](double cells) {
      return std::min(cells, std::floor(tolerance * cells + kCountSlack) + 1);
    };
    const auto size = static_cast<double>(fiber.size());
    bits.for_each_fiber(mode, fiber, static_cast<Index>(needed(size)), hidden,
                        [&](Cell cell, Index ones, Index masked) {
                          cell[mode] = 0;
                          const double observed = bits.observed(size, masked);
                          if (observed > 0 && ones >= needed(observed)) folded->set(kOnes, cell);
                          if ((observed > 0) == bits.mask_is_observed) folded->set(kMask, cell);
                        });
    return folded;
  }

  // Twice the ones less the area, of a box of a matrix.
  double gain(const Box& box, const Order& order) const {
    const std::vector<double> ones = bits.count(kOnes, box, order[0], hidden);
    const std::vector<double> masked =
        bits.masked ? bits.count(kMask, box, order[0], Hidden()) : std::vector<double>(ones.size());
    double total = 0;
    for (const Index e : box[order[0]])
      total += 2 * ones[e] - bits.observed(static_cast<double>(box[order[1]].size()), masked[e]);
    return total;
  }

  // The sides of the box in the modes of `order`. In the others, it has element 0.
  Box grow(const Order& order, Aim aim, double tolerance) const {
    if (order.size() == 1) {
      Box box(bits.dim.size(), Elements{0});
      box[order[0]] = positive(bits.count(kOnes, box, order[0], hidden));
      return box[order[0]].empty() ? Box() : box;
    }
    Box box = expand(order, aim, tolerance);
    if (order.size() > 2) return box;
    Box other = expand({order[1], order[0]}, aim, tolerance);
    return box.empty() || (!other.empty() && gain(other, order) > gain(box, order)) ? other : box;
  }

  Box expand(const Order& order, Aim aim, double tolerance) const {
    Elements fiber = pattern_fiber(order, aim);
    if (fiber.empty()) return {};
    const std::unique_ptr<Bits> folded = fold(order[0], fiber, tolerance);
    const Hidden nothing;
    Box box = Stage{*folded, nothing, nullptr}.grow({order.begin() + 1, order.end()},
                                                    aim == Aim::kIntersection ? Aim::kSegment : aim,
                                                    tolerance);
    if (!box.empty()) box[order[0]] = std::move(fiber);
    return box;
  }
};

}  // namespace

Box fold_box(const Bits& bits, const Hidden& hidden, const std::vector<std::vector<double>>& totals,
             const Folding& folding) {
  return Stage{bits, hidden, &totals}.grow(folding.order, folding.aim, folding.tolerance);
}

}  // namespace boxclust
