#include "present/predict.h"

namespace boxclust {

Predictor fuzzy_predictor(const Shifted& shifted) {
  Baseline baseline = shifted.baseline;
  for (std::vector<double>& weights : baseline.weights)
    weights.push_back(baseline.kind == Baseline::Kind::kSlices ? shifted.margins.mean : 1);
  return [baseline](const Cell& cell, double effect) { return baseline.at(cell) + effect; };
}

Predictor likely_predictor(const Expectation& expectation, const std::vector<Index>& dim) {
  return [&expectation, dim](const Cell& cell, double effect) {
    return expectation.units.to_data(expectation.mean(cell, expectation.base(cell, dim), effect));
  };
}

void predict_cells(const Tensor& tensor, const Predictor& predict, const std::vector<Fitted>& boxes,
                   const std::vector<const int*>& index, std::size_t rows, double unobserved,
                   double* fitted_out, int* boxes_out, Team& team) {
  const Undirected& pair = tensor.undirected;
  std::vector<Index> dim = tensor.dim;
  for (Index& size : dim) ++size;
  Cover cover(dim);
  cover.assign(boxes);
  team.for_ranges(rows, kCellsPerJob, [&](std::size_t from, std::size_t to, std::size_t) {
    Cell cell{};
    for (std::size_t row = from; row < to; ++row) {
      for (std::size_t mode = 0; mode < dim.size(); ++mode)
        cell[mode] = std::min(static_cast<Index>(index[mode][row]) - 1, dim[mode] - 1);
      const bool loop =
          pair && cell[pair.first] == cell[pair.second] && cell[pair.first] + 1 < dim[pair.first];
      const std::size_t top = loop ? kNoBox : cover.top_box(cell);
      fitted_out[row] = loop ? unobserved : predict(cell, cover.net_effect(cell));
      boxes_out[row] = top != kNoBox && boxes[top].effect != 0 ? static_cast<int>(top + 1) : 0;
    }
  });
}

void predict_array(const Tensor& tensor, const Predictor& predict, const std::vector<Fitted>& boxes,
                   bool residuals, double unobserved, double* out, Team& team) {
  const Undirected& pair = tensor.undirected;
  const std::vector<std::size_t> strides = strides_of(tensor.dim);
  Cover cover(tensor.dim);
  cover.assign(boxes);
  for_each_fiber(tensor.dim, team, [&](Cell& cell, std::size_t fiber) {
    bool crossed = false;
    cover.for_each_crossed(cell, 0, [&](std::size_t) { crossed = true; });
    for (cell[0] = 0; cell[0] < tensor.dim[0]; ++cell[0]) {
      const std::size_t position = fiber * tensor.dim[0] + cell[0];
      const double fitted = predict(cell, crossed ? cover.net_effect(cell) : 0);
      const double value = tensor.dense()          ? tensor.value(position)
                           : tensor.absent_is_zero ? 0
                                                   : kUnobserved;
      const bool loop = pair && cell[pair.first] == cell[pair.second];
      out[position] = loop || (residuals && std::isnan(value)) ? unobserved
                      : residuals                              ? value - fitted
                                                               : fitted;
    }
  });
  // So far, every cell of a sparse tensor counts as absent.
  team.for_ranges(
      residuals && !tensor.dense() ? tensor.stored : 0, kCellsPerJob,
      [&](std::size_t from, std::size_t to, std::size_t) {
        tensor.for_each_stored(from, to, [&](const Cell& cell, double value) {
          out[std::inner_product(strides.begin(), strides.end(), cell.begin(), std::size_t{0})] =
              std::isnan(value) ? unobserved : value - predict(cell, cover.net_effect(cell));
        });
      });
}

}  // namespace boxclust
