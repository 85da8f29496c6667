#include "slice_sums.h"

namespace boxclust {

SliceSums::SliceSums(const Layout& layout, const Layer& layer, const Kernels& kernels)
    : layout_(layout), layer_(layer) {
  tallies_.reserve(layout.dim.size());
  for (std::size_t mode = 0; mode < layout.dim.size(); ++mode) {
    if (layout.wide[mode]) {
      tallies_.emplace_back(std::in_place_index<1>, layout.dim[mode], kernels);
    } else {
      tallies_.emplace_back(std::in_place_index<0>, layout.dim[mode], kernels);
    }
  }
}

void SliceSums::restart(const LiveBox& box) {
  for (std::size_t mode = 0; mode < tallies_.size(); ++mode) {
    if (mode == layout_.tie.second) continue;
    with(mode, [](auto& tally) { tally.clear(); });
    gather(box, mode, 0, mode == layout_.core.lead ? box.reach : layout_.dim[mode]);
  }
  for (const Index element : box.stragglers) gather(box, layout_.core.lead, element, element + 1);
}

void SliceSums::forget_outsiders(const LiveBox& box, Index first) {
  const std::size_t lead = layout_.core.lead;
  with(lead, [&](auto& tally) {
    tally.used().for_each([&](Index block) {
      const Index end = std::min(box.reach, (block + 1) * kBlockSize);
      for (Index e = std::max(first, block * kBlockSize); e < end; ++e) {
        if (tally.key(e) > 0 && !box.marks.has(lead, e)) tally.add(e, -tally.key(e));
      }
    });
  });
}

void SliceSums::gather(const LiveBox& box, std::size_t mode, Index from, Index to) {
  const Core& core = layout_.core;
  const Index core_to = std::min(to, core.dim[mode]);
  if (core.cells > 0 && from < core_to) {
    core.list_fibers(box.members, mode, kNoMode, 0, offsets_, scratch_);
    with(mode, [&](auto& tally) { tally.add_fibers(layer_, mode, offsets_, from, core_to, 1); });
  }
  layer_.for_each_crossing(box.members, box.marks, mode, from, to,
                           [&](const Cell& cell, Index value) { add(mode, cell[mode], value); });
}

void SliceSums::spread(const LiveBox& box, std::size_t mode, Index element, int sign) {
  const Core& core = layout_.core;
  const bool in_core = core.cells > 0 && element < core.dim[mode];
  for (std::size_t target = 0; in_core && target < tallies_.size(); ++target) {
    if (target == mode || target == layout_.tie.second) continue;
    core.list_fibers(box.members, target, mode, element, offsets_, scratch_);
    const Index to = target == core.lead ? std::min(box.reach, core.dim[target]) : core.dim[target];
    with(target, [&](auto& tally) { tally.add_fibers(layer_, target, offsets_, 0, to, sign); });
  }
  const std::size_t modes = tallies_.size();
  const std::size_t lead = core.lead;
  if (mode == lead ? !in_core : box.reach > core.lead_size()) {
    const Layer::Slices& slices = layer_.slices(mode);
    const Index* end = &slices.entries[slices.begin[element + 1]];
    for (const Index* entry = &slices.entries[slices.begin[element]];
         entry != end && (mode == lead || entry[lead] < box.reach); entry += modes) {
      spread_entry(box, mode, entry, sign);
    }
  }
  for (std::size_t k = 0; mode != lead && k < box.stragglers.size(); ++k) {
    const Layer::Slices& slices = layer_.slices(lead);
    for (std::size_t i = slices.begin[box.stragglers[k]]; i < slices.begin[box.stragglers[k] + 1];
         i += modes) {
      if (slices.entries[i + mode] != element) continue;
      Cell entry{};
      std::copy_n(&slices.entries[i], modes, entry.begin());
      entry[mode] = std::exchange(entry[lead], box.stragglers[k]);
      spread_entry(box, mode, entry.data(), sign);
    }
  }
}

// An entry inside the box counts in every other mode; one that is outside in a single mode counts
// there; any other counts nowhere.
inline void SliceSums::spread_entry(const LiveBox& box, std::size_t mode, const Index* entry,
                                    int sign) {
  const std::size_t modes = box.members.size();
  std::size_t misses = 0;
  std::size_t missed = 0;
  for (std::size_t other = 0; other < modes; ++other) {
    if (other == mode) continue;
    const std::size_t outside = box.marks.has(other, entry[other]) ? 0 : 1;
    misses += outside;
    missed += outside * other;
  }
  if (misses > 1) return;
  const std::int64_t amount = std::int64_t{sign} * entry[mode];
  for (std::size_t other = missed; other < (misses == 1 ? missed + 1 : modes); ++other) {
    if (other != mode && other != layout_.tie.second) add(other, entry[other], amount);
  }
}

}  // namespace boxclust
