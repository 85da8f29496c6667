// A Leaderboard finds the greatest of many scores without reading those that did not change. The
// selector uses it to find the best box to add or to remove.
#ifndef BOXCLUST_SEARCH_SELECT_LEADERBOARD_H
#define BOXCLUST_SEARCH_SELECT_LEADERBOARD_H

#include <algorithm>
#include <limits>
#include <utility>

#include "core/box.h"

namespace boxclust {

// Finds the greatest of some scores without reading those that did not change.
class Leaderboard {
 public:
  static constexpr double kAbsent = -std::numeric_limits<double>::infinity();

  explicit Leaderboard(std::size_t size)
      : scores_(round_up(size, kBlock), kAbsent),
        best_(scores_.size() / kBlock, kAbsent),
        stale_(best_.size(), 0) {}

  bool has(Index item) const { return scores_[item] != kAbsent; }
  void set(Index item, double score) {
    double& best = best_[item / kBlock];
    if (std::exchange(scores_[item], score) == best && score < best) stale_[item / kBlock] = 1;
    best = std::max(best, score);
  }

  double best() {
    double best = kAbsent;
    for (std::size_t block = 0; block < best_.size(); ++block) {
      if (stale_[block] != 0) {
        const double* first = &scores_[block * kBlock];
        best_[block] = *std::max_element(first, first + kBlock);
        stale_[block] = 0;
      }
      best = std::max(best, best_[block]);
    }
    return best;
  }

  // The first item whose score reaches `least`, which is at most what best() just gave.
  Index first_from(double least) const {
    std::size_t item = 0;
    while (best_[item / kBlock] < least) item += kBlock;
    while (scores_[item] < least) ++item;
    return static_cast<Index>(item);
  }

 private:
  // Scores in a block. Larger blocks are fewer to compare, but dearer to read again.
  static constexpr std::size_t kBlock = 64;
  std::vector<double> scores_;
  std::vector<double> best_;
  std::vector<std::uint8_t> stale_;
};

}  // namespace boxclust

#endif
