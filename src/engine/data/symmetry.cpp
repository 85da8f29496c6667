#include "data/symmetry.h"

#include <cstring>

#include "core/hash.h"

namespace boxclust {
namespace {

template <class Value>
bool is_symmetric_array(const Value* values, const Tensor& tensor, const Undirected& pair,
                        const Elements& mirror, Team& team) {
  const std::vector<std::size_t> strides = strides_of(tensor.dim);
  // What each element adds to the position of a cell's mirror image.
  std::vector<std::vector<std::size_t>> steps;
  for (std::size_t mode = 0; mode < tensor.modes(); ++mode) {
    steps.emplace_back(tensor.dim[mode]);
    for (Index e = 0; e < tensor.dim[mode]; ++e) steps[mode][e] = e * strides[mode];
  }
  for (Index e = 0; e < mirror.size(); ++e) {
    steps[pair.first][e] = mirror[e] * strides[pair.second];
    steps[pair.second][mirror[e]] = e * strides[pair.first];
  }
  std::atomic<bool> symmetric{true};
  for_each_fiber(tensor.dim, team, [&](const Cell& cell, std::size_t fiber) {
    if (!symmetric.load(std::memory_order_relaxed)) return;
    const Value* here = values + fiber * tensor.dim[0];
    const Value* there = values;
    for (std::size_t mode = 1; mode < tensor.modes(); ++mode) there += steps[mode][cell[mode]];
    for (const std::size_t step : steps[0]) {
      const Value value = *here++;
      if (value == there[step] || (std::isnan(value) && std::isnan(there[step]))) continue;
      symmetric.store(false);
      return;
    }
  });
  return symmetric.load();
}

// A sum of hashes does not depend on order, so it compares the cells with their mirror images.
bool is_symmetric_listing(const Tensor& tensor, const Undirected& pair, const Elements& mirror,
                          Team& team) {
  std::atomic<std::uint64_t> total{0};
  team.for_ranges(tensor.stored, kCellsPerJob,
                  [&](std::size_t first, std::size_t last, std::size_t) {
                    std::uint64_t balance = 0;
                    tensor.for_each_stored(first, last, [&](const Cell& cell, double value) {
                      std::uint64_t rest = 0;
                      if (!std::isnan(value)) std::memcpy(&rest, &value, sizeof(rest));
                      for (std::size_t mode = 0; mode < tensor.modes(); ++mode) {
                        if (!pair.has(mode)) rest = mix(rest) + cell[mode];
                      }
                      const std::uint64_t from = mirror[cell[pair.first]];
                      const std::uint64_t to = cell[pair.second];
                      rest = mix(rest);
                      balance += mix(rest + (from << 32U | to)) - mix(rest + (to << 32U | from));
                    });
                    total += balance;
                  });
  return total.load() == 0;
}

}  // namespace

bool is_symmetric(const Tensor& tensor, const Undirected& pair, const Elements& mirror,
                  Team& team) {
  if (!tensor.dense()) return is_symmetric_listing(tensor, pair, mirror, team);
  return tensor.boolean() ? is_symmetric_array(tensor.flags, tensor, pair, mirror, team)
                          : is_symmetric_array(tensor.values, tensor, pair, mirror, team);
}

}  // namespace boxclust
