// What the search for a whole summary needs to know of the data and of the loss.
//
// The search in search/refine/ sees nothing else, so a new family is a new Model. Elements, effects
// and losses are in the model's own numbering and units, and count both directions of an edge.
#ifndef BOXCLUST_MODEL_MODEL_H
#define BOXCLUST_MODEL_MODEL_H

#include <memory>
#include <optional>

#include "core/context.h"
#include "model/constraints.h"
#include "model/profiler.h"

namespace boxclust {

// A cell that the boxes leave too low or, with a negative residual, too high.
struct Underfit {
  Cell cell;
  // Both are on the scale of effects.
  double fitted;
  double residual;
  // About the loss that a box on this cell alone would save.
  double surprise;
};

class Model {
 public:
  virtual ~Model() = default;

  virtual std::unique_ptr<Profiler> make_profiler(const Context& context) const = 0;
  // The loss with no box.
  virtual double null_loss() const = 0;
  // The loss that noise leaves in one cell, once the boxes have gained so much.
  virtual double dispersion(double gain) const = 0;
  // About the logarithm of the likelihood ratio of a box with its effect and gain.
  virtual double evidence(const Fitted& box, double gain_of_all) const = 0;
  virtual double greatest_effect() const = 0;
  // A box's effect is left as it is when it would change by less than this share.
  virtual double effect_tolerance() const = 0;

  // The search draws stored cells by their position, and starts new boxes from the underfitted.
  virtual std::size_t stored_cells() const = 0;
  virtual double observed_cells() const = 0;
  virtual bool stores_each_edge_once() const = 0;
  // Visits those in [from, to) whose surprise is at least `least`. A visit may change what it gets.
  using VisitUnderfit = std::function<void(Underfit& found)>;
  virtual void for_each_underfit(std::size_t from, std::size_t to, const Cover& cover, double least,
                                 const VisitUnderfit& visit) const = 0;
  std::optional<Underfit> underfit(std::size_t position, const Cover& cover) const {
    std::optional<Underfit> result;
    for_each_underfit(position, position + 1, cover, 0, [&](Underfit& found) { result = found; });
    return result;
  }

  Constraints constraints;

 protected:
  explicit Model(Constraints allowed) : constraints(std::move(allowed)) {}
};

}  // namespace boxclust

#endif
