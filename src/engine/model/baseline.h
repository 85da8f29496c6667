// The baseline is what a cell is expected to hold when no box covers it. It is one constant, or it
// varies by cell with a weight for each element: the greatest of the weights for "slices", and
// their product for "independence".
#ifndef BOXCLUST_MODEL_BASELINE_H
#define BOXCLUST_MODEL_BASELINE_H

#include <algorithm>

#include "data/margins.h"

namespace boxclust {

struct Baseline {
  enum class Kind : std::uint8_t { kMean, kSlices, kIndependence, kNumber };

  Baseline(Kind which, double number, const Margins& margins);

  bool by_cell() const { return !weights.empty(); }

  // A cell's baseline starts at `constant` and takes in the weight of each of its elements.
  double combine(double so_far, double weight) const {
    return kind == Kind::kSlices ? std::max(so_far, weight) : so_far * weight;
  }
  double at(const Cell& cell) const {
    double value = constant;
    for (std::size_t mode = 0; mode < weights.size(); ++mode) {
      value = combine(value, weights[mode][cell[mode]]);
    }
    return std::min(value, cap);
  }
  double highest() const;
  Baseline squared() const;

  Kind kind;
  double constant;
  double cap;                                // 1 where no value passes 1, and otherwise infinite
  std::vector<std::vector<double>> weights;  // empty if constant
  std::vector<double> peaks;                 // the greatest weight of each mode
};

// The baseline's total over each slice of a box, in time that follows the box's sides, not its
// area. The total is a piecewise linear function of the weight of the slice's element.
class SliceBaseline {
 public:
  // With `times`, by mode and element, each member counts so many times. A vertex counts once.
  SliceBaseline(const Baseline& baseline, const Undirected& undirected,
                const std::vector<Elements>* times = nullptr);

  // The elements of `box` in `mode` play no part. Must be called again after `box` changes.
  void prepare(const Box& box, std::size_t mode);
  double of_element(Index element) const;
  // Never falls as the weight grows. Counts the diagonal of undirected modes.
  double of_weight(double weight) const { return curve_.at(*baseline_, weight); }
  double of_box(const Box& box);

 private:
  // A weight at which the piecewise linear function changes its slope.
  struct Knot {
    double weight;
    double count;  // of the cells up to this knot
    double total;  // of their weights
  };
  struct Curve {
    double at(const Baseline& baseline, double weight) const;
    std::vector<Knot> knots;
    double total = 0;
  };

  void trace(const Box& box, std::size_t skip, std::size_t skip_too, double peak, Curve& curve);
  void trace_maxima(Curve& curve);
  void trace_products(double peak, Curve& curve);
  void list_capped(std::size_t axis, Knot cells, Index vertex, double least, Curve& curve);

  struct Weighted {
    double weight;
    Index element;
    Index times;
  };
  const Baseline* baseline_;
  const std::vector<Elements>* times_;
  Undirected undirected_;
  std::size_t mode_ = 0;
  const Elements* partners_ = nullptr;
  Curve curve_;
  Curve diagonal_;
  // The modes that cross the slices, heaviest element first. If two are undirected they come first,
  // and `loops_` has the vertices that they share.
  std::vector<std::vector<Weighted>> axes_;
  std::size_t axis_count_ = 0;
  bool paired_ = false;
  std::vector<Weighted> loops_;
};

}  // namespace boxclust

#endif
