#include "boolean/majority.h"

#include "core/sort.h"
#include "geometry/partition.h"

namespace boxclust {

// The cells of each element's slice that are not hidden, observed or not.
std::vector<double> Majority::open_cells(const Box& box, std::size_t mode, const Elements& elements,
                                         const Hidden& hidden) const {
  Box region = box;
  region[mode] = elements;
  // The box itself parts its own vertices, whose slices lack a cell, from the others.
  std::vector<Box> cutters = hidden.boxes();
  if (undirected_.has(mode)) cutters.push_back(box);
  std::vector<double> cells(elements.size(), 0);
  Partitioner(bits_.dim, cutters, team_)
      .cut(region, count_up_to(cutters.size()), [&](Partition&& partition) {
        std::vector<double> counts = count_tile_cells(partition, undirected_);
        for (const Partition::Overlap& overlap : partition.overlaps) {
          if (overlap.box < hidden.boxes().size())
            partition.for_each_slot(overlap, [&](std::size_t slot) { counts[slot] = 0; });
        }
        std::vector<double> by_class(partition.class_count[mode], 0);
        partition.for_each_tile(
            [&](const Cell& classes, Index slot) { by_class[classes[mode]] += counts[slot]; });
        std::vector<double> sizes(by_class.size(), 0);
        for (const Index of_class : partition.class_of[mode]) ++sizes[of_class];
        for (std::size_t i = 0, place = 0; i < partition.box[mode].size(); ++i) {
          while (elements[place] != partition.box[mode][i]) ++place;
          cells[place] +=
              by_class[partition.class_of[mode][i]] / sizes[partition.class_of[mode][i]];
        }
      });
  return cells;
}

std::vector<Votes> Majority::votes(const Box& box, std::size_t mode, const Elements& elements,
                                   const std::vector<double>& ones, const Hidden& hidden) const {
  const std::vector<double> cells = open_cells(box, mode, elements, hidden);
  const std::vector<double> masked =
      bits_.masked ? bits_.count(kMask, box, mode, hidden) : std::vector<double>();
  std::vector<Votes> result(elements.size());
  for (std::size_t i = 0; i < elements.size(); ++i) {
    result[i] = {ones[elements[i]],
                 bits_.observed(cells[i], masked.empty() ? 0 : masked[elements[i]])};
  }
  return result;
}

Votes Majority::count(const Box& box, const Hidden& hidden) const {
  const auto mode = static_cast<std::size_t>(std::max_element(bits_.dim.begin(), bits_.dim.end()) -
                                             bits_.dim.begin());
  Votes total;
  for (const Votes& slice :
       votes(box, mode, box[mode], bits_.count(kOnes, box, mode, hidden), hidden)) {
    total.ones += slice.ones;
    total.cells += slice.cells;
  }
  return total;
}

Elements Majority::vote(const Box& box, std::size_t mode, const Hidden& hidden,
                        bool settle_ties) const {
  const Hidden nothing;
  const std::vector<double> ones = bits_.count(kOnes, box, mode, hidden);
  settle_ties = settle_ties && !hidden.boxes().empty();
  const std::vector<double> all_ones = settle_ties ? bits_.count(kOnes, box, mode, nothing) : ones;
  std::vector<std::uint8_t> member(ones.size(), 0);
  for (const Index element : box[mode]) member[element] = 1;
  Elements elements = count_up_to(ones.size());
  keep_if(elements, [&](Index e) { return all_ones[e] > 0 || member[e] != 0; });
  const std::vector<Votes> open = votes(box, mode, elements, ones, hidden);
  const std::vector<Votes> all = settle_ties ? votes(box, mode, elements, all_ones, nothing) : open;
  std::size_t i = 0;
  keep_if(elements, [&](Index e) {
    const double gain = open[i].gain() != 0 ? open[i].gain() : all[i].gain();
    ++i;
    return gain > 0 || (gain == 0 && member[e] != 0);
  });
  return elements;
}

Box Majority::reestimate(Box box, const Hidden& hidden, bool settle_ties,
                         std::size_t first_mode) const {
  // This ends a vote that does not settle. More sweeps would give slow ones longer, at a cost in
  // time.
  constexpr std::size_t kMaxSweeps = 20;
  const std::size_t modes = box.size();
  std::size_t mode = first_mode % modes;
  for (std::size_t step = 0, still = 0;
       still < modes + (undirected_ ? 1 : 0) && step < kMaxSweeps * modes;
       ++step, ++still, mode = (mode + 1) % modes) {
    if (mode == undirected_.second) continue;
    Box next = box;
    next[mode] = vote(box, mode, hidden, settle_ties);
    if (next[mode] == box[mode] || next[mode].size() < (undirected_.has(mode) ? 2U : 1U)) continue;
    if (undirected_.has(mode)) {
      // Vertices that each gain may lose together.
      next[undirected_.second] = next[mode];
      if (count(next, hidden).gain() <= count(box, hidden).gain()) continue;
    }
    box = std::move(next);
    still = 0;
  }
  return box;
}

}  // namespace boxclust
