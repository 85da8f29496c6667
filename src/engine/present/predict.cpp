#include "present/predict.h"

namespace boxclust {

void predict_cells(const Shifted& shifted, const std::vector<Fitted>& boxes,
                   const std::vector<const int*>& index, std::size_t rows, double unobserved,
                   double* fitted_out, int* boxes_out, Team& team) {
  const Undirected& undirected = shifted.tensor.undirected;
  std::vector<Index> dim = shifted.tensor.dim;
  for (Index& size : dim) ++size;
  Baseline baseline = shifted.baseline;
  for (std::vector<double>& weights : baseline.weights)
    weights.push_back(baseline.kind == Baseline::Kind::kSlices ? shifted.margins.mean : 1);
  Cover cover(dim);
  cover.assign(boxes);
  team.for_ranges(rows, kCellsPerJob, [&](std::size_t from, std::size_t to, std::size_t) {
    Cell cell{};
    for (std::size_t row = from; row < to; ++row) {
      for (std::size_t mode = 0; mode < dim.size(); ++mode)
        cell[mode] = std::min(static_cast<Index>(index[mode][row]) - 1, dim[mode] - 1);
      const bool loop = undirected && cell[undirected.first] == cell[undirected.second] &&
                        cell[undirected.first] + 1 < dim[undirected.first];
      const std::size_t top = loop ? kNoBox : cover.top_box(cell);
      const double effect = top == kNoBox ? 0 : boxes[top].effect;
      fitted_out[row] = loop ? unobserved : baseline.at(cell) + effect;
      boxes_out[row] = effect > 0 ? static_cast<int>(top + 1) : 0;
    }
  });
}

void predict_array(const Shifted& shifted, const std::vector<Fitted>& boxes, bool residuals,
                   double unobserved, double* out, Team& team) {
  const Tensor& tensor = shifted.tensor;
  const Undirected& undirected = tensor.undirected;
  const std::vector<std::size_t> strides = strides_of(tensor.dim);
  const std::size_t length = tensor.dim[0];
  Cover cover(tensor.dim);
  cover.assign(boxes);
  // Absent cells first: a fiber at a time, with the boxes that cross it.
  for_each_fiber(tensor.dim, team, [&](Cell& cell, std::size_t fiber) {
    double* values = out + fiber * length;
    std::fill_n(values, length, 0);
    cover.for_each_crossed(cell, 0, [&](std::size_t box) {
      for (const Index e : boxes[box].box[0]) values[e] = std::max(values[e], boxes[box].effect);
    });
    for (cell[0] = 0; cell[0] < length; ++cell[0]) {
      const double fitted = values[cell[0]] + shifted.baseline.at(cell);
      const double residual = shifted.margins.absent_is_observed ? -fitted : unobserved;
      const bool loop = undirected && cell[undirected.first] == cell[undirected.second];
      values[cell[0]] = loop ? unobserved : residuals ? residual : fitted;
    }
  });
  team.for_ranges(
      residuals ? tensor.stored : 0, kCellsPerJob,
      [&](std::size_t from, std::size_t to, std::size_t) {
        tensor.for_each_stored(from, to, [&](const Cell& cell, double value) {
          const std::size_t top = cover.top_box(cell);
          const double fitted = shifted.baseline.at(cell) + (top == kNoBox ? 0 : boxes[top].effect);
          out[std::inner_product(strides.begin(), strides.end(), cell.begin(), std::size_t{0})] =
              std::isnan(value) ? unobserved : value - fitted;
        });
      });
}

}  // namespace boxclust
