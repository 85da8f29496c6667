#include "geometry/overlap.h"

#include <algorithm>
#include <numeric>

#include "geometry/partition.h"

namespace boxclust {
namespace {

double count_union(const Space& space, const std::vector<Box>& boxes, Team& team) {
  Partitioner partitioner(space.dim, boxes, team);
  std::vector<Index> earlier;
  double cells = 0;
  for (const Box& box : boxes) {
    partitioner.cut(box, earlier, [&](Partition&& partition) {
      std::vector<double> counts = count_tile_cells(partition, space.undirected);
      for (const Partition::Overlap& overlap : partition.overlaps) {
        partition.for_each_slot(overlap, [&](std::size_t slot) { counts[slot] = 0; });
      }
      cells = std::accumulate(counts.begin(), counts.end(), cells);
    });
    earlier.push_back(static_cast<Index>(earlier.size()));
  }
  return cells;
}

}  // namespace

std::vector<double> jaccard(const Space& space, const std::vector<Box>& a,
                            const std::vector<Box>& b, Team& team) {
  std::vector<double> indices(a.size() * b.size());
  std::vector<double> areas;
  areas.reserve(a.size());
  for (const Box& box : a) areas.push_back(count_cells(box, space.undirected));
  BoxMarks marks(space.dim);
  for (std::size_t j = 0; j < b.size(); ++j) {
    team.check();
    marks.set(b[j], [](std::size_t, Index) { return Index{0}; });
    const double area = count_cells(b[j], space.undirected);
    for (std::size_t i = 0; i < a.size(); ++i) {
      double shared = 1;
      for (std::size_t mode = 0; mode < space.dim.size() && shared > 0; ++mode) {
        const auto count = std::count_if(a[i][mode].begin(), a[i][mode].end(),
                                         [&](Index e) { return marks.has(mode, e); });
        shared *= static_cast<double>(count) - (mode == space.undirected.second ? 1 : 0);
      }
      indices[j * a.size() + i] = shared > 0 ? shared / (areas[i] + area - shared) : 0;
    }
    marks.clear(b[j]);
  }
  return indices;
}

double quality(const Space& space, const std::vector<Box>& found, const std::vector<Box>& truth,
               Team& team) {
  if (found.empty() || truth.empty()) return found.size() == truth.size() ? 1 : 0;
  std::vector<Box> hits;
  for (const Box& box : truth) {
    const std::vector<double> indices = jaccard(space, found, {box}, team);
    const auto best = std::max_element(indices.begin(), indices.end());
    if (*best == 0) continue;
    hits.push_back(found[static_cast<std::size_t>(best - indices.begin())]);
    for (std::size_t mode = 0; mode < box.size(); ++mode)
      hits.back()[mode] = intersect(hits.back()[mode], box[mode]);
  }
  std::vector<Box> all = truth;
  all.insert(all.end(), found.begin(), found.end());
  return count_union(space, hits, team) / count_union(space, all, team);
}

}  // namespace boxclust
