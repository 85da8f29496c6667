// Bits are a Boolean tensor as GETF reads it, with one plane of bits for the ones and another, the
// mask, to tell observed cells from unobserved.
//
// The tensor never changes. The residual is what remains when the cells of the boxes found so far
// are hidden.
#ifndef BOXCLUST_BOOLEAN_BITS_H
#define BOXCLUST_BOOLEAN_BITS_H

#include <functional>
#include <memory>
#include <optional>

#include "core/team.h"
#include "data/tensor.h"
#include "geometry/cover.h"

namespace boxclust {

constexpr Word kLowBits = 0x0101010101010101;

// Without a processor flag, the compiler's own count is a library call, and slower than this.
inline Index count_bits(Word word) {
  word -= word >> 1U & 0x5555555555555555;
  word = (word & 0x3333333333333333) + (word >> 2U & 0x3333333333333333);
  return static_cast<Index>(((word + (word >> 4U)) & 0x0f0f0f0f0f0f0f0f) * kLowBits >> 56U);
}

// The cells of some boxes, which counts leave out.
class Hidden {
 public:
  Hidden(const std::vector<Index>& dim, std::vector<Box> boxes) : boxes_(std::move(boxes)) {
    if (boxes_.empty()) return;
    std::vector<Fitted> fitted;
    fitted.reserve(boxes_.size());
    for (const Box& box : boxes_) fitted.push_back({box, 1});
    cover_.emplace(dim).assign(fitted);
  }
  Hidden() = default;

  const std::vector<Box>& boxes() const { return boxes_; }
  bool has(const Cell& cell) const { return cover_ && cover_->top_box(cell) != kNoBox; }
  // visit(position of a box) for those that the fiber through `cell` along `mode` crosses.
  template <class Visit>
  void for_each_crossed(const Cell& cell, std::size_t mode, Visit visit) const {
    if (cover_) cover_->for_each_crossed(cell, mode, visit);
  }

 private:
  std::vector<Box> boxes_;
  std::optional<Cover> cover_;
};

// The mask marks the unobserved cells, or the observed ones if `mask_is_observed`.
enum Plane : std::uint8_t { kOnes = 0, kMask = 1 };

class Bits {
 public:
  using FiberVisit = std::function<void(const Cell& cell, Index ones, Index masked)>;

  Bits(std::vector<Index> sizes, bool has_mask, bool observed)
      : dim(std::move(sizes)), masked(has_mask), mask_is_observed(observed) {}
  virtual ~Bits() = default;

  // A tensor of the same kind with no cell set, in which `mode` has one element.
  virtual std::unique_ptr<Bits> blank_without(std::size_t mode) const = 0;
  virtual void set(Plane plane, const Cell& cell) = 0;
  // For each element of `mode`, the set cells of its slice of `box`, whose own `mode` plays no
  // part.
  virtual std::vector<double> count(Plane plane, const Box& box, std::size_t mode,
                                    const Hidden& hidden) const = 0;
  // The counts, on `elements`, of the fibers along `mode` that have at least `least` ones, which is
  // positive, or any masked cell. Hidden cells count as zeros.
  virtual void for_each_fiber(std::size_t mode, const Elements& elements, Index least,
                              const Hidden& hidden, const FiberVisit& visit) const = 0;

  // For a sparse tensor, with both directions of an edge.
  void set_stored(const Tensor& tensor) {
    tensor.for_each_stored(0, tensor.stored, [&](const Cell& cell, double value) {
      if (value == 1) set(kOnes, cell);
      if (std::isnan(value) != mask_is_observed) set(kMask, cell);
    });
  }
  double observed(double cells, double in_mask) const {
    return mask_is_observed ? in_mask : cells - in_mask;
  }

  const std::vector<Index> dim;
  const bool masked;
  const bool mask_is_observed;
};

// 64 cells to a word.
std::unique_ptr<Bits> pack_bits(const Tensor& tensor, bool masked, Team& team);
// Only the set cells.
std::unique_ptr<Bits> list_bits(const Tensor& tensor, bool masked, const Team& team);

}  // namespace boxclust

#endif
