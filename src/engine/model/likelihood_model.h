// The families that are fitted by likelihood, as the search sees them.
//
// The loss is the deviance. As in glm(), a step is a weighted least-squares problem: the gain of a
// slice is exact at the effect that is profiled, and a parabola about it.
#ifndef BOXCLUST_MODEL_LIKELIHOOD_MODEL_H
#define BOXCLUST_MODEL_LIKELIHOOD_MODEL_H

#include "model/likelihood.h"
#include "model/model.h"

namespace boxclust {

class LikelihoodModel final : public Model {
 public:
  LikelihoodModel(Likelihood& likelihood, const Constraints& allowed)
      : Model(allowed), likelihood_(likelihood) {
    refresh();
  }

  // Must be called after the baseline changes.
  void refresh();
  // Lets members join for this share of their price.
  void discount_members(double share) { price_share_ = share; }

  std::unique_ptr<Profiler> make_profiler(const Context& context) const override;
  double null_loss() const override { return null_loss_; }
  // A deviance is already in units of the family's own variance.
  double dispersion(double /*gain*/) const override { return price_share_; }
  double evidence(const Fitted& box, double /*gain_of_all*/) const override {
    return box.gain / 2 / constraints.undirected.copies();
  }
  double greatest_effect() const override {
    return likelihood_.expectation().adds() ? std::numeric_limits<double>::infinity()
                                            : kGreatestLogEffect;
  }
  double effect_tolerance() const override { return 0.03; }
  std::size_t stored_cells() const override { return likelihood_.store().size; }
  bool stores_each_edge_once() const override { return false; }
  double observed_cells() const override { return observed_; }
  void for_each_underfit(std::size_t from, std::size_t to, const Cover& cover, double least,
                         const VisitUnderfit& visit) const override;

 private:
  Likelihood& likelihood_;
  double null_loss_ = 0;
  double observed_ = 0;
  double price_share_ = 1;
};

}  // namespace boxclust

#endif
