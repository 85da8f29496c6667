// A Layer holds one small integer for each cell, arranged so that the sums of slices are quick to
// take.
//
// The longest mode is called the lead. Its elements with the greatest totals span a dense core, an
// array of which each mode has a copy with its own fibers contiguous. The stored cells outside the
// core are called entries, and are listed slice by slice.
#ifndef BOXCLUST_DATA_LAYER_H
#define BOXCLUST_DATA_LAYER_H

#include <algorithm>
#include <atomic>
#include <mutex>

#include "core/kernels.h"
#include "core/marks.h"
#include "core/team.h"
#include "data/dense_core.h"

namespace boxclust {

class Layer {
 public:
  // An entry is a cell's coordinates, with its value in place of the slice's own coordinate.
  struct Slices {
    const Index* first(Index element) const { return &entries[begin[element]]; }

    std::vector<std::size_t> begin;
    Buffer<Index> entries;
  };

  // A layer of bytes holds only 0 and 1. The second undirected mode gets no copy.
  Layer(const std::vector<Index>& dim, const DenseCore& core, const Undirected& undirected,
        bool bytes, const Team& team);

  // To fill the layer: either set every stored cell, or write the first copy and transpose it.
  // A cell outside the core is appended to `rest`, which must come back through keep().
  template <class Count>
  void set(const Cell& cell, Count modes, Index value, std::vector<Index>& rest);
  void keep(std::vector<std::vector<Index>> rest) { rest_ = std::move(rest); }
  template <class Use>
  void with_first_copy(Use use) {
    if (bytes_) {
      use(byte_copies_.data());
    } else {
      use(word_copies_.data());
    }
  }
  void transpose(Team& team);

  // Adds the elements [from, from + length) of at most kMaxFibers fibers to `sums`.
  void add_fibers(const Kernels& kernels, std::size_t mode, const Index* offsets, std::size_t count,
                  std::size_t from, std::size_t length, int sign, std::int32_t* sums) const {
    if (bytes_) {
      kernels.add_bytes(&byte_copies_[copy_begin_[mode] + from], offsets, count, length, sign,
                        sums);
    } else {
      kernels.add_words(&word_copies_[copy_begin_[mode] + from], offsets, count, length, sign,
                        sums);
    }
  }

  // Sorted by the lead mode within a slice. Built on first use: many searches never leave the core.
  const Slices& slices(std::size_t mode) const {
    if (!sliced_[mode].ready.load(std::memory_order_acquire)) build_slices(mode);
    return sliced_[mode].slices;
  }

  // Where the entries of a slice that is not the lead's reach the lead element `limit`.
  const Index* end_below(std::size_t mode, Index element, Index limit) const;

  // visit(cell, value) for the cells outside the core that lie in the cross-section of the marked
  // `box` and whose element of `target` is in [from, to). Tells how many entries it read.
  template <class Visit>
  std::size_t for_each_crossing(const Box& box, const BoxMarks& marks, std::size_t target,
                                Index from, Index to, Visit visit) const {
    const std::size_t pivot = cheapest_pivot(box, target, from, to);
    if (pivot == kNoMode) return 0;
    const Slices& own = slices(pivot);
    const bool ordered = target == core_.lead && pivot != target;
    const Filter filter(marks, box.size(), pivot, target, from, to);
    std::array<const Index*, Filter::kBatch> kept;
    Cell cell{};
    std::size_t read = 0;
    const auto scan = [&](Index element) {
      const Index* next = ordered ? end_below(pivot, element, from) : own.first(element);
      const Index* end = ordered ? end_below(pivot, element, to) : own.first(element + 1);
      read += static_cast<std::size_t>(end - next);
      while (next != end) {
        const std::size_t count = filter.sift(next, end, kept.data());
        for (std::size_t k = 0; k < count; ++k) {
          for (std::size_t mode = 0; mode < box.size(); ++mode) cell[mode] = kept[k][mode];
          cell[pivot] = element;
          visit(cell, kept[k][pivot]);
        }
      }
    };
    if (pivot == target) {
      for (Index element = from; element < to; ++element) scan(element);
    } else {
      for (const Index element : box[pivot]) scan(element);
    }
    return read / box.size();
  }

 private:
  // Picks the entries of slices of `pivot` whose element of `target` is in [from, to), and whose
  // others are marked.
  class Filter {
   public:
    // Entries filtered at once. More cost fewer calls, and fewer keep their list in the cache.
    static constexpr std::size_t kBatch = 256;

    Filter(const BoxMarks& marks, std::size_t modes, std::size_t pivot, std::size_t target,
           Index from, Index to);

    // Reads up to kBatch entries, lists those that pass and gives their number.
    std::size_t sift(const Index*& next, const Index* end, const Index** kept) const;

   private:
    std::size_t modes_;
    std::size_t target_;
    Index from_;
    Index length_;
    std::size_t tests_ = 0;
    std::array<std::size_t, kMaxModes> tested_;
    std::array<const Index*, kMaxModes> marks_;
  };

  struct Sliced {
    Slices slices;
    std::atomic<bool> ready{false};
    std::mutex building;
  };

  void build_slices(std::size_t wanted) const;
  void build_mode(std::size_t mode) const;
  std::size_t cheapest_pivot(const Box& box, std::size_t target, Index from, Index to) const;

  std::vector<Index> dim_;
  const DenseCore& core_;
  const Team& team_;
  std::size_t skipped_;
  bool bytes_;
  // The copies share one block, which the allocator then keeps between calls.
  Buffer<std::uint8_t> byte_copies_;
  Buffer<std::uint16_t> word_copies_;
  std::vector<std::size_t> copy_begin_;
  mutable std::vector<std::vector<Index>> rest_;
  mutable std::vector<Sliced> sliced_;
};

template <class Count>
void Layer::set(const Cell& cell, Count modes, Index value, std::vector<Index>& rest) {
  if (cell[core_.lead] >= core_.lead_size()) {
    for (std::size_t mode = 0; mode < modes; ++mode) rest.push_back(cell[mode]);
    rest.push_back(value);
    return;
  }
  for (std::size_t copy = 0; copy < modes; ++copy) {
    if (copy == skipped_) continue;
    const Index* strides = core_.strides[copy].data();
    std::size_t offset = copy_begin_[copy];
#pragma GCC unroll 3
    for (std::size_t mode = 0, count = modes; mode < count; ++mode)
      offset += std::size_t{cell[mode]} * strides[mode];
    if (bytes_) {
      byte_copies_[offset] = static_cast<std::uint8_t>(value);
    } else {
      word_copies_[offset] = static_cast<std::uint16_t>(value);
    }
  }
}

}  // namespace boxclust

#endif
