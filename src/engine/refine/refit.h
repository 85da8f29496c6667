// Improves one box given the others, a mode at a time.
#ifndef BOXCLUST_REFINE_REFIT_H
#define BOXCLUST_REFINE_REFIT_H

#include "prices.h"
#include "profile.h"

namespace boxclust {

struct Seed {
  Box box;
  double level = 0;
  std::size_t first_mode = 0;
  // For so many steps the level is held and members are free, so that a seed can move away.
  std::size_t free_steps = 0;
};

class alignas(64) Refitter {
 public:
  Refitter(const Layout& layout, const Context& context)
      : layout_(layout), profiler_(layout, context) {}

  // The best box met on the way from `seed`. It has no gain if none is above the baseline.
  Fitted refit(Seed seed, const Cover& cover, std::size_t skip, const Prices& prices);
  // The gain of a box whose level is known.
  double measure(const Fitted& fitted, const Cover& cover, std::size_t skip);

 private:
  struct Option {
    Worth worth;
    Index element;
    bool in;
  };

  Worth total(const Elements& members) const;
  void shortlist(const Elements& members, double level);
  void take_by_level(std::size_t mode, double level);
  Worth take_best(std::size_t mode, const Prices& prices, const Worth& current);
  void polish(std::size_t mode, const Prices& prices, Worth& worth, double& members);
  void take_vertices(const Prices& prices, const Worth& current);
  bool adopt(Box& box, std::size_t mode) const;

  const Layout& layout_;
  Profiler profiler_;
  std::vector<Option> options_;
  std::vector<std::uint8_t> trial_;
};

}  // namespace boxclust

#endif
