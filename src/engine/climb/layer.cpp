#include "layer.h"

#include <cstring>

#include "../core/sort.h"

namespace boxclust {
namespace {

// Transposes a square whose columns are 64 bits long, by swapping ever smaller blocks of it.
template <class Value>
void transpose_square(const Value* from, std::size_t from_step, Value* to, std::size_t to_step) {
  constexpr std::size_t kSide = sizeof(std::uint64_t) / sizeof(Value);
  std::array<std::uint64_t, kSide> words;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kSide; ++i)
    std::memcpy(&words[i], from + i * from_step, sizeof(words[i]));
#pragma GCC unroll 3
  for (std::size_t stage = 1; stage <= 4 - sizeof(Value); ++stage) {
    const std::size_t half = kSide >> stage;
    const std::size_t shift = std::size_t{64} >> stage;
    const std::uint64_t mask = ~std::uint64_t{0} / ((std::uint64_t{1} << shift) + 1);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kSide; ++i) {
      if ((i & half) != 0) continue;
      std::uint64_t& upper = words[__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? i : i + half];
      std::uint64_t& lower = words[__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? i + half : i];
      const std::uint64_t difference = (upper >> shift ^ lower) & mask;
      upper ^= difference << shift;
      lower ^= difference;
    }
  }
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kSide; ++i)
    std::memcpy(to + i * to_step, &words[i], sizeof(words[i]));
}

// The rows [top, bottom) of a matrix. Squares at the edges overlap their neighbours.
template <class Value>
void transpose_strip(const Value* from, Value* to, std::size_t rows, std::size_t columns,
                     std::size_t top, std::size_t bottom) {
  constexpr std::size_t kSide = sizeof(std::uint64_t) / sizeof(Value);
  const bool squares = bottom - top >= kSide && columns >= kSide;
  for (std::size_t next = 0; squares && next < columns; next += kSide) {
    const std::size_t column = std::min(next, columns - kSide);
    for (std::size_t first = top; first < bottom; first += kSide) {
      const std::size_t row = std::min(first, bottom - kSide);
      transpose_square(from + column * rows + row, rows, to + row * columns + column, columns);
    }
  }
  for (std::size_t row = top; !squares && row < bottom; ++row) {
    for (std::size_t column = 0; column < columns; ++column)
      to[row * columns + column] = from[column * rows + row];
  }
}

// Each matrix of `rows` by `columns`, stored by column, becomes one stored by row.
template <class Value>
void transpose_matrices(const Value* from, Value* to, std::size_t rows, std::size_t columns,
                        std::size_t cells, Team& team) {
  constexpr std::size_t kSide = 64;
  const std::size_t strips = round_up(rows, kSide) / kSide;
  const std::size_t per_job = kCellsPerJob / (std::min(rows, kSide) * columns) + 1;
  team.for_ranges(cells / (rows * columns) * strips, per_job,
                  [&](std::size_t first, std::size_t last, std::size_t) {
                    for (std::size_t strip = first; strip < last; ++strip) {
                      const std::size_t base = strip / strips * rows * columns;
                      const std::size_t top = strip % strips * kSide;
                      transpose_strip(from + base, to + base, rows, columns, top,
                                      std::min(rows, top + kSide));
                    }
                  });
}

// A stable counting sort into the slices of `mode`. each(use) calls use(cell, value) on all cells.
template <class Each>
Layer::Slices sort_into_slices(const std::vector<Index>& dim, std::size_t mode, Each each) {
  const std::size_t modes = dim.size();
  Layer::Slices slices;
  slices.begin.assign(std::size_t{dim[mode]} + 2, 0);
  each([&](const Index* cell, Index) { slices.begin[cell[mode] + 2] += modes; });
  std::partial_sum(slices.begin.begin(), slices.begin.end(), slices.begin.begin());
  slices.entries = Buffer<Index>(slices.begin.back());
  each([&](const Index* cell, Index value) {
    std::size_t& next = slices.begin[cell[mode] + 1];
    Index* entry = &slices.entries[next];
    next += modes;
    for (std::size_t other = 0; other < modes; ++other)
      entry[other] = other == mode ? value : cell[other];
  });
  return slices;
}

}  // namespace

