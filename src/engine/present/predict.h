// The values that a summary fits to cells.
#ifndef BOXCLUST_PRESENT_PREDICT_H
#define BOXCLUST_PRESENT_PREDICT_H

#include "geometry/cover.h"
#include "model/shifted.h"

namespace boxclust {

// `index` has each row's element of each mode, from 1; one past the last is an element that the
// tensor does not have, which is in no box and of average weight. `boxes_out` gets the number, from
// 1, of the box that fits each row, or 0. A self-loop is fitted as `unobserved`.
void predict_cells(const Shifted& shifted, const std::vector<Fitted>& boxes,
                   const std::vector<const int*>& index, std::size_t rows, double unobserved,
                   double* fitted_out, int* boxes_out, Team& team);

// Writes the fitted value, or the residual, of every cell in array order.
void predict_array(const Shifted& shifted, const std::vector<Fitted>& boxes, bool residuals,
                   double unobserved, double* out, Team& team);

}  // namespace boxclust

#endif
