#include "data/margins.h"

#include <algorithm>
#include <type_traits>

namespace boxclust {
namespace {

// Two threads share a mode only if each then reads long stretches. Short ones waste the cache.
constexpr std::size_t kLeastCellsToHalve = 4096;

// From this many cells for each element, finding the ends of runs beats adding cell by cell.
constexpr std::size_t kLeastRunLength = 8;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Taken about a pivot near the values, so that constant data has no variance at all.
struct Moments {
  double sum = 0;
  double squares = 0;
  double lowest = kInfinity;
  double highest = -kInfinity;
  std::size_t missing = 0;
  std::size_t nonzero = 0;

  void add(const Moments& part) {
    sum += part.sum;
    squares += part.squares;
    lowest = std::min(lowest, part.lowest);
    highest = std::max(highest, part.highest);
    missing += part.missing;
    nonzero += part.nonzero;
  }
};

// Work goes in runs of a fixed length, which compilers vectorize at -O2. Longer runs have less
// overhead, but leave more cells to the slow loop at the end.
constexpr std::size_t kRun = 32;

template <class Total, class Value, class Weigh>
Total sum_of(const Value* values, std::size_t count, Weigh weigh) {
  std::size_t i = 0;
  Total total = 0;
  if constexpr (std::is_integral_v<Total>) {
    for (; i + kRun <= count; i += kRun) {
      std::uint8_t run = 0;
      for (std::size_t k = 0; k < kRun; ++k)
        run = static_cast<std::uint8_t>(run + weigh(values[i + k]));
      total += run;
    }
  } else {
    std::array<Total, 8> lanes{};
    for (; i + lanes.size() <= count; i += lanes.size()) {
#pragma GCC unroll 8
      for (std::size_t k = 0; k < 8; ++k) lanes[k] += weigh(values[i + k]);
    }
    total = ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3])) +
            ((lanes[4] + lanes[5]) + (lanes[6] + lanes[7]));
  }
  for (; i < count; ++i) total += weigh(values[i]);
  return total;
}

const auto is_one = [](std::uint8_t flag) { return static_cast<std::uint8_t>(flag == 1); };
const auto is_missing = [](auto value) {
  if constexpr (std::is_integral_v<decltype(value)>)
    return static_cast<std::uint8_t>(value >= kUnobservedFlag);
  return static_cast<std::uint8_t>(std::isnan(value));
};

Moments moments_of(const std::uint8_t* flags, std::size_t count, double pivot) {
  const auto ones = sum_of<Index>(flags, count, is_one);
  const auto missing = sum_of<Index>(flags, count, is_missing);
  const auto zeros = static_cast<double>(count - ones - missing);
  return {ones * (1 - pivot) - zeros * pivot,
          pivot == 0 ? ones : zeros,
          zeros > 0 ? 0.0 : 1.0,
          ones > 0 ? 1.0 : 0.0,
          missing,
          ones};
}

Moments moments_of(const double* values, std::size_t count, double pivot) {
  // Two values at a time, until an unobserved one spoils the sum.
  using Pair = double __attribute__((vector_size(16)));
  using Counts = std::int64_t __attribute__((vector_size(16)));

  Pair sum{};
  Pair squares{};
  Pair lowest{kInfinity, kInfinity};
  Pair highest = -lowest;
  Counts nonzero{};
  std::size_t paired = count - count % 2;
  for (std::size_t i = 0; i < paired; i += 2) {
    const Pair pair{values[i], values[i + 1]};
    sum += pair - pivot;
    squares += (pair - pivot) * (pair - pivot);
    lowest = pair < lowest ? pair : lowest;
    highest = pair > highest ? pair : highest;
    nonzero -= static_cast<Counts>(pair != 0);
  }
  Moments found;
  if (std::isnan(sum[0] + sum[1])) paired = 0;
  for (int lane = 0; lane < 2 && paired > 0; ++lane) {
    found.add({sum[lane], squares[lane], lowest[lane], highest[lane], 0,
               static_cast<std::size_t>(nonzero[lane])});
  }
  for (std::size_t i = paired; i < count; ++i) {
    const double value = values[i];
    const bool missing = std::isnan(value);
    const double gap = missing ? 0 : value - pivot;
    // NOLINTNEXTLINE(bugprone-narrowing-conversions): it takes an infinite double for a narrowing.
    found.add({gap, gap * gap, missing ? kInfinity : value, missing ? -kInfinity : value,
               missing ? 1U : 0U, !missing && value != 0 ? 1U : 0U});
  }
  return found;
}

