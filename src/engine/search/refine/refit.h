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

  // The best box met on the way from `proposal`. It has no gain if none is above the baseline. The
  // way ends early once it has cost `most_work`, though a box of the cover gets a step in each
  // mode.
  Fitted refit(Proposal proposal, const Cover& cover, std::size_t skip, const Prices& prices,
               double most_work);
  // Gives the box the elements of `mode` that gain at its effect.
  void extend(Fitted& fitted, std::size_t mode, const Cover& cover, std::size_t skip,
              const Prices& prices);
  std::size_t work() const { return profiler_->work(); }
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
  void try_whole_modes(Fitted& fitted, const Cover& cover, std::size_t skip, const Prices& prices);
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

// A Refitter for each thread, made when it is first needed.
class Refitters {
 public:
  Refitters(const Model& model, const Context& context)
      : model_(model), context_(context), refitters_(context.team.size()) {}

  Refitter& operator[](std::size_t worker) {
    if (!refitters_[worker]) refitters_[worker].emplace(model_, context_);
    return *refitters_[worker];
  }
  // Of all together, which does not depend on how the jobs were shared out.
  double work() const {
    std::size_t work = 0;
    for (const std::optional<Refitter>& own : refitters_) work += own ? own->work() : 0;
    return static_cast<double>(work);
  }

 private:
  const Model& model_;
  const Context& context_;
  std::vector<std::optional<Refitter>> refitters_;
};

}  // namespace boxclust

#endif
