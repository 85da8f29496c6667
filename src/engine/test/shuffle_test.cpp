#include "test/shuffle_test.h"

#include <cstring>

#include "core/hash.h"
#include "core/sort.h"

namespace boxclust {

namespace {

// Smaller strata follow the margins more closely, and leave less power. Only the busiest elements
// get strata as small as the least; the most groups in a mode, and strata in all, bound the time.
constexpr double kLeastStratum = 64;
constexpr double kMostGroups = 16;
constexpr double kMostStrata = 2048;
// Weights this close are alike: in their logarithm, or in standard deviations.
constexpr double kLeastWidth = 0.2;
// The elements whose cells the baseline fits worst, up to each of these shares of the longest mode,
// get strata of their own. Some genes have far heavier tails than others.
constexpr std::array<double, 3> kWildShares{0.01, 0.04, 0.15};
constexpr double kLeastWild = 20;

// Gains fall in bins by their sign and their size, four to each doubling from 2^-8 to 2^8.
constexpr int kZeroBin = kBins / 2;
constexpr float kLeastGain = 1.0F / 256;
constexpr double kGreatestGain = 256;
constexpr unsigned kDroppedBits = 21;

int leading_bits(float size) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, &size, sizeof(bits));
  return static_cast<int>(bits >> kDroppedBits);
}

std::size_t bin_of(float gain) {
  const int steps =
      std::clamp(leading_bits(std::abs(gain)) - leading_bits(kLeastGain) + 1, 0, kZeroBin - 1);
  return static_cast<std::size_t>(gain > 0 ? kZeroBin + steps : kZeroBin - steps);
}

// The middle of each bin, as a share of kGreatestGain.
Histogram bin_middles() {
  Histogram values{};
  for (int steps = 0; steps + 1 < kZeroBin; ++steps) {
    const double size =
        std::ldexp(kLeastGain * (1.125 + 0.25 * (steps % 4)), steps / 4) / kGreatestGain;
    values[static_cast<std::size_t>(kZeroBin + steps) + 1] = size;
    values[static_cast<std::size_t>(kZeroBin - steps) - 1] = -size;
  }
  return values;
}

// From the heaviest element down, a group closes once it has enough elements, enough of the mass
// and enough width. What is left over joins the last.
Elements group_elements(const Expectation& expectation, std::size_t mode, Index size,
                        double least_members, double most_groups) {
  const std::vector<float>& weights = expectation.weights[mode];
  double scale = 1;
  for (const std::vector<float>& scales : expectation.scales)
    scale *= scales[scales.size() - 1 - kFloatPadding];
  const auto place = [&](Index e) {
    return expectation.adds() ? weights[e] * scale : std::log(weights[e]);
  };
  const auto mass = [&](Index e) { return expectation.adds() ? 1.0 : weights[e]; };
  Elements order = count_up_to(size);
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return weights[a] > weights[b]; });
  double left = 0;
  for (const Index e : order) left += mass(e);
  const double least_mass = left / most_groups;
  Elements groups(size);
  Index group = 0;
  double held = 0;
  for (Index first = 0, next = 0; next < size; ++next) {
    if (std::min(next - first, size - next) >= least_members &&
        std::min(held, left) >= least_mass && weights[order[next]] < weights[order[next - 1]] &&
        place(order[first]) - place(order[next]) >= kLeastWidth) {
      ++group;
      first = next;
      held = 0;
    }
    groups[order[next]] = group;
    held += mass(order[next]);
    left -= mass(order[next]);
  }
  return groups;
}

// Splits each group by how badly its elements are fitted, as far as the parts stay large enough.
void set_wild_apart(const std::vector<Answers>& fits, Elements& groups) {
  const auto misfit = [&](Index e) {
    return fits[e][kObserved] > 0 ? fits[e][kDeviance] / fits[e][kObserved] : 0;
  };
  Index count = *std::max_element(groups.begin(), groups.end()) + 1;
  std::vector<Elements> members(count);
  for (Index e = 0; e < groups.size(); ++e) members[groups[e]].push_back(e);
  for (Elements& group : members) {
    std::stable_sort(group.begin(), group.end(),
                     [&](Index a, Index b) { return misfit(a) > misfit(b); });
    std::size_t from = 0;
    for (const double share : kWildShares) {
      const double end = share * static_cast<double>(group.size());
      if (end < kLeastWild) continue;
      for (; static_cast<double>(from) < end; ++from) groups[group[from]] = count;
      ++count;
    }
  }
}

// A score that a share s of its stratum reaches is lowered to 2 log(1 / s), which is about what it
// would be if the family held. Otherwise a few wild cells would decide the bound.
void cap_by_rank(Histogram& all, Histogram& inside) {
  const double cells = std::accumulate(all.begin(), all.end(), 0.0);
  Histogram capped_all{};
  Histogram capped_inside{};
  double above = 0;
  for (std::size_t bin = kBins; bin-- > 0;) {
    above += all[bin];
    if (above <= 0) continue;
    const std::size_t to = std::min(bin, bin_of(static_cast<float>(2 * std::log(cells / above))));
    capped_all[to] += all[bin] / cells;
    capped_inside[to] += inside[bin];
  }
  all = capped_all;
  inside = capped_inside;
}

}  // namespace

