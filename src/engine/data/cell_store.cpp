#include "data/cell_store.h"

#include <numeric>

#include "data/transpose.h"

namespace boxclust {

namespace {

// A listed cell costs about as much to read as this many in a fiber.
constexpr double kCellsPerEntry = 6;
// Up to here a dense store is quick however empty it is, and it is exact.
constexpr double kSmallStore = 1 << 16;
// Past this, memory matters more than time, so a tensor that came sparse stays so.
constexpr double kLargeStore = 1 << 26;

double count_all(const std::vector<Index>& dim) {
  return std::accumulate(dim.begin(), dim.end(), 1.0, std::multiplies<>());
}

bool is_better_dense(const Tensor& tensor, bool every_cell) {
  if (tensor.dense() || (every_cell && tensor.absent_is_zero)) return true;
  const double entries = static_cast<double>(tensor.stored) * tensor.undirected.copies();
  return count_all(tensor.dim) <= std::clamp(kCellsPerEntry * entries, kSmallStore, kLargeStore);
}

// visit(cell, its position among the stored cells, value), for both directions of an edge.
template <class Visit>
void for_each_entry(const Tensor& tensor, const Team& team, Visit visit) {
  const std::size_t shift = tensor.undirected ? 1 : 0;
  for (std::size_t from = 0, seen = 0; from < tensor.stored; from += kCellsPerJob) {
    team.check();
    tensor.for_each_stored(
        from, std::min(tensor.stored, from + kCellsPerJob),
        [&](const Cell& cell, double value) { visit(cell, seen++ >> shift, value); });
  }
}

}  // namespace

CellStore::CellStore(const Tensor& tensor, const double* offsets, bool every_cell,
                     const Convert& convert, Team& team)
    : dim(tensor.dim),
      undirected(tensor.undirected),
      dense(is_better_dense(tensor, every_cell)),
      implies_zeros(!dense && tensor.absent_is_zero),
      size(dense ? strides_of(dim).back() * dim.back() : tensor.stored * (undirected ? 2 : 1)),
      has_offsets(offsets != nullptr),
      copies(dim.size()) {
  for (Copy& copy : copies) {
    copy.values = Buffer<float>::to_fill(size + kFloatPadding);
    if (has_offsets) copy.offsets = Buffer<float>::to_fill(size + kFloatPadding);
  }
  if (dense) {
    fill_dense(tensor, offsets, convert, team);
    return;
  }
  team.for_each(dim.size(), [&](std::size_t mode, std::size_t) {
    fill_slices(mode, tensor, offsets, convert, team);
  });
}

void CellStore::fill_dense(const Tensor& tensor, const double* offsets, const Convert& convert,
                           Team& team) {
  const std::vector<std::size_t> strides = strides_of(dim);
  Copy& first = copies[0];
  const float absent = convert(tensor.absent_is_zero ? 0 : kUnobserved);
  for_each_fiber(dim, team, [&](Cell& cell, std::size_t fiber) {
    for (cell[0] = 0; cell[0] < dim[0]; ++cell[0]) {
      const std::size_t position = fiber * dim[0] + cell[0];
      const bool loop = undirected && cell[undirected.first] == cell[undirected.second];
      first.values[position] = tensor.dense() ? convert(tensor.value(position))
                               : loop         ? NAN
                                              : absent;
      if (has_offsets)
        first.offsets[position] = tensor.dense() ? static_cast<float>(offsets[position]) : 1;
    }
  });
  if (!tensor.dense()) {
    for_each_entry(tensor, team, [&](const Cell& cell, std::size_t i, double value) {
      const std::size_t position =
          std::inner_product(strides.begin(), strides.end(), cell.begin(), std::size_t{0});
      first.values[position] = convert(value);
      if (has_offsets) first.offsets[position] = static_cast<float>(offsets[i]);
    });
  }
  for (std::size_t mode = 0; mode < dim.size(); ++mode) {
    // Only the modes before this one change places with it.
    Copy& copy = copies[mode];
    copy.strides = strides;
    for (std::size_t before = 0; before < mode; ++before) copy.strides[before] *= dim[mode];
    copy.strides[mode] = 1;
    if (mode == 0) continue;
    transpose_matrices(first.values.data(), copy.values.data(), strides[mode], dim[mode], size,
                       team);
    if (has_offsets)
      transpose_matrices(first.offsets.data(), copy.offsets.data(), strides[mode], dim[mode], size,
                         team);
  }
}

void CellStore::fill_slices(std::size_t mode, const Tensor& tensor, const double* offsets,
                            const Convert& convert, const Team& team) {
  Copy& copy = copies[mode];
  const std::size_t width = dim.size() - 1;
  copy.begin.assign(std::size_t{dim[mode]} + 2, 0);
  copy.others = Buffer<Index>::to_fill(size * width);
  // An edge is in the slices of both its ends, and a mirror image swaps them.
  std::vector<std::vector<const int*>> images{tensor.index};
  if (undirected) {
    images.push_back(tensor.index);
    std::swap(images[1][undirected.first], images[1][undirected.second]);
  }
  for (const std::vector<const int*>& index : images) {
    for (std::size_t i = 0; i < tensor.stored; ++i)
      ++copy.begin[static_cast<Index>(index[mode][i]) + 1];
  }
  std::partial_sum(copy.begin.begin(), copy.begin.end(), copy.begin.begin());
  // Most values are the same as the last, as ones are.
  double last = kUnobserved;
  float converted = NAN;
  with_mode_count(dim.size(), [&](auto modes) {
    for (std::size_t i = 0; i < tensor.stored; ++i) {
      if (i % kCellsPerJob == 0) team.check();
      if (tensor.value(i) != last) converted = convert(last = tensor.value(i));
      for (const std::vector<const int*>& index : images) {
        const std::size_t position = copy.begin[static_cast<Index>(index[mode][i])]++;
        copy.values[position] = converted;
        if (has_offsets) copy.offsets[position] = static_cast<float>(offsets[i]);
        for (std::size_t k = 0; k + 1 < modes; ++k)
          copy.others[position * width + k] =
              static_cast<Index>(index[k < mode ? k : k + 1][i] - 1);
      }
    }
  });
  copy.begin.pop_back();
}

void CellStore::add_offsets(float offset) {
  if (std::exchange(has_offsets, true)) return;
  for (Copy& copy : copies) {
    copy.offsets = Buffer<float>::to_fill(size + kFloatPadding);
    std::fill_n(copy.offsets.data(), size, offset);
  }
}

void CellStore::read_entry(std::size_t mode, std::size_t position, Cell& cell) const {
  const std::size_t width = dim.size() - 1;
  for (std::size_t k = 0; k < width; ++k)
    cell[k < mode ? k : k + 1] = copies[mode].others[position * width + k];
}

Cell CellStore::locate(std::size_t position) const {
  if (dense) return tuple_at(position, dim);
  const std::vector<std::size_t>& begin = copies[0].begin;
  Cell cell{static_cast<Index>(std::upper_bound(begin.begin(), begin.end(), position) -
                               begin.begin() - 1)};
  read_entry(0, position, cell);
  return cell;
}

void CellStore::change_offsets(const ChangeOffset& change, Team& team) {
  team.for_each(dim.size(), [&](std::size_t mode, std::size_t) {
    Copy& copy = copies[mode];
    std::size_t position = 0;
    Cell cell{};
    do {
      for (cell[mode] = 0; cell[mode] < dim[mode]; ++cell[mode]) {
        team.check();
        for (const std::size_t end = dense ? position + 1 : copy.begin[cell[mode] + 1];
             position < end; ++position) {
          if (!dense) read_entry(mode, position, cell);
          copy.offsets[position] = change(cell, copy.offsets[position]);
        }
      }
    } while (dense && next_tuple(cell, dim, mode));
  });
}

}  // namespace boxclust
