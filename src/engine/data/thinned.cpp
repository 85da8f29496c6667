#include "data/thinned.h"

#include "core/hash.h"
#include "core/sort.h"

namespace boxclust {
namespace {

// A cell of an array costs this much less than a listed one, and an element this much more.
constexpr double kCellsPerEntry = 6;
constexpr double kEntriesPerElement = 5;
// A typical element keeps at least this many cells, and a mode this many elements. Lower limits
// thin more, and lose fainter boxes.
constexpr double kLeastTypicalCells = 16;
constexpr double kLeastElements = 100;
// An element that would be left with fewer cells costs more than it tells.
constexpr double kLeastCells = 3;
// A mode is uneven if a typical cell's element has this many times the mean number of cells. A few
// of its elements then make the boxes, and a draw would miss them, so it is thinned last.
constexpr double kUneven = 1.5;
// A mode is thinned by this factor at a time.
constexpr double kStep = 0.85;

double cost_of(double stored, double cells, double elements) {
  return std::min(stored, cells / kCellsPerEntry) + kEntriesPerElement * elements;
}

// The stored cells of the element that a stored cell has, as a geometric mean over a sample.
double typical_cells(const Tensor& tensor, const Margins& margins, std::size_t mode) {
  constexpr std::size_t kDraws = 1024;
  if (tensor.dense()) return margins.slice_cells[mode];
  double total = 0;
  for (std::size_t k = 0; k < kDraws; ++k)
    total += std::log(margins.stored[mode][tensor.coordinate(mode, mix(k) % tensor.stored)]);
  return std::exp(total / kDraws);
}

// The positions of the stored cells within `kept`. `numbers` are not 0 for its elements.
std::vector<std::size_t> list_positions(const Tensor& tensor, const Box& kept,
                                        const std::vector<std::vector<int>>& numbers, Team& team) {
  std::vector<std::size_t> positions;
  if (tensor.dense()) {
    const std::vector<std::size_t> strides = strides_of(tensor.dim);
    const std::vector<Index> sizes = sizes_of(kept);
    Cell at{};
    do {
      team.check();
      std::size_t first = 0;
      for (std::size_t mode = 1; mode < kept.size(); ++mode)
        first += kept[mode][at[mode]] * strides[mode];
      for (const Index element : kept[0]) positions.push_back(first + element);
    } while (next_tuple(at, sizes, 0));
    return positions;
  }
  std::vector<Elements> parts(jobs_for(tensor.stored));
  team.for_ranges(tensor.stored, kCellsPerJob, [&](std::size_t from, std::size_t to, std::size_t) {
    Elements own = count_up_to(to, from);
    for (std::size_t mode = kept.size(); mode-- > 0;)
      keep_if(own, [&](Index i) { return numbers[mode][tensor.coordinate(mode, i)] != 0; });
    parts[from / kCellsPerJob].assign(own.begin(), own.end());
  });
  for (const Elements& part : parts) positions.insert(positions.end(), part.begin(), part.end());
  return positions;
}

}  // namespace

double reading_cost(const Tensor& tensor) {
  return cost_of(static_cast<double>(tensor.stored) * tensor.undirected.copies(), tensor.cells(),
                 std::accumulate(tensor.dim.begin(), tensor.dim.end(), 0.0));
}

// Thinning a mode leaves its own elements all their cells, and takes from those of the others. So
// each step goes to the mode whose elements have the fewest.
std::optional<Box> choose_elements(const Tensor& tensor, const Margins& margins,
                                   const std::vector<bool>& whole, double cost, std::uint64_t key) {
  if (tensor.stored == 0) return std::nullopt;
  const Undirected& pair = tensor.undirected;
  const std::size_t modes = tensor.modes();
  std::vector<double> shares(modes, 1);
  std::vector<double> typical;
  typical.reserve(modes);
  for (std::size_t mode = 0; mode < modes; ++mode)
    typical.push_back(typical_cells(tensor, margins, mode));
  double left = 1;
  const auto cost_now = [&] {
    const double stored = left * static_cast<double>(tensor.stored) * pair.copies();
    // The light elements will be dropped, and the others mostly have several times their cells.
    double elements = 0;
    for (std::size_t mode = 0; mode < modes; ++mode)
      elements += std::min(shares[mode] * tensor.dim[mode], stored / kLeastTypicalCells);
    return cost_of(stored, left * tensor.cells(), elements);
  };
  const auto cells_now = [&](std::size_t mode) { return typical[mode] * left / shares[mode]; };
  const auto may_thin = [&](std::size_t mode) {
    bool may = !whole[mode] && kStep * shares[mode] * tensor.dim[mode] >= kLeastElements;
    for (std::size_t other = 0; other < modes; ++other)
      may &= other == mode || kStep * cells_now(other) >= kLeastTypicalCells;
    return may;
  };
  const auto turn = [&](std::size_t mode) {
    const double mean = static_cast<double>(tensor.stored) * pair.copies() / tensor.dim[mode];
    return std::pair(typical[mode] > kUneven * mean, cells_now(mode));
  };
  while (cost_now() > cost) {
    std::size_t next = kNoMode;
    for (std::size_t mode = 0; mode < modes; ++mode) {
      if (may_thin(mode) && (next == kNoMode || turn(mode) < turn(next))) next = mode;
    }
    if (next == kNoMode) break;
    shares[next] *= kStep;
    if (pair.has(next)) shares[pair.partner(next)] *= kStep;
    left *= pair.has(next) ? kStep * kStep : kStep;
  }
  if (2 * cost_now() > reading_cost(tensor)) return std::nullopt;

  Box kept = whole_box(tensor.dim);
  for (std::size_t mode = 0; mode < modes; ++mode) {
    if (whole[mode] || tensor.dim[mode] < kLeastElements) continue;
    const std::uint64_t own_key = mix(key + (pair.has(mode) ? pair.first : mode));
    keep_if(kept[mode], [&](Index element) {
      return static_cast<double>(mix(own_key + element) >> 11U) * 0x1p-53 < shares[mode] &&
             (tensor.dense() || margins.stored[mode][element] * left >= kLeastCells * shares[mode]);
    });
    if (kept[mode].size() < 2) return std::nullopt;
  }
  return kept;
}

Thinned::Thinned(const Tensor& tensor, const double* exposure, const Box& kept, Team& team)
    : tensor_(tensor), index_(tensor.index.size()) {
  std::vector<std::vector<int>> numbers;
  for (std::size_t mode = 0; mode < index_.size(); ++mode) {
    std::vector<int>& own = numbers.emplace_back(tensor.dim[mode]);
    int count = 0;
    for (const Index element : kept[mode]) own[element] = ++count;
  }
  const std::vector<std::size_t> positions = list_positions(tensor, kept, numbers, team);
  const auto pick = [&](auto& into, auto item_at) {
    team.check();
    into.resize(positions.size() + 1);
    std::transform(positions.begin(), positions.end(), into.begin(), item_at);
    return into.data();
  };
  tensor_.dim = sizes_of(kept);
  tensor_.stored = positions.size();
  if (tensor.boolean()) {
    tensor_.flags = pick(flags_, [&](std::size_t i) { return tensor.flags[i]; });
  } else {
    tensor_.values = pick(values_, [&](std::size_t i) { return tensor.values[i]; });
  }
  if (exposure != nullptr) pick(exposure_, [&](std::size_t i) { return exposure[i]; });
  team.for_each(index_.size(), [&](std::size_t mode, std::size_t) {
    tensor_.index[mode] = pick(
        index_[mode], [&](std::size_t i) { return numbers[mode][tensor.coordinate(mode, i)]; });
  });
}

}  // namespace boxclust
