// The cells of a tensor that have an exposure, as a tensor of their own. No other is observed.
#ifndef BOXCLUST_DATA_EXPOSED_H
#define BOXCLUST_DATA_EXPOSED_H

#include "data/tensor.h"

namespace boxclust {

class Exposed {
 public:
  // `exposure` lists cells of the tensor, in array order, each with its exposure.
  Exposed(const Tensor& tensor, const Tensor& exposure, const Team& team)
      : values_(exposure.stored), view_(exposure) {
    const std::vector<std::size_t> strides = strides_of(tensor.dim);
    // Negative if stored cell `i` of the tensor comes before listed cell `k`, and 0 if it is that
    // cell.
    const auto compare = [&](std::size_t i, std::size_t k) {
      int order = 0;
      for (std::size_t mode = tensor.modes(); mode-- > 0 && order == 0;)
        order = tensor.index[mode][i] - exposure.index[mode][k];
      return order;
    };
    for (std::size_t k = 0, i = 0; k < exposure.stored; ++k) {
      team.check();
      if (!(exposure.values[k] >= 0)) refuse_damaged_tensor();
      if (tensor.dense()) i = 0;
      for (std::size_t mode = 0; tensor.dense() && mode < strides.size(); ++mode)
        i += exposure.coordinate(mode, k) * strides[mode];
      while (!tensor.dense() && i < tensor.stored && compare(i, k) < 0) ++i;
      const bool stored = tensor.dense() || (i < tensor.stored && compare(i, k) == 0);
      values_[k] = exposure.values[k] == 0 ? kUnobserved
                   : stored                ? tensor.value(i)
                   : tensor.absent_is_zero ? 0
                                           : kUnobserved;
    }
    view_.values = values_.data();
  }
  Exposed(const Exposed&) = delete;
  Exposed& operator=(const Exposed&) = delete;

  const Tensor& tensor() const { return view_; }

 private:
  std::vector<double> values_;
  Tensor view_;
};

}  // namespace boxclust

#endif
