// What each element of one mode would bring to a box, given the box's other modes and the other
// boxes of the summary. This is all that the search learns of the data.
#ifndef BOXCLUST_MODEL_PROFILER_H
#define BOXCLUST_MODEL_PROFILER_H

#include "geometry/cover.h"
#include "model/least_squares.h"

namespace boxclust {

// What a set of cells gains as a function of the box's effect, which is a parabola: exact
// for least squares, and otherwise exact at the effect that was profiled. A cell is shut
// if another box already fits it at or above that effect, and otherwise open.
struct Worth {
  double sum = 0;
  double count = 0;
  double shut_sum = 0;
  double shut_count = 0;
  double taken = 0;  // what other boxes already gain on the open cells

  double open_sum() const { return sum - shut_sum; }
  double open_count() const { return count - shut_count; }
  // The effect that a box of these cells gets.
  double mean() const { return count > 0 ? sum / count : 0; }
  // The fall in loss from lifting the open cells to `effect`.
  double gain(double effect) const {
    return squares_gain(open_sum(), open_count(), 0.0, effect) - taken;
  }
  double slope(double effect) const { return squares_slope(open_sum(), open_count(), effect); }
  void add(const Worth& other, double sign = 1) {
    sum += sign * other.sum;
    count += sign * other.count;
    shut_sum += sign * other.shut_sum;
    shut_count += sign * other.shut_count;
    taken += sign * other.taken;
  }
};

// Each thread needs its own.
class Profiler {
 public:
  virtual ~Profiler() = default;

  // Profiles the members of `mode` and, with `outsiders`, every other element that could join at
  // about this `effect`. Box `skip` of the cover is left out.
  // For a box that is down the effect is negative, and the worths are as if it were up.
  virtual void profile(const Box& box, std::size_t mode, double effect, const Cover& cover,
                       std::size_t skip, bool outsiders) = 0;

  // The elements of the last profile, and what each is worth.
  const Elements& elements() const { return elements_; }
  const Worth& of(Index element) const { return worths_[element]; }
  // What all profiles have cost, in units of about the time that one stored cell takes. A search
  // stops by this and not by the clock, so that it can be repeated.
  std::size_t work() const { return work_; }

 protected:
  explicit Profiler(Index longest_mode) : worths_(longest_mode) {}

  Elements elements_;
  Buffer<Worth> worths_;
  std::size_t work_ = 0;
};

}  // namespace boxclust

#endif
