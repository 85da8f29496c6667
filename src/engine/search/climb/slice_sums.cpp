#include "search/climb/slice_sums.h"

namespace boxclust {

namespace {

// Entries listed before they are added. More cost fewer calls, and fewer stay in the cache.
constexpr std::size_t kBatch = 1024;

}  // namespace

SliceSums::SliceSums(const Layout& layout, const Layer& layer, const Kernels& kernels)
    : layout_(layout),
      layer_(layer),
      addends_(layout.core.partial ? kBatch * layout.dim.size() : 0) {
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
    if (mode == layout_.undirected.second) continue;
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
  const DenseCore& core = layout_.core;
  const Index core_to = std::min(to, core.dim[mode]);
  if (core.cells > 0 && from < core_to) {
    offsets_.clear();
    core.list_fibers(box.members, mode, kNoMode, 0, offsets_, scratch_);
    with(mode, [&](auto& tally) { tally.add_fibers(layer_, mode, offsets_, from, core_to, 1); });
  }
  with(mode, [&](auto& tally) {
    layer_.for_each_crossing(box.members, box.marks, mode, from, to,
                             [&](const Cell& cell, Index value) { tally.add(cell[mode], value); });
  });
}

void SliceSums::spread(const LiveBox& box, std::size_t mode, Index element, int sign) {
  const DenseCore& core = layout_.core;
  const bool in_core = core.cells > 0 && element < core.dim[mode];
  for (std::size_t target = 0; in_core && target < tallies_.size(); ++target) {
    if (target == mode || target == layout_.undirected.second) continue;
    offsets_.clear();
    core.list_fibers(box.members, target, mode, element, offsets_, scratch_);
    const Index to = target == core.lead ? std::min(box.reach, core.dim[target]) : core.dim[target];
    with(target, [&](auto& tally) { tally.add_fibers(layer_, target, offsets_, 0, to, sign); });
  }
  const std::size_t modes = tallies_.size();
  const std::size_t lead = core.lead;
  if (mode == lead ? !in_core : box.reach > core.lead_size()) {
    const Layer::Slices& slices = layer_.slices(mode);
    const Index* first = slices.first(element);
    spread_entries(
        box, mode, first,
        mode == lead ? slices.first(element + 1) : layer_.end_below(mode, element, box.reach),
        sign);
  }
  for (std::size_t k = 0; mode != lead && k < box.stragglers.size(); ++k) {
    const Layer::Slices& slices = layer_.slices(lead);
    for (std::size_t i = slices.begin[box.stragglers[k]]; i < slices.begin[box.stragglers[k] + 1];
         i += modes) {
      if (slices.entries[i + mode] != element) continue;
      Cell entry{};
      std::copy_n(&slices.entries[i], modes, entry.begin());
      entry[mode] = std::exchange(entry[lead], box.stragglers[k]);
      spread_entries(box, mode, entry.data(), entry.data() + modes, sign);
    }
  }
}

// An entry counts in a mode if it is inside the box in all the others. That is a coin toss, so the
// entries that count are listed without a branch, and then added.
void SliceSums::spread_entries(const LiveBox& box, std::size_t mode, const Index* first,
                               const Index* last, int sign) {
  with_mode_count(box.members.size(), [&](auto modes) {
    const std::size_t others = modes - 1;
    std::array<const Index*, kMaxModes> marks;
    std::array<Addend*, kMaxModes> next;
    const auto other = [mode](std::size_t k) { return k + (k >= mode ? 1 : 0); };
    for (std::size_t k = 0; k < others; ++k) marks[k] = box.marks.of(other(k));
    while (first != last) {
      const Index* end = first + std::min(static_cast<std::size_t>(last - first), kBatch * modes);
      for (std::size_t k = 0; k < others; ++k) next[k] = &addends_[k * kBatch];
      for (; first != end; first += modes) {
        std::array<Index, kMaxModes> outside;
        Index misses = 0;
#pragma GCC unroll 2
        for (std::size_t k = 0; k < others; ++k)
          misses += outside[k] = marks[k][first[other(k)]] == 0 ? 1 : 0;
#pragma GCC unroll 2
        for (std::size_t k = 0; k < others; ++k) {
          *next[k] = {first[other(k)], first[mode]};
          next[k] += misses == outside[k] ? 1 : 0;
        }
      }
#pragma GCC unroll 2
      for (std::size_t k = 0; k < others; ++k) {
        const Addend* listed = next[k];
        if (other(k) != layout_.undirected.second)
          with(other(k), [&](auto& tally) { tally.add(&addends_[k * kBatch], listed, sign); });
      }
    }
  });
}

}  // namespace boxclust
