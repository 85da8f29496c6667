// The total of a baseline by cell over a box that gains or loses one member at a time.
//
// Many elements have the same weight, as baskets of one size do. One of them stands for the others,
// so that a step costs the box's distinct weights and not its members.
#ifndef BOXCLUST_MODEL_RUNNING_BASELINE_H
#define BOXCLUST_MODEL_RUNNING_BASELINE_H

#include "model/baseline.h"

namespace boxclust {

class RunningBaseline {
 public:
  RunningBaseline(const Baseline& baseline, const Undirected& undirected)
      : undirected_(undirected), box_(baseline.weights.size()) {
    for (const std::vector<double>& weights : baseline.weights) {
      const bool vertices = undirected.has(proxies_.size());
      Elements& proxies = proxies_.emplace_back(weights.size());
      for (Index e = 1; e < weights.size(); ++e)
        proxies[e] = !vertices && weights[e] == weights[e - 1] ? proxies[e - 1] : e;
      times_.emplace_back(weights.size());
    }
    slices_.assign(box_.size(), SliceBaseline(baseline, undirected, &times_));
  }
  RunningBaseline(const RunningBaseline&) = delete;
  RunningBaseline& operator=(const RunningBaseline&) = delete;

  // Members may come in any order.
  void assign(const Box& box) {
    for (std::size_t mode = 0; mode < box.size(); ++mode) {
      for (const Index proxy : box_[mode]) times_[mode][proxy] = 0;
      box_[mode].clear();
      for (const Index element : box[mode]) {
        if (times_[mode][proxies_[mode][element]]++ == 0)
          box_[mode].push_back(proxies_[mode][element]);
      }
      std::sort(box_[mode].begin(), box_[mode].end());
    }
  }

  void toggle(std::size_t mode, Index element, bool adds) {
    const Index proxy = proxies_[mode][element];
    auto& times = times_[mode][proxy];
    times = adds ? times + 1 : times - 1;
    if (times != (adds ? 1U : 0U)) return;
    Elements& members = box_[mode];
    const auto place = std::lower_bound(members.begin(), members.end(), proxy);
    if (adds) {
      members.insert(place, proxy);
    } else {
      members.erase(place);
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
    for (const Index proxy : box_[shortest])
      total += times_[shortest][proxy] * slices_[shortest].of_element(proxy);
    return total;
  }

  const SliceBaseline& slices(std::size_t mode) const { return slices_[mode]; }

 private:
  Undirected undirected_;
  // By mode and element: the element that stands for it, and the members that it stands for.
  std::vector<Elements> proxies_;
  std::vector<Elements> times_;
  Box box_;
  std::vector<SliceBaseline> slices_;
};

}  // namespace boxclust

#endif
