#include "core/box.h"

#include <algorithm>
#include <iterator>
#include <numeric>

namespace boxclust {
namespace {

double count_without(const Box& box, const Undirected& undirected, std::size_t skip) {
  const bool pairs = undirected && !undirected.has(skip);
  double cells = 1;
  if (pairs) {
    const Elements& a = box[undirected.first];
    const Elements& b = box[undirected.second];
    cells = static_cast<double>(a.size()) * static_cast<double>(b.size()) -
            static_cast<double>(a == b ? a.size() : intersect(a, b).size());
  }
  for (std::size_t mode = 0; mode < box.size(); ++mode) {
    if (mode != skip && !(undirected && undirected.has(mode)))
      cells *= static_cast<double>(box[mode].size());
  }
  return cells;
}

}  // namespace

double count_cells(const Box& box, const Undirected& undirected) {
  return count_without(box, undirected, kNoMode);
}

double count_slice_cells(const Box& box, const Undirected& undirected, std::size_t mode,
                         Index element) {
  const double rest = count_without(box, undirected, mode);
  if (!undirected.has(mode)) return rest;
  const Elements& partners = box[undirected.partner(mode)];
  const bool loop = std::binary_search(partners.begin(), partners.end(), element);
  return rest * static_cast<double>(partners.size() - (loop ? 1 : 0));
}

Elements intersect(const Elements& a, const Elements& b) {
  Elements shared;
  std::set_intersection(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(shared));
  return shared;
}

bool overlap(const Box& a, const Box& b) {
  for (std::size_t mode = 0; mode < a.size(); ++mode) {
    auto i = a[mode].begin();
    auto j = b[mode].begin();
    while (i != a[mode].end() && j != b[mode].end() && *i != *j) ++(*i < *j ? i : j);
    if (i == a[mode].end() || j == b[mode].end()) return false;
  }
  return true;
}

double share_inside(const Box& box, const Box& other) {
  double share = 1;
  for (std::size_t mode = 0; mode < box.size() && share > 0; ++mode)
    share *= static_cast<double>(intersect(box[mode], other[mode]).size()) /
             static_cast<double>(box[mode].size());
  return share;
}

void sort_and_drop_repeats(Elements& elements) {
  std::sort(elements.begin(), elements.end());
  elements.erase(std::unique(elements.begin(), elements.end()), elements.end());
}

void join_vertices(const Undirected& undirected, Box& box) {
  if (!undirected) return;
  Elements& vertices = box[undirected.first];
  vertices.insert(vertices.end(), box[undirected.second].begin(), box[undirected.second].end());
  sort_and_drop_repeats(vertices);
  box[undirected.second] = vertices;
}

Box whole_box(const std::vector<Index>& dim) {
  Box box;
  for (const Index size : dim) {
    box.emplace_back(size);
    std::iota(box.back().begin(), box.back().end(), Index{0});
  }
  return box;
}

}  // namespace boxclust
