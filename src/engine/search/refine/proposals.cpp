#include "search/refine/proposals.h"

#include "core/hash.h"
#include "core/sort.h"

namespace boxclust {

std::size_t Proposer::below(std::size_t size) { return mix(++state_) % size; }

double Proposer::uniform() { return (static_cast<double>(mix(++state_) >> 11U) + 0.5) * 0x1p-53; }

// Sizes are even on a logarithmic scale, since nothing says how large a box is.
void Proposer::draw_sizes(Proposal& proposal) {
  constexpr double kLeastSize = 3;
  constexpr double kAlwaysSmall = 50;
  constexpr std::size_t kSweeps = 3;
  const Constraints& allowed = model_.constraints;
  for (std::size_t mode = 0; mode < allowed.dim.size(); ++mode) {
    const double most = std::max(allowed.dim[mode] * greatest_share_,
                                 std::min(allowed.dim[mode] / 2.0, kAlwaysSmall));
    const double least = std::min(kLeastSize, most / 2);
    const auto size = static_cast<Index>(std::ceil(least * std::pow(most / least, uniform())));
    proposal.sizes.push_back(std::clamp(size, allowed.least[mode], allowed.most[mode]));
  }
  proposal.free_steps = kSweeps * allowed.free_modes();
}

// A mode that has no part in a pattern, as the weekday may have none in who buys what, spreads the
// evidence thin. Only a box that starts with all its elements then has enough to grow. At least two
// modes are left as they are, the longer ones more often.
void Proposer::span_other_modes(Proposal& proposal) {
  // Each further mode multiplies the cells that a step reads.
  constexpr std::size_t kMostSpanned = 2;
  const Constraints& allowed = model_.constraints;
  std::vector<std::pair<double, std::size_t>> waits;
  waits.reserve(allowed.dim.size());
  for (std::size_t mode = 0; mode < allowed.dim.size(); ++mode) {
    waits.emplace_back(
        allowed.may_span(mode) ? -std::log(uniform()) / std::sqrt(allowed.dim[mode]) : 0, mode);
  }
  std::sort(waits.begin(), waits.end());
  for (std::size_t k = std::max<std::size_t>(2, waits.size() - kMostSpanned); k < waits.size();
       ++k) {
    const std::size_t mode = waits[k].second;
    if (!allowed.may_span(mode)) continue;
    proposal.box[mode] = count_up_to(allowed.dim[mode]);
    proposal.sizes[mode] = allowed.dim[mode];
  }
}

void Proposer::add_cells(const Cover& cover, std::size_t count, bool sized,
                         std::vector<Proposal>& proposals) {
  // Drawing more cells than are needed lets the residuals choose among them. In a well-fitted
  // tensor most trials miss, so those are limited too.
  constexpr std::size_t kDrawsPerProposal = 16;
  constexpr std::size_t kTrialsPerProposal = 512;
  // One in so many spans whole modes. A lower number leaves fewer for the boxes that do not.
  constexpr std::size_t kProposalsPerSpan = 3;
  struct Draw {
    double wait;  // exponential, so that the least are a weighted sample
    Underfit found;
  };
  std::vector<Draw> draws;
  const std::size_t stored = model_.stored_cells();
  for (std::size_t trial = 0;
       stored > 0 && trial < kTrialsPerProposal * count && draws.size() < kDrawsPerProposal * count;
       ++trial) {
    const std::optional<Underfit> found = model_.underfit(below(stored), cover);
    if (found) draws.push_back({-std::log(uniform()) / found->surprise, *found});
  }
  std::sort(draws.begin(), draws.end(),
            [](const Draw& a, const Draw& b) { return a.wait < b.wait; });
  draws.resize(std::min(draws.size(), count));
  const std::size_t modes = model_.constraints.dim.size();
  for (const auto& [wait, found] : draws) {
    Box box;
    for (std::size_t mode = 0; mode < modes; ++mode) box.emplace_back(1, found.cell[mode]);
    join_vertices(model_.constraints.undirected, box);
    const double effect = found.fitted + found.residual * (0.25 + 0.75 * uniform());
    proposals.push_back({std::move(box), effect, below(modes), modes});
    if (!sized) continue;
    draw_sizes(proposals.back());
    if (modes > 2 && greatest_share_ > kShareOfSmall && proposals.size() % kProposalsPerSpan == 0)
      span_other_modes(proposals.back());
  }
}

void Proposer::add_variant(const Fitted& parent, std::vector<Proposal>& proposals) {
  const std::size_t modes = parent.box.size();
  const std::size_t mode = below(modes);
  Proposal proposal{parent.box, parent.effect, mode + 1, modes};
  const double room = model_.greatest_effect() - std::abs(parent.effect);
  if (below(3) == 0 || room <= 0) {
    proposal.effect *= 0.3 + 0.4 * uniform();
  } else {
    proposal.effect += std::copysign(std::min(room, std::abs(parent.effect)), parent.effect) *
                       (0.2 + 0.6 * uniform());
    // A few members of one mode pull the proposal towards the part of the box that is like them.
    Elements few;
    const std::size_t size = model_.constraints.undirected.has(mode) ? 3 : 1 + below(3);
    for (std::size_t k = 0; k < size; ++k)
      few.push_back(parent.box[mode][below(parent.box[mode].size())]);
    sort_and_drop_repeats(few);
    if (!model_.constraints.set_side(proposal.box, mode, std::move(few))) return;
  }
  proposals.push_back(std::move(proposal));
}

}  // namespace boxclust
