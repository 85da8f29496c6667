#include "data/pack.h"

#include <algorithm>
#include <numeric>

namespace boxclust {
namespace {

// Cells go in runs of a fixed length, which compilers vectorize. Longer runs have less overhead,
// but leave more cells to the slow loop at the end.
constexpr std::size_t kRun = 64;

// A Boolean tensor stays dense while it has at most this many cells for each that it would list. A
// higher figure spends memory for speed.
constexpr double kBooleanEntryBytes = 24;

double read(double value) { return value; }
double read(int value) { return value == std::numeric_limits<int>::min() ? kUnobserved : value; }

template <class Use>
void with_source(const Source& source, Use use) {
  if (source.integers != nullptr) {
    use(source.integers);
  } else {
    use(source.tensor.values);
  }
}

struct Counts {
  std::size_t zeros = 0;
  std::size_t ones = 0;
  std::size_t missing = 0;
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -std::numeric_limits<double>::infinity();
};

// Counts a run of a fixed length, which compilers vectorize.
template <class Value>
bool count_if_boolean(const Value* values, Counts& counts) {
  Index zeros = 0;
  Index ones = 0;
  for (std::size_t i = 0; i < kRun; ++i) {
    zeros += values[i] == 0 ? 1 : 0;
    ones += values[i] == 1 ? 1 : 0;
  }
  if (zeros + ones != kRun) return false;
  counts.zeros += zeros;
  counts.ones += ones;
  counts.lowest = std::min(counts.lowest, zeros > 0 ? 0.0 : 1.0);
  counts.highest = std::max(counts.highest, ones > 0 ? 1.0 : 0.0);
  return true;
}

template <class Value>
Counts count(const Value* values, std::size_t from, std::size_t to) {
  Counts counts;
  while (from + kRun <= to && count_if_boolean(values + from, counts)) from += kRun;
  for (std::size_t i = from; i < to; ++i) {
    const double value = read(values[i]);
    counts.zeros += value == 0 ? 1 : 0;
    counts.ones += value == 1 ? 1 : 0;
    counts.missing += std::isnan(value) ? 1 : 0;
    counts.lowest = value < counts.lowest ? value : counts.lowest;
    counts.highest = value > counts.highest ? value : counts.highest;
  }
  return counts;
}

bool is_kept(double value, const Storage& storage) {
  return storage.absent_is_zero ? value != 0 : !std::isnan(value);
}

// Where the source lists no cell that the storage drops, and drops none that it keeps.
template <class Value>
void filter(const Tensor& from, const Value* values, const Census& census, const Storage& storage,
            const Destination& to, Team& team) {
  const auto& dropped = storage.absent_is_zero ? census.zeros_by_job : census.missing_by_job;
  std::vector<std::size_t> dropped_before(dropped.size() + 1, 0);
  std::partial_sum(dropped.begin(), dropped.end(), dropped_before.begin() + 1);
  team.for_ranges(from.stored, kCellsPerJob, [&](std::size_t first, std::size_t last, std::size_t) {
    std::size_t next = first - dropped_before[first / kCellsPerJob];
    Cell cell{};
    for (std::size_t i = first; i < last; ++i) {
      if (!is_kept(read(values[i]), storage)) continue;
      from.locate(i, cell);
      for (std::size_t mode = 0; mode < from.modes(); ++mode)
        to.index[mode][next] = static_cast<int>(cell[mode] + 1);
      to.write(next++, read(values[i]));
    }
  });
}

// Where the storage needs the cells that a sparse source leaves out.
void spell_out(const Tensor& from, const Storage& storage, const Destination& to, Team& team) {
  Cell cell{};
  std::size_t listed = 0;
  std::size_t next = 0;
  do {
    team.check();
    if (from.undirected && cell[from.undirected.first] >= cell[from.undirected.second]) continue;
    bool found = listed < from.stored;
    for (std::size_t mode = 0; found && mode < from.modes(); ++mode)
      found = from.coordinate(mode, listed) == cell[mode];
    const double absent = from.absent_is_zero ? 0 : kUnobserved;
    const double value = found ? from.values[listed++] : absent;
    if (!is_kept(value, storage)) continue;
    for (std::size_t mode = 0; mode < from.modes(); ++mode)
      to.index[mode][next] = static_cast<int>(cell[mode] + 1);
    to.write(next++, value);
  } while (next_tuple(cell, from.dim, kNoMode));
}

void scatter(const Tensor& from, std::size_t cells, const Destination& to, Team& team) {
  if (cells > from.stored) {
    team.for_ranges(cells, kCellsPerJob, [&](std::size_t first, std::size_t last, std::size_t) {
      for (std::size_t i = first; i < last; ++i) to.write(i, from.absent_is_zero ? 0 : kUnobserved);
    });
  }
  const std::vector<std::size_t> strides = strides_of(from.dim);
  team.for_ranges(from.stored, kCellsPerJob, [&](std::size_t first, std::size_t last, std::size_t) {
    for (std::size_t i = first; i < last; ++i) {
      std::size_t offset = 0;
      for (std::size_t mode = 0; mode < from.modes(); ++mode)
        offset += from.coordinate(mode, i) * strides[mode];
      to.write(offset, from.values[i]);
    }
  });
}

template <class Value>
void copy(const Value* values, std::size_t first, std::size_t last, const Destination& to) {
  for (; to.flags != nullptr && first + kRun <= last; first += kRun) {
    std::array<std::uint8_t, kRun> flags{};
    for (std::size_t i = 0; i < flags.size(); ++i) flags[i] = to_flag(values[first + i]);
    std::copy(flags.begin(), flags.end(), to.flags + first);
  }
  for (std::size_t i = first; i < last; ++i) to.write(i, read(values[i]));
}

}  // namespace

Census take_census(const Source& source, Team& team) {
  const Tensor& tensor = source.tensor;
  std::vector<Counts> parts(jobs_for(tensor.stored));
  team.for_ranges(tensor.stored, kCellsPerJob, [&](std::size_t from, std::size_t to, std::size_t) {
    with_source(source,
                [&](const auto* values) { parts[from / kCellsPerJob] = count(values, from, to); });
  });
  Census census;
  double ones = 0;
  for (const Counts& part : parts) {
    census.zeros += static_cast<double>(part.zeros);
    census.missing += static_cast<double>(part.missing);
    ones += static_cast<double>(part.ones);
    census.lowest = std::min(census.lowest, part.lowest);
    census.highest = std::max(census.highest, part.highest);
    census.zeros_by_job.push_back(part.zeros);
    census.missing_by_job.push_back(part.missing);
  }
  census.others = static_cast<double>(tensor.stored) - census.zeros - census.missing;
  census.boolean = ones == census.others;
  const double absent =
      tensor.cells() / tensor.undirected.copies() - static_cast<double>(tensor.stored);
  (tensor.absent_is_zero ? census.zeros : census.missing) += absent;
  return census;
}

Storage choose_storage(const Tensor& tensor, const Census& census) {
  const bool absent_is_zero = census.zeros >= census.missing;
  const double listed = census.others + (absent_is_zero ? census.missing : census.zeros);
  const double value_bytes = census.boolean ? 1 : 8;
  // Bytes are so quick to read that a Boolean array is kept even where it is somewhat larger.
  const double entry_bytes = std::max(census.boolean ? kBooleanEntryBytes : 0.0,
                                      value_bytes + 4 * static_cast<double>(tensor.modes()));
  if (!tensor.undirected && tensor.cells() * value_bytes <= listed * entry_bytes)
    return {true, false, tensor.cells()};
  return {false, absent_is_zero, listed};
}

bool is_packed(const Source& source, const Census& census, const Storage& storage) {
  const Tensor& from = source.tensor;
  const auto none = [](const std::vector<std::size_t>& counts) {
    return std::all_of(counts.begin(), counts.end(), [](std::size_t count) { return count == 0; });
  };
  return source.integers == nullptr && !census.boolean && storage.dense == from.dense() &&
         none(census.missing_by_job) && storage.stored == static_cast<double>(from.stored) &&
         (storage.dense || !storage.absent_is_zero || none(census.zeros_by_job));
}

void pack(const Source& source, const Census& census, const Storage& storage, const Destination& to,
          Team& team) {
  const Tensor& from = source.tensor;
  const bool lists_all =
      static_cast<double>(from.stored) == from.cells() / from.undirected.copies();
  with_source(source, [&](const auto* values) {
    if (storage.dense && lists_all) {
      team.for_ranges(
          from.stored, kCellsPerJob,
          [&](std::size_t first, std::size_t last, std::size_t) { copy(values, first, last, to); });
    } else if (storage.dense) {
      scatter(from, static_cast<std::size_t>(storage.stored), to, team);
    } else if (lists_all || storage.absent_is_zero == from.absent_is_zero) {
      filter(from, values, census, storage, to, team);
    } else {
      spell_out(from, storage, to, team);
    }
  });
}

}  // namespace boxclust
