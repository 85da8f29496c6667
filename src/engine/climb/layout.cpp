#include "layout.h"

#include "../core/sort.h"

namespace boxclust {
namespace {

// Holds values of four decimals exactly, so their sums tie when they should.
constexpr double kDecimalScale = 60000;
constexpr double kSmallCore = 1 << 22;
constexpr double kMaxCore = 1 << 28;

// Turns a cell's value into the integer that a layer stores.
struct Coder {
  const Shifted& shifted;
  bool folded;
  double scale = 1;
  double zero = 0;

  Index code(double shifted_value) const {
    return static_cast<Index>(static_cast<std::int32_t>(shifted_value * scale + (0.5 - zero)));
  }
  Index operator()(const Cell& cell, double value) const {
    if (!std::isnan(value)) return code(folded ? value - shifted.baseline.at(cell) : value);
    // An unobserved cell must give back the baseline that is taken off the whole region.
    return shifted.baseline.by_cell() && !folded ? code(shifted.baseline.at(cell)) : 0;
  }
};

Coder choose_coder(const Shifted& shifted, bool folded, Layout& layout) {
  const Margins& margins = shifted.margins;
  const bool by_cell = shifted.baseline.by_cell();
  const bool refunds = by_cell && !folded && !margins.complete;
  double low = by_cell ? 0 : std::min(margins.lowest, shifted.baseline.level);
  double high = margins.highest;
  if (folded) low = std::min(0.0, margins.lowest - shifted.baseline.highest());
  if (refunds) high = std::max(high, shifted.baseline.highest());
  Coder coder{shifted, folded};
  layout.totals_bound_sums = !folded && !refunds;
  if (!shifted.tensor.boolean() || !layout.totals_bound_sums) {
    const double room = 65533 / (kDecimalScale * std::max(high - low, 1e-100));
    coder.scale = std::ldexp(kDecimalScale, std::ilogb(room));
    coder.zero = std::floor(low * coder.scale);
    layout.ceiling = coder.code(high);
    layout.rounding = 0.5;
  }
  layout.scale = coder.scale;
  layout.shift = (by_cell ? 0 : shifted.baseline.level * coder.scale) - coder.zero;
  return coder;
}

// Positions by falling key, the later first among equal keys, as Algorithm 3 has it.
Elements order_falling(const std::vector<double>& keys, const Team& team) {
  Elements order(keys.size());
  std::iota(order.rbegin(), order.rend(), Index{0});
  const double top = *std::max_element(keys.begin(), keys.end());
  if (keys.size() < 512 || top > 0x1p62) {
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
  const double cells_per_entry = small ? 256 : 48;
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

Index offset_in_first_copy(const Layout& layout, const Cell& cell) {
  Index offset = 0;
  for (std::size_t mode = 0; mode < layout.dim.size(); ++mode) {
    offset += layout.rank[mode][cell[mode]] * layout.core.strides[0][mode];
  }
  return offset;
}

// Writes the first copy fiber by fiber, in the array's order: write(cell, fiber number, out).
template <class Write>
void fill_fibers(const Layout& layout, Layer& layer, Team& team, Write write) {
  layer.with_first_copy([&](auto* copy) {
    for_each_fiber(layout.dim, team, [&](Cell& cell, std::size_t fiber) {
      cell[0] = layout.original[0][0];
      write(cell, fiber, copy + offset_in_first_copy(layout, cell));
    });
  });
}

// For a core that spans the whole tensor and whose absent cells need not be 0.
template <class Code>
void fill_every_cell(const Tensor& tensor, const Layout& layout, Layer& layer, Team& team,
                     Code code) {
  const Index* original = layout.original[0].data();
  const std::size_t length = layout.dim[0];
  const Tie tie = layout.tie;
  const bool dense = tensor.dense();
  tensor.with_values([&](const auto* values) {
    fill_fibers(layout, layer, team, [=](Cell& cell, std::size_t fiber, auto* out) {
      using Stored = std::remove_pointer_t<decltype(out)>;
      // Local copies, which a store of a byte cannot be taken to change.
      const Code encode = code;
      const Index* elements = original;
      const std::size_t count = length;
      if (dense) {
        const auto* source = values + fiber * count;
        for (std::size_t rank = 0; rank < count; ++rank) {
          const Index element = cell[0] = elements[rank];
          out[rank] = static_cast<Stored>(encode(cell, to_value(source[element])));
        }
        return;
      }
      for (std::size_t rank = 0; rank < count; ++rank) {
        cell[0] = elements[rank];
        if (!tie || cell[tie.first] != cell[tie.second])
          out[rank] = static_cast<Stored>(encode(cell, 0.0));
      }
    });
  });
  layer.with_first_copy([&](auto* copy) {
    using Stored = std::remove_pointer_t<decltype(copy)>;
    tensor.for_each_stored(
        0, tensor.dense() ? 0 : tensor.stored, [&](const Cell& cell, double value) {
          copy[offset_in_first_copy(layout, cell)] = static_cast<Stored>(code(cell, value));
        });
  });
  layer.transpose(team);
}

template <class Code>
void fill_stored_cells(const Tensor& tensor, const Layout& layout, Layer& layer, Team& team,
                       Code code) {
  constexpr std::size_t kStep = kCellsPerJob / 8;
  std::vector<std::vector<Index>> rest(round_up(tensor.stored, kStep) / kStep);
  team.for_ranges(tensor.stored, kStep, [&](std::size_t from, std::size_t to, std::size_t) {
    std::vector<Index> outside;
    with_mode_count(tensor.modes(), [&](auto modes) {
      Cell ranks{};
      tensor.for_each_stored(from, to, [&](const Cell& cell, double value) {
        const Index coded = code(cell, value);
        if (coded == 0) return;
        for (std::size_t mode = 0; mode < modes; ++mode)
          ranks[mode] = layout.rank[mode][cell[mode]];
        layer.set(ranks, modes, coded, outside);
      });
    });
    rest[from / kStep].assign(outside.begin(), outside.end());
  });
  layer.keep(std::move(rest));
}

}  // namespace

Layout::Layout(const Shifted& shifted, Team& team)
    : dim(shifted.tensor.dim),
      tie(shifted.tensor.tie),
      original(dim.size()),
      rank(dim.size()),
      totals(dim.size()),
      mask_is_observed(!shifted.margins.absent_is_observed) {
  const Tensor& tensor = shifted.tensor;
  const Margins& margins = shifted.margins;
  const bool affordable =
      tensor.cells() <= std::clamp(16.0 * static_cast<double>(tensor.stored), kSmallCore, kMaxCore);
  const bool folded = shifted.baseline.by_cell() && (!tensor.absent_is_zero || affordable);
  const bool filled = tensor.dense() || (folded && tensor.absent_is_zero);
  const Coder coder = choose_coder(shifted, folded, *this);
  team.for_each(dim.size(),
                [&](std::size_t mode, std::size_t) { rank_elements(margins, mode, team, *this); });
  for (std::size_t mode = 0; mode < dim.size(); ++mode)
    wide.push_back(needs_wide_sums(margins, mode, filled, *this));

  const auto lead =
      static_cast<std::size_t>(std::max_element(dim.begin(), dim.end()) - dim.begin());
  core = Core(dim, lead, filled ? dim[lead] : choose_core_size(margins, lead, *this));
  const auto fill = [&](Layer& layer, auto code) {
    if (filled) {
      fill_every_cell(tensor, *this, layer, team, code);
    } else {
      fill_stored_cells(tensor, *this, layer, team, code);
    }
  };
  values.emplace(dim, core, tie, rounding == 0, team);
  if (margins.complete && !folded) {
    fill(*values, [coder](const Cell&, double value) { return coder.code(value); });
  } else {
    fill(*values, coder);
  }
  if (!margins.complete) {
    mask.emplace(dim, core, tie, true, team);
    fill(*mask, [&](const Cell&, double value) {
      return static_cast<Index>(std::isnan(value) != mask_is_observed);
    });
  }
  if (shifted.baseline.by_cell() && !folded) {
    baseline = shifted.baseline;
    for (std::size_t mode = 0; mode < dim.size(); ++mode) {
      for (Index e = 0; e < dim[mode]; ++e)
        baseline->weights[mode][rank[mode][e]] = shifted.baseline.weights[mode][e];
    }
  }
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
