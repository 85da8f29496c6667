// A local search over whole models: refit each box given the others, add a few boxes too many from
// the residuals, and drop the least useful; between such rounds, break up one box.
//
// Refits run in parallel against one model and are then accepted in a fixed order, so the result
// does not depend on the threads.
#ifndef BOXCLUST_SEARCH_REFINE_SEARCH_H
#define BOXCLUST_SEARCH_REFINE_SEARCH_H

#include "search/refine/proposals.h"

namespace boxclust {

// From how many cells a round of explore() grows boxes, where each start reads about `cells`.
std::size_t count_starts(double cells, double effort, double most);

class Search {
 public:
  // With `priced`, members must pay for their place. `key` fixes every random choice.
  Search(const Model& model, bool priced, std::uint64_t key, const Context& context);

  bool priced() const { return priced_; }
  const Prices& prices() const { return prices_; }
  const std::vector<Fitted>& boxes() const { return state_.boxes; }
  double loss() const { return null_loss_ - state_.gain; }
  // Once profiles have cost this much work, the search goes on only while it finds more boxes.
  // `reading` is the work of reading the tensor once.
  void allow_work(double work, double reading);
  bool is_spent() const { return refitters_.work() > allowed_work_; }
  double work_per_refit() const { return work_per_refit_; }
  // Starts over from these boxes, and refits them.
  void restart(std::vector<Fitted> boxes);
  // Lets boxes that were found among some elements of these modes take in the others.
  std::vector<Fitted> extend(std::vector<Fitted> boxes, const Elements& modes);
  void seek_only_small_boxes() { proposer_.keep_small(); }
  // Grows boxes from so many cells and variants of boxes, and adds up to `count`. Tells how many.
  std::size_t explore(std::size_t starts, std::size_t variants, std::size_t count,
                      std::size_t max_boxes);
  // Drops each box whose neighbours, by growing into its place, do as well at a lower price. The
  // members that two boxes share easily become a third.
  void simplify();
  // `prospects` are more boxes to try, the most promising first.
  void improve(std::size_t max_boxes, double effort, std::vector<Proposal> prospects);

 private:
  struct State {
    std::vector<Fitted> boxes;
    double gain = 0;
    // For each box, whether one that overlaps it changed since it was refitted, and measured.
    std::vector<std::uint8_t> unfitted;
    std::vector<std::uint8_t> unmeasured;
  };

  double net(const State& state) const;
  void update_prices();
  void changed(const Box& box);
  void insert(Fitted fitted);
  void erase(std::size_t box);
  void remeasure();
  void backfit(std::size_t passes);
  std::size_t add_best(const std::vector<Proposal>& proposals, std::size_t count, bool with_bench);
  void prune(std::size_t max_boxes);
  void restore(const State& state);
  void grow(std::size_t max_boxes, std::vector<Proposal>& prospects);
  void shake(std::size_t max_boxes);

  const Model& model_;
  const Context& context_;
  double null_loss_;
  bool priced_;
  double allowed_work_ = std::numeric_limits<double>::infinity();
  double work_per_refit_ = std::numeric_limits<double>::infinity();
  Prices prices_;
  Proposer proposer_;
  State state_;
  Cover cover_;
  // Good boxes that found no room, to be tried again.
  std::vector<Fitted> bench_;
  Refitters refitters_;
};

}  // namespace boxclust

#endif