ShuffleTest::ShuffleTest(Likelihood& likelihood, const Expectation& even)
    : likelihood_(likelihood) {
  const std::vector<Index>& dim = likelihood.store().dim;

  const std::size_t longest = likelihood.longest_mode();
  const std::vector<Answers> fits = likelihood.sum_mode(Question::kFit, longest, Cover(dim));
  double observed = 0;
  for (const Answers& slice : fits) observed += slice[kObserved];
  double cells = 1;
  double uneven = 0;
  for (const Index size : dim) uneven += size > 2 ? 1 : 0;
  for (const Index size : dim) cells *= size;
  // The loss bends late only where tails were seen to be normal.
  const bool may_have_tails = even.family != Family::kBinomial && even.bend == Expectation().bend;
  const double root = 1 / std::max(uneven, 1.0);
  for (std::size_t mode = 0; mode < dim.size(); ++mode) {
    Elements& keys = keys_.emplace_back(
        group_elements(even, mode, dim[mode], std::pow(kLeastStratum * cells / observed, root),
                       std::min(kMostGroups, std::pow(kMostStrata, root))));
    if (mode == longest && may_have_tails) set_wild_apart(fits, keys);
    const std::size_t groups = *std::max_element(keys.begin(), keys.end()) + 1;
    for (Index& key : keys) key *= static_cast<Index>(strata_);
    strata_ *= groups;
  }
}

// Counts are whole numbers, so it does not matter which thread takes which part.
std::vector<Histogram> ShuffleTest::count_scores(const std::vector<Box>& parts, double effect,
                                                 const Cover& cover) {
  Team& team = likelihood_.context.team;
  std::vector<std::vector<Histogram>> counts(team.size(), std::vector<Histogram>(strata_));
  const bool implied = likelihood_.store().implies_zeros;
  team.for_each(parts.size(), [&](std::size_t k, std::size_t worker) {
    std::vector<Histogram>& own = counts[worker];
    likelihood_.walker(worker).visit_cells(
        Question::kLift, effect, parts[k], cover, keys_,
        [&](const Index* strata, const float* gains, std::size_t cells) {
          for (std::size_t i = 0; i < cells; ++i) ++own[strata[i]][bin_of(gains[i])];
          for (std::size_t i = 0; implied && i < cells; ++i) --own[strata[i]][kZeroBin];
        });
    // An implied zero scores 0, and a stratum has as many cells as the product of its groups.
    std::vector<double> cells(strata_, 0);
    cells[0] = implied ? 1 : 0;
    for (std::size_t mode = 0; implied && mode < keys_.size(); ++mode) {
      std::vector<double> members(strata_, 0);
      for (const Index element : parts[k][mode]) ++members[keys_[mode][element]];
      std::vector<double> crossed(strata_, 0);
      for (std::size_t key = 0; key < strata_; ++key) {
        for (std::size_t from = 0; members[key] > 0 && from + key < strata_; ++from)
          crossed[from + key] += cells[from] * members[key];
      }
      cells = std::move(crossed);
    }
    for (std::size_t stratum = 0; stratum < strata_; ++stratum)
      own[stratum][kZeroBin] += cells[stratum];
  });
  for (std::size_t worker = 1; worker < counts.size(); ++worker) {
    for (std::size_t stratum = 0; stratum < strata_; ++stratum)
      add(counts[0][stratum], counts[worker][stratum], 1);
  }
  return std::move(counts[0]);
}

double ShuffleTest::log_bound(const Fitted& tested, const Cover& cover, Index step) {
  // The best tilt is a half for each unit of gain if the family holds, and more if values scatter
  // less.
  constexpr double kGreatestTilt = 8 * kGreatestGain;
  const double copies = likelihood_.store().undirected.copies();
  const std::size_t longest = likelihood_.longest_mode();
  const auto count_some = [&](std::vector<Box> parts) {
    for (Box& part : parts) keep_if(part[longest], [&](Index e) { return mix(e) % step == 0; });
    const auto is_empty = [&](const Box& part) { return part[longest].empty(); };
    parts.erase(std::remove_if(parts.begin(), parts.end(), is_empty), parts.end());
    return count_scores(parts, tested.effect, cover);
  };
  std::vector<Histogram> all = count_some(likelihood_.parts(longest));
  std::vector<Histogram> inside = count_some({tested.box});
  const Histogram values = bin_middles();
  Draws draws;
  double sum = 0;
  for (std::size_t stratum = 0; stratum < strata_; ++stratum) {
    if (std::accumulate(inside[stratum].begin(), inside[stratum].end(), 0.0) <= 0) continue;
    cap_by_rank(all[stratum], inside[stratum]);
    draws.emplace_back(
        std::accumulate(inside[stratum].begin(), inside[stratum].end(), 0.0) / copies,
        all[stratum]);
    sum += std::inner_product(values.begin(), values.end(), inside[stratum].begin(), 0.0) / copies;
  }
  return chernoff(values, draws, sum, kGreatestTilt);
}

}  // namespace boxclust