void check_index(const Tensor& tensor, std::size_t from, std::size_t to) {
  // order[i] becomes the comparison of cell i with the one before it; later modes overrule.
  const std::size_t first = std::max<std::size_t>(from, 1);
  std::vector<signed char> order(to - from, 0);
  bool sound = true;
  for (std::size_t mode = 0; mode < tensor.modes(); ++mode) {
    const int* index = tensor.index[mode];
    const Index size = tensor.dim[mode];
    sound &= static_cast<Index>(index[from]) - 1 < size;
    for (std::size_t i = first; i < to; ++i) {
      sound &= static_cast<Index>(index[i]) - 1 < size;
      const int step =
          static_cast<int>(index[i] > index[i - 1]) - static_cast<int>(index[i] < index[i - 1]);
      order[i - from] = static_cast<signed char>(step | (order[i - from] & ((step & 1) - 1)));
    }
  }
  for (std::size_t i = first; i < to; ++i) sound &= order[i - from] == 1;
  for (std::size_t i = from; tensor.undirected && i < to; ++i) {
    sound &= tensor.index[tensor.undirected.first][i] < tensor.index[tensor.undirected.second][i];
  }
  if (!sound) refuse_damaged_tensor();
}

Moments scan(const Tensor& tensor, double pivot, Team& team) {
  std::vector<Moments> parts(jobs_for(tensor.stored));
  team.for_ranges(tensor.stored, kCellsPerJob, [&](std::size_t from, std::size_t to, std::size_t) {
    if (!tensor.dense()) check_index(tensor, from, to);
    tensor.with_values([&](const auto* values) {
      parts[from / kCellsPerJob] = moments_of(values + from, to - from, pivot);
    });
  });
  Moments all;
  for (const Moments& part : parts) all.add(part);
  const double most = tensor.fuzzy ? 1 : std::numeric_limits<double>::max();
  if (all.lowest < (tensor.fuzzy ? 0 : -most) || all.highest > most) refuse_damaged_tensor();
  return all;
}

template <class Total, class Value, class Weigh>
void add_fiber(const Value* values, std::size_t count, Total* totals, Weigh weigh) {
  std::size_t i = 0;
  for (; i + kRun / 2 <= count; i += kRun / 2) {
    std::array<Value, kRun / 2> run;
    std::copy_n(values + i, run.size(), run.begin());
    for (std::size_t k = 0; k < run.size(); ++k) totals[i + k] += weigh(run[k]);
  }
  for (; i < count; ++i) totals[i] += weigh(values[i]);
}

// The elements [from, to) of a mode. A sparse tensor's mode is one such part.
struct Part {
  std::size_t mode;
  std::size_t from;
  std::size_t to;
};

// Halves keep the threads equally busy whatever the number of modes.
std::vector<Part> list_parts(const Tensor& tensor) {
  std::vector<Part> parts;
  for (std::size_t mode = 0; mode < tensor.modes(); ++mode) {
    const std::size_t size = tensor.dim[mode];
    const bool halved =
        tensor.dense() && size * strides_of(tensor.dim)[mode] > kLeastCellsToHalve && size > 1;
    if (halved) parts.push_back({mode, 0, size / 2});
    parts.push_back({mode, halved ? size / 2 : 0, size});
  }
  return parts;
}

// For each element of the part, the sum of weigh(value) over its stored cells, into `out`.
template <class Total, class Value, class Weigh, class Out>
void add_up(const Tensor& tensor, const Value* values, const Part& part, const Team& team,
            Weigh weigh, std::vector<Out>& out) {
  const std::size_t mode = part.mode;
  const std::size_t size = tensor.dim[mode];
  std::vector<Total> totals(part.to - part.from, 0);
  if (tensor.dense()) {
    const std::size_t run = strides_of(tensor.dim)[mode];
    for (std::size_t first = part.from * run; first < tensor.stored; first += size * run) {
      team.check();
      if (run == 1) add_fiber(values + first, totals.size(), totals.data(), weigh);
      for (std::size_t e = 0; run > 1 && e < totals.size(); ++e)
        totals[e] += sum_of<Total>(values + first + e * run, run, weigh);
    }
  } else {
    // Cells come in array order, so a later mode has long runs of one element.
    const int* index = tensor.index[mode];
    const bool sorted = mode + 1 == tensor.modes() && tensor.stored > kLeastRunLength * size;
    for (std::size_t from = 0, to = 0; from < tensor.stored; from = to) {
      team.check();
      if (sorted) {
        to = static_cast<std::size_t>(
            std::upper_bound(index + from, index + tensor.stored, index[from]) - index);
        totals[tensor.coordinate(mode, from)] = sum_of<Total>(values + from, to - from, weigh);
        continue;
      }
      to = std::min(tensor.stored, from + kCellsPerJob);
      for (std::size_t i = from; i < to; ++i)
        totals[tensor.coordinate(mode, i)] += weigh(values[i]);
    }
  }
  std::copy(totals.begin(), totals.end(), &out[part.from]);
}

