// The values that a summary fits to cells, in the data's units.
#ifndef BOXCLUST_PRESENT_PREDICT_H
#define BOXCLUST_PRESENT_PREDICT_H

#include <functional>

#include "geometry/cover.h"
#include "model/expectation.h"
#include "model/shifted.h"

namespace boxclust {

// The value of a cell to which the boxes add `effect`. An element one past the last of its mode is
// one that the tensor does not have, which is of typical weight.
using Predictor = std::function<double(const Cell& cell, double effect)>;

Predictor fuzzy_predictor(const Shifted& shifted);
// It refers to the expectation, and answers for an exposure of 1.
Predictor likely_predictor(const Expectation& expectation, const std::vector<Index>& dim);

// `index` has each row's element of each mode, from 1. `boxes_out` gets the number, from 1, of the
// strongest box that holds each row, or 0. A self-loop is fitted as `unobserved`.
void predict_cells(const Tensor& tensor, const Predictor& predict, const std::vector<Fitted>& boxes,
                   const std::vector<const int*>& index, std::size_t rows, double unobserved,
                   double* fitted_out, int* boxes_out, Team& team);

// Writes the fitted value, or the residual, of every cell in array order.
void predict_array(const Tensor& tensor, const Predictor& predict, const std::vector<Fitted>& boxes,
                   bool residuals, double unobserved, double* out, Team& team);

}  // namespace boxclust

#endif
