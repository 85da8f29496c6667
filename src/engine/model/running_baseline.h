// The total of a baseline by cell over a box that gains or loses one member at a time.
#ifndef BOXCLUST_MODEL_RUNNING_BASELINE_H
#define BOXCLUST_MODEL_RUNNING_BASELINE_H

#include "model/baseline.h"

namespace boxclust {

class RunningBaseline {
 public:
  RunningBaseline(const Baseline& baseline, const Undirected& undirected)
      : undirected_(undirected),
        slices_(baseline.weights.size(), SliceBaseline(baseline, undirected)) {}

  // Members may come in any order.
  void assign(const Box& box) {
    box_ = box;
    for (Elements& members : box_) std::sort(members.begin(), members.end());
  }

  void toggle(std::size_t mode, Index element) {
    Elements& members = box_[mode];
    const auto place = std::lower_bound(members.begin(), members.end(), element);
    if (place != members.end() && *place == element) {
      members.erase(place);
    } else {
      members.insert(place, element);
    }
  }

  // Also brings slices() up to date. Only the mode `moved` has changed, or any if that is kNoMode.
  double total(std::size_t moved) {
    std::size_t shortest = 0;
    for (std::size_t mode = 0; mode < box_.size(); ++mode) {
      if (mode == undirected_.second) continue;
      if (mode != moved || undirected_.has(mode)) slices_[mode].prepare(box_, mode);
      if (box_[mode].size() < box_[shortest].size()) shortest = mode;
    }
    double total = 0;
    for (const Index element : box_[shortest]) total += slices_[shortest].of_element(element);
    return total;
  }

  const SliceBaseline& slices(std::size_t mode) const { return slices_[mode]; }

 private:
  Undirected undirected_;
  std::vector<SliceBaseline> slices_;
  Box box_;
};

}  // namespace boxclust

#endif
