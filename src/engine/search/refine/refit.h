// Improves one box given the others, a mode at a time.
#ifndef BOXCLUST_SEARCH_REFINE_REFIT_H
#define BOXCLUST_SEARCH_REFINE_REFIT_H

#include "model/model.h"
#include "model/prices.h"

namespace boxclust {

struct Proposal {
  Box box;
  double effect = 0;
  std::size_t first_mode = 0;
  // For so many steps the effect is held and members are free, so that a proposal can move away.
  std::size_t free_steps = 0;
  // If given, those steps take the best so many elements of each mode instead, and the effect
  // follows.
  std::vector<Index> sizes = {};
};

class alignas(64) Refitter {
 public:
  Refitter(const Model& model, const Context& context)
      : constraints_(model.constraints),
        tolerance_(model.effect_tolerance()),
        profiler_(model.make_profiler(context)) {}

  // The best box met on the way from `proposal`. It has no gain if none is above the baseline.
  Fitted refit(Proposal proposal, const Cover& cover, std::size_t skip, const Prices& prices);
  // The gain of a box whose effect is known.
  double measure(const Fitted& fitted, const Cover& cover, std::size_t skip);

 private:
  struct Option {
    Worth worth;
    Index element;
    bool in;
  };

  Worth total(const Elements& members) const;
  void shortlist(const Elements& members, double effect);
  void move_freely(Proposal& proposal, std::size_t mode, bool last, double& effect);
  void take_by_effect(std::size_t mode, double effect);
  template <class Score>
  void take_first(std::size_t count, Score score, std::vector<std::uint8_t>& taken);
  Worth take_count(std::size_t count);
  void profile(Box& box, std::size_t mode, double effect, const Cover& cover, std::size_t skip);
  Worth take_run(Box& box, std::size_t mode, double effect, std::size_t least, std::size_t most);
  Worth take_best(std::size_t mode, const Prices& prices, const Worth& current);
  void polish(std::size_t mode, const Prices& prices, Worth& worth, double& members);
  void take_vertices(const Prices& prices, const Worth& current);
  bool adopt(Box& box, std::size_t mode) const;

  const Constraints& constraints_;
  double tolerance_;
  std::unique_ptr<Profiler> profiler_;
  std::vector<Option> options_;
  std::vector<std::uint8_t> trial_;
  std::vector<std::pair<double, Index>> ranked_;
  std::vector<double> gains_before_;
};

}  // namespace boxclust

#endif