void add_values(const Tensor& tensor, const Part& part, bool any_missing, const Team& team,
                std::vector<double>& out) {
  if (tensor.boolean()) {
    add_up<Index>(tensor, tensor.flags, part, team, is_one, out);
  } else if (any_missing) {
    add_up<double>(
        tensor, tensor.values, part, team,
        [](double value) { return std::isnan(value) ? 0 : value; }, out);
  } else {
    add_up<double>(
        tensor, tensor.values, part, team, [](double value) { return value; }, out);
  }
}

template <class Total>
void add_mirror_images(const Undirected& undirected, std::vector<std::vector<Total>>& totals) {
  if (!undirected || totals.empty()) return;
  for (std::size_t mode = 0; mode < totals.size(); ++mode) {
    if (mode == undirected.second) continue;
    const std::vector<Total>& mirror = totals[mode == undirected.first ? undirected.second : mode];
    for (std::size_t e = 0; e < mirror.size(); ++e) totals[mode][e] += mirror[e];
  }
  totals[undirected.second] = totals[undirected.first];
}

double first_observed(const Tensor& tensor) {
  for (std::size_t i = 0; i < tensor.stored; ++i) {
    if (!std::isnan(tensor.value(i))) return tensor.value(i);
  }
  return 0;
}

}  // namespace

Margins::Margins(const Tensor& tensor, Team& team)
    : absent_is_observed(tensor.dense() || tensor.absent_is_zero) {
  const double copies = tensor.undirected.copies();
  const double absent = tensor.cells() - copies * static_cast<double>(tensor.stored);
  const double zeros = tensor.absent_is_zero ? absent : 0;
  const double pivot = zeros > 0 ? 0 : first_observed(tensor);
  const Moments all = scan(tensor, pivot, team);
  observed = copies * static_cast<double>(tensor.stored - all.missing) + zeros;
  if (observed <= 0) refuse_damaged_tensor();
  nonzero = copies * static_cast<double>(all.nonzero);
  complete = all.missing == 0 && absent_is_observed;
  const double drift = copies * all.sum / observed;
  mean = pivot + drift;
  squares = std::max(0.0, copies * (all.squares - drift * all.sum));
  lowest = zeros > 0 ? std::min(all.lowest, 0.0) : all.lowest;
  highest = zeros > 0 ? std::max(all.highest, 0.0) : all.highest;

  for (const Index size : tensor.dim) {
    totals.emplace_back(size);
    if (!tensor.dense()) stored.emplace_back(size);
    if (all.missing > 0) missing.emplace_back(size);
  }
  const std::vector<Part> parts = list_parts(tensor);
  team.for_each(3 * parts.size(), [&](std::size_t job, std::size_t) {
    const Part& part = parts[job % parts.size()];
    const std::size_t kind = job / parts.size();
    if (kind == 0) add_values(tensor, part, !missing.empty(), team, totals[part.mode]);
    tensor.with_values([&](const auto* values) {
      const auto one = [](auto) { return std::uint8_t{1}; };
      if (kind == 1 && !stored.empty())
        add_up<Index>(tensor, values, part, team, one, stored[part.mode]);
      if (kind == 2 && !missing.empty())
        add_up<Index>(tensor, values, part, team, is_missing, missing[part.mode]);
    });
  });
  add_mirror_images(tensor.undirected, totals);
  add_mirror_images(tensor.undirected, stored);
  add_mirror_images(tensor.undirected, missing);
  for (const Index size : tensor.dim) slice_cells.push_back(tensor.cells() / size);
}

double Margins::slice_mean(std::size_t mode, Index element) const {
  double cells = absent_is_observed ? slice_cells[mode] : stored[mode][element];
  if (!missing.empty()) cells -= missing[mode][element];
  return cells > 0 ? totals[mode][element] / cells : 0;
}

}  // namespace boxclust
