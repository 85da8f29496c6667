// This is the vocabulary that the whole engine shares.
//
// A tensor has modes (rows, columns and so on), and each mode has elements, numbered from 0. A cell
// is one element of each mode. A box is a set of elements of each mode, its sides, and holds every
// cell that they span. A slice is the cells that share one element. A fiber is the cells that
// differ in one mode only. The host is the program that calls the engine, which is R.
#ifndef BOXCLUST_CORE_BOX_H
#define BOXCLUST_CORE_BOX_H

#include <array>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <type_traits>
#include <vector>

namespace boxclust {

using Index = std::uint32_t;
using Elements = std::vector<Index>;
// One list of elements for each mode, sorted unless said otherwise.
using Box = std::vector<Elements>;

// A Cell has room for this many modes. More would make every Cell dearer to copy.
constexpr std::size_t kMaxModes = 32;
constexpr std::size_t kNoMode = kMaxModes;
using Cell = std::array<Index, kMaxModes>;

// A fault that the user can mend. Its text is shown as it is.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Two modes that are one set of vertices. The engine sees such a tensor as symmetric, with an
// unobserved diagonal, so it counts each edge twice until it reports.
struct Undirected {
  std::size_t first = kNoMode;
  std::size_t second = kNoMode;

  explicit operator bool() const { return first != kNoMode; }
  bool has(std::size_t mode) const { return mode == first || mode == second; }
  std::size_t partner(std::size_t mode) const { return mode == first ? second : first; }
  double copies() const { return *this ? 2 : 1; }
};

// The number of cells in `box`, the diagonal of undirected modes aside.
double count_cells(const Box& box, const Undirected& undirected);

// The number of cells that `box` shares with the slice of one element of `mode`.
double count_slice_cells(const Box& box, const Undirected& undirected, std::size_t mode,
                         Index element);

Elements intersect(const Elements& a, const Elements& b);

// Whether two boxes share a cell.
bool overlap(const Box& a, const Box& b);
// The share of the cells of `box` that `other` holds too.
double share_inside(const Box& box, const Box& other);

void sort_and_drop_repeats(Elements& elements);

// Gives both undirected modes every vertex that either has.
void join_vertices(const Undirected& undirected, Box& box);

Box whole_box(const std::vector<Index>& dim);

// Calls use(number of modes), as a constant for the usual numbers, so that loops over them unroll.
template <class Use>
void with_mode_count(std::size_t modes, Use use) {
  if (modes == 2) {
    use(std::integral_constant<std::size_t, 2>());
  } else if (modes == 3) {
    use(std::integral_constant<std::size_t, 3>());
  } else {
    use(modes);
  }
}

constexpr std::size_t round_up(std::size_t n, std::size_t step) {
  return (n + step - 1) / step * step;
}

// Steps `at` to the next tuple below `size`, the first mode fastest, leaving mode `skip` alone.
// False after the last tuple.
inline bool next_tuple(Cell& at, const std::vector<Index>& size, std::size_t skip) {
  for (std::size_t mode = 0; mode < size.size(); ++mode) {
    if (mode == skip) continue;
    if (++at[mode] < size[mode]) return true;
    at[mode] = 0;
  }
  return false;
}

// The tuple at this position of an array.
inline Cell tuple_at(std::size_t position, const std::vector<Index>& size) {
  Cell at{};
  for (std::size_t mode = 0; mode < size.size(); position /= size[mode++])
    at[mode] = static_cast<Index>(position % size[mode]);
  return at;
}

inline std::vector<Index> sizes_of(const Box& box) {
  std::vector<Index> sizes;
  sizes.reserve(box.size());
  for (const Elements& elements : box) sizes.push_back(static_cast<Index>(elements.size()));
  return sizes;
}

}  // namespace boxclust

#endif