Core::Core(const std::vector<Index>& tensor_dim, std::size_t lead_mode, Index lead_size)
    : dim(tensor_dim), lead(lead_mode), partial(lead_size < tensor_dim[lead_mode]) {
  dim[lead] = lead_size;
  for (std::size_t copy = 0; copy < dim.size(); ++copy) {
    strides.emplace_back(dim.size(), 1);
    cells = dim[copy];
    for (std::size_t mode = 0; mode < dim.size(); ++mode) {
      if (mode == copy) continue;
      strides[copy][mode] = static_cast<Index>(cells);
      cells *= dim[mode];
    }
  }
}

Layer::Layer(const std::vector<Index>& dim, const Core& core, const Tie& tie, bool bytes)
    : dim_(dim), core_(core), skipped_(tie.second), bytes_(bytes) {
  for (std::size_t copy = 0; copy < dim.size(); ++copy) {
    const std::size_t size = copy == skipped_ ? 0 : core.cells + kPadding;
    if (bytes) {
      byte_copies_.emplace_back(size);
    } else {
      word_copies_.emplace_back(size);
    }
  }
}

void Layer::transpose(Team& team) {
  for (std::size_t copy = 1; copy < dim_.size(); ++copy) {
    if (copy == skipped_) continue;
    const auto run = [&](auto& copies) {
      transpose_matrices(copies[0].data(), copies[copy].data(), core_.strides[0][copy], dim_[copy],
                         core_.cells, team);
    };
    if (bytes_) {
      run(byte_copies_);
    } else {
      run(word_copies_);
    }
  }
}

void Layer::build_slices() const {
  const std::lock_guard<std::mutex> lock(slicing_);
  if (sliced_.load()) return;
  const std::size_t modes = dim_.size();
  const std::size_t lead = core_.lead;
  slices_.resize(modes);
  slices_[lead] = sort_into_slices(dim_, lead, [&](auto use) {
    for (const std::vector<Index>& part : rest_) {
      for (std::size_t i = 0; i < part.size(); i += modes + 1) use(&part[i], part[i + modes]);
    }
  });
  rest_.clear();
  const Slices& by_lead = slices_[lead];
  for (std::size_t mode = 0; mode < modes; ++mode) {
    if (mode == lead) continue;
    slices_[mode] = sort_into_slices(dim_, mode, [&](auto use) {
      Cell cell{};
      for (Index element = 0; element < dim_[lead]; ++element) {
        for (std::size_t i = by_lead.begin[element]; i < by_lead.begin[element + 1]; i += modes) {
          for (std::size_t other = 0; other < modes; ++other) {
            cell[other] = other == lead ? element : by_lead.entries[i + other];
          }
          use(cell.data(), by_lead.entries[i + lead]);
        }
      }
    });
  }
  sliced_.store(true, std::memory_order_release);
}

// The mode whose slices hold the fewest entries to scan, or none if the core has all the cells.
std::size_t Layer::cheapest_pivot(const Box& box, std::size_t target, Index from, Index to) const {
  if (!core_.partial) return kNoMode;
  const Elements& leads = box[core_.lead];
  const Index reach = target == core_.lead ? to : *std::max_element(leads.begin(), leads.end()) + 1;
  if (reach <= core_.lead_size()) return kNoMode;
  return cheapest_mode(box.size(), [&](std::size_t mode) {
    const std::vector<std::size_t>& begin = slices(mode).begin;
    // Stepping over an empty slice is not free.
    return mode == target ? begin[to] - begin[from] + (to - from)
                          : count_listed(box[mode], begin) + 1;
  });
}

}  // namespace boxclust
