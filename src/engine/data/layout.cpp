#include "data/layout.h"

#include "core/sort.h"

namespace boxclust {
namespace {

// With fewer keys, comparing them is quicker than setting up the counts of a radix sort.
constexpr std::size_t kLeastRadixKeys = 512;

// Reading one sparse entry costs about as much as adding this many cells of the dense core. Higher
// figures make the core larger, which takes memory and adds more zeros.
constexpr double kCellsPerEntryInCache = 256;
constexpr double kCellsPerEntry = 48;

// Positions by falling key, the later first among equal keys, as Algorithm 3 has it.
Elements order_falling(const std::vector<double>& keys, const Team& team) {
  Elements order(keys.size());
  std::iota(order.rbegin(), order.rend(), Index{0});
  const double top = *std::max_element(keys.begin(), keys.end());
  if (keys.size() < kLeastRadixKeys || top > 0x1p62) {
    std::stable_sort(order.begin(), order.end(),
                     [&](Index a, Index b) { return keys[a] > keys[b]; });
  } else {
    radix_sort(order, team, [&](Index e) {
      return ~static_cast<std::uint64_t>(static_cast<std::int64_t>(keys[e]));
    });
  }
  return order;
}

void rank_elements(const Margins& margins, std::size_t mode, const Team& team, Layout& layout) {
  std::vector<double> keys = margins.totals[mode];
  // Adding and taking off 2^52 rounds to a whole number without a library call.
  for (double& key : keys) key = (key * layout.scale + 0x1p52) - 0x1p52;
  layout.original[mode] = order_falling(keys, team);
  layout.rank[mode].resize(keys.size());
  layout.totals[mode].resize(keys.size());
  for (Index rank = 0; rank < keys.size(); ++rank) {
    layout.rank[mode][layout.original[mode][rank]] = rank;
    layout.totals[mode][rank] = keys[layout.original[mode][rank]];
  }
}

bool needs_wide_sums(const Margins& margins, std::size_t mode, bool filled, const Layout& layout) {
  const double cells =
      filled ? margins.slice_cells[mode]
             : *std::max_element(margins.stored[mode].begin(), margins.stored[mode].end());
  double bound = cells * layout.ceiling;
  if (layout.totals_bound_sums) bound = std::min(bound, layout.totals[mode][0] + cells + 1);
  return std::max(bound, cells) >= 0x1p30;
}

// The prefix of the lead mode where vector additions beat scanning entries by the most.
Index choose_core_size(const Margins& margins, std::size_t lead, const Layout& layout) {
  double slice = 1;
  for (std::size_t mode = 0; mode < layout.dim.size(); ++mode)
    slice *= mode == lead ? 1 : layout.dim[mode];
  const bool small = slice * layout.dim[lead] <= kSmallCore;
  const double cells_per_entry = small ? kCellsPerEntryInCache : kCellsPerEntry;
  double saving = 0;
  double best = 0;
  Index size = 0;
  for (Index rank = 0; rank < layout.dim[lead] && slice * (rank + 1) <= kMaxCore; ++rank) {
    saving += cells_per_entry * margins.stored[lead][layout.original[lead][rank]] - slice;
    if (saving >= best || (small && saving > 0)) {
      best = saving;
      size = rank + 1;
    }
  }
  return size;
}

}  // namespace

Layout::Layout(const Tensor& tensor, const Margins& margins)
    : dim(tensor.dim),
      undirected(tensor.undirected),
      original(dim.size()),
      rank(dim.size()),
      totals(dim.size()),
      mask_is_observed(!margins.absent_is_observed) {}

void Layout::arrange(const Margins& margins, bool filled, Team& team) {
  team.for_each(dim.size(),
                [&](std::size_t mode, std::size_t) { rank_elements(margins, mode, team, *this); });
  for (std::size_t mode = 0; mode < dim.size(); ++mode)
    wide.push_back(needs_wide_sums(margins, mode, filled, *this));
  const auto lead =
      static_cast<std::size_t>(std::max_element(dim.begin(), dim.end()) - dim.begin());
  core = DenseCore(dim, lead, filled ? dim[lead] : choose_core_size(margins, lead, *this));
}

Box Layout::renumber(const Box& box, const std::vector<Elements>& numbers) {
  Box result = box;
  for (std::size_t mode = 0; mode < box.size(); ++mode) {
    for (Index& element : result[mode]) element = numbers[mode][element];
    std::sort(result[mode].begin(), result[mode].end());
  }
  return result;
}

}  // namespace boxclust
