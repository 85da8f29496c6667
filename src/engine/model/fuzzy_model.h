// The model of the fuzzy family, which is NclusterBox's: a cell is fitted by its baseline plus the
// greatest effect among the boxes that hold it, and the loss is the residual sum of squares.
#ifndef BOXCLUST_MODEL_FUZZY_MODEL_H
#define BOXCLUST_MODEL_FUZZY_MODEL_H

#include "model/model.h"
#include "model/shifted_layout.h"

namespace boxclust {

class FuzzyModel final : public Model {
 public:
  FuzzyModel(const Shifted& data, const Constraints& allowed, Team& team);

  std::unique_ptr<Profiler> make_profiler(const Context& context) const override;
  double null_loss() const override { return null_loss_; }
  double dispersion(double gain) const override {
    return std::max(0.0, null_loss_ - gain) / shifted.margins.observed;
  }
  double evidence(const Fitted& box, double gain_of_all) const override;
  double greatest_effect() const override { return layout.ceiling - layout.shift; }
  double effect_tolerance() const override { return 1e-9; }
  std::size_t stored_cells() const override { return shifted.tensor.stored; }
  bool stores_each_edge_once() const override { return true; }
  double observed_cells() const override { return shifted.margins.observed; }
  void for_each_underfit(std::size_t from, std::size_t to, const Cover& cover, double least,
                         const VisitUnderfit& visit) const override;

  // Between the tensor's numbering and units and the model's.
  std::vector<Fitted> to_model(const std::vector<Box>& boxes,
                               const std::vector<double>& excess) const;
  std::vector<Box> to_tensor(const std::vector<Fitted>& boxes) const;
  double to_loss(double rss) const { return rss * layout.scale * layout.scale; }

  const Shifted& shifted;
  const ShiftedLayout layout;

 private:
  double null_loss_;
};

}  // namespace boxclust

#endif
