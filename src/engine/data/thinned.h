// A Thinned tensor is what is left of a large one when some of its elements are kept. Its large
// boxes are those of the whole, and are found in a fraction of the time.
#ifndef BOXCLUST_DATA_THINNED_H
#define BOXCLUST_DATA_THINNED_H

#include <optional>

#include "data/margins.h"

namespace boxclust {

// About what a search pays to read the tensor once, in units of one stored cell of sparse data.
double reading_cost(const Tensor& tensor);

// The elements to keep so that reading costs about `cost`, with all those of the `whole` modes.
// Gives nothing if that would save little, or leave elements too few cells to be judged by.
std::optional<Box> choose_elements(const Tensor& tensor, const Margins& margins,
                                   const std::vector<bool>& whole, double cost, std::uint64_t key);

class Thinned {
 public:
  // `exposure` is null or has a number for each stored cell.
  Thinned(const Tensor& tensor, const double* exposure, const Box& kept, Team& team);
  Thinned(const Thinned&) = delete;
  Thinned& operator=(const Thinned&) = delete;

  const Tensor& tensor() const { return tensor_; }
  const double* exposure() const { return exposure_.empty() ? nullptr : exposure_.data(); }

 private:
  Tensor tensor_;
  std::vector<double> values_;
  std::vector<std::uint8_t> flags_;
  std::vector<std::vector<int>> index_;
  std::vector<double> exposure_;
};

}  // namespace boxclust

#endif
