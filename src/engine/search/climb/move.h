// A move adds one element to a box or removes one. These types choose the next move of a climb
// (Algorithm 3 of NclusterBox), with the tie-breaks of its equation 5.
#ifndef BOXCLUST_SEARCH_CLIMB_MOVE_H
#define BOXCLUST_SEARCH_CLIMB_MOVE_H

#include <cmath>
#include <tuple>

#include "model/least_squares.h"
#include "model/shifted_layout.h"

namespace boxclust {

constexpr Index kNoElement = ~Index{0};

struct Move {
  double power = 0;  // of the box after the move
  std::size_t mode = kNoMode;
  bool adds = false;
  Index element = kNoElement;  // left open if it is the only offer of its kind in its mode
};

// Of two equally good moves, an addition beats a removal. Additions go to the shorter mode, then to
// the earlier mode, then to the element of lower rank; removals go the opposite way. This order
// reaches the maxima of the authors' program.
class BestMove {
 public:
  BestMove(const ShiftedLayout& layout, double current)
      : layout_(layout), margin_(kTie * std::abs(current) + kLeastGain), floor_(current + margin_) {
    move_.power = current;
  }

  bool found() const { return move_.mode != kNoMode; }
  bool is_at(std::size_t mode, Index element) const {
    return move_.mode == mode && move_.element == element;
  }
  const Move& move() const { return move_; }
  // The least power that could win or tie.
  double floor() const { return floor_; }

  bool would_take(const Move& move) const {
    return move.power >= floor_ &&
           (!found() || move.power > move_.power + margin_ || wins_tie(move));
  }

  void offer(const Move& move) {
    if (!would_take(move)) return;
    move_ = move;
    margin_ = kTie * std::abs(move.power);
    floor_ = std::max(floor_, move.power - margin_);
  }

 private:
  // Powers within this share differ by rounding alone. Less would let rounding break ties, and more
  // would pass over real gains.
  static constexpr double kTie = 1e-11;
  // The same for a power near 0, of which a share would be no margin.
  static constexpr double kLeastGain = 1e-9;

  bool wins_tie(const Move& move) const {
    if (move.adds != move_.adds) return move.adds;
    const auto place = [&](const Move& m) {
      return std::tuple(layout_.dim[m.mode], m.mode, m.element);
    };
    return (place(move) < place(move_)) == move.adds;
  }

  const ShiftedLayout& layout_;
  double margin_;
  double floor_;
  Move move_;
};

// The figures of the box that are needed to judge the moves of one mode.
struct Outlook {
  std::size_t mode;
  double sum;            // shifted
  double area;           // observed
  double copies;         // a vertex brings two slices
  double outside_cells;  // in an outsider's slice
  double inside_cells;   // in a member's
  bool may_shrink;

  // The power after adding (sign 1) or removing (sign -1) a slice.
  double power_after(double sign, double slice_sum, double slice_area) const {
    return power(sum + sign * copies * slice_sum, area + sign * copies * slice_area);
  }
};

}  // namespace boxclust

#endif
