// An Annealer improves the boxes on one board. A move takes a few boxes away, grows others from
// uncovered ones, and lets the neighbours settle. It is undone if it costs too much.
#ifndef BOXCLUST_BOOLEAN_ANNEALER_H
#define BOXCLUST_BOOLEAN_ANNEALER_H

#include "boolean/board.h"
#include "core/hash.h"

namespace boxclust {

struct Factors {
  std::vector<BitBox> boxes;
  Covered covered;
};

class Annealer {
 public:
  // `ones` is their number in the tensor.
  Annealer(const Board& cells, const Sides& sides, std::int64_t ones, std::size_t max_boxes,
           std::uint64_t seed, const Team& team);

  // Starts from these boxes, and makes moves until `moves` are made or `work` is done. `heat` sets
  // how bad a move may be at first. Returns the best boxes that it met.
  Factors run(const std::vector<BitBox>& start, double price, double heat, double moves,
              double work);

 private:
  // An empty place holds no box.
  struct Place {
    BitBox box;
    bool filled = false;
    double worth = 0;  // given the other boxes, at its last vote
  };

  std::uint64_t draw() { return mix(state_++); }
  std::size_t draw_below(std::size_t size) { return (draw() >> 32U) * size >> 32U; }
  bool chance(double share) { return static_cast<double>(draw() >> 11U) * 0x1p-53 < share; }
  double worth() const { return board_->covered.worth(price_); }
  bool all_covered() const { return board_->covered.ones == ones_; }

  void move();
  void stretch();
  void fill(std::size_t tries);
  std::size_t add_box(std::size_t tries, double least);
  double grow(BitBox& box);
  void thin(BitBox& box, std::size_t mode, Index kept);
  std::size_t pick_weak(std::size_t among, std::size_t spared);
  std::size_t weakest(std::size_t spared);
  void place(std::size_t k, const BitBox& box);
  void lift(std::size_t k);
  void revote(std::size_t k, std::size_t mode, bool widen);
  void repaint(BitBox& box, std::size_t mode, const BitBox& wanted);
  void unsettle(const BitBox& changed, int sign);
  void settle();
  void remember(std::size_t k);
  void undo();
  void keep_if_best(Factors& best) const;

  std::unique_ptr<Board> board_;
  const Sides& sides_;
  std::int64_t ones_;
  std::size_t max_boxes_;
  std::uint64_t state_;
  const Team& team_;
  double price_ = 1;
  bool generous_ = false;  // whether tied elements join their boxes
  std::vector<Place> places_;
  std::size_t filled_ = 0;
  std::vector<Word> unsettled_;  // for each place, the modes whose vote may have changed
  // The places that this move has touched, as they were before it.
  std::vector<Place> before_;
  std::vector<std::size_t> touched_;
  std::vector<std::uint8_t> is_touched_;
  BitBox gaining_, tied_, change_, trial_, grown_;
  Elements members_;
};

}  // namespace boxclust

#endif
