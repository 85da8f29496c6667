#include "test/presence_test.h"

#include "test/tail_bounds.h"

namespace boxclust {

double log_presence_bound(const CellStore& store, const Box& box, const Cover& earlier,
                          Team& team) {
  if (store.has_offsets || !(store.dense || store.implies_zeros)) return 0;
  const std::size_t modes = store.dim.size();
  const Undirected& pair = store.undirected;
  Cover tested(store.dim);
  tested.assign({{box, 1}});
  struct Counts {
    double unobserved = 0;
    double present = 0;
    double in_box = 0;
    std::array<double, kMaxModes> in_side{};
  };
  std::vector<Counts> parts(jobs_for(store.size));
  team.for_ranges(store.size, kCellsPerJob, [&](std::size_t from, std::size_t to, std::size_t) {
    Counts& own = parts[from / kCellsPerJob];
    store.for_each_cell(from, to, [&](const Cell& cell, std::size_t position) {
      const float value = store.copies[0].values[position];
      if (value == 0 || (pair && cell[pair.first] == cell[pair.second])) return;
      ++(std::isnan(value) ? own.unobserved : own.present);
      std::size_t sides = 0;
      for (std::size_t mode = 0; mode < modes; ++mode) {
        const Word member = *tested.of(mode, cell[mode]);
        own.in_side[mode] += static_cast<double>(member);
        sides += member;
      }
      if (sides == modes && earlier.top_box(cell) == kNoBox) ++own.in_box;
    });
  });
  Counts all;
  for (const Counts& part : parts) {
    all.unobserved += part.unobserved;
    all.present += part.present;
    all.in_box += part.in_box;
    for (std::size_t mode = 0; mode < modes; ++mode) all.in_side[mode] += part.in_side[mode];
  }
  if (all.unobserved > 0 || 2 * all.present > count_cells(whole_box(store.dim), pair)) return 0;
  double expected = all.present;
  for (std::size_t mode = 0; mode < modes; ++mode) expected *= all.in_side[mode] / all.present;
  if (!(all.in_box > kBeyondLink * expected)) return 0;
  const double area = count_cells(box, pair);
  return -area / pair.copies() * divergence(all.in_box / area, expected / area);
}

}  // namespace boxclust
