// A data frame may list cells in any order, and one cell many times. These functions put the cells
// in array order and merge the repeats, as `aggregate` asks.
#ifndef BOXCLUST_DATA_MERGE_H
#define BOXCLUST_DATA_MERGE_H

#include <optional>

#include "data/pack.h"

namespace boxclust {

enum class Aggregate : std::uint8_t { kRefuse, kFirst, kSum, kMean, kMax, kMin, kCount };

struct Merged {
  // For each distinct cell, a row that lists it, and its value.
  std::vector<Index> rows;
  std::vector<double> values;
  // With kRefuse, two rows that give one cell different values.
  std::optional<std::pair<Index, Index>> conflict;
};

// `listing` is a sparse tensor of doubles whose cells come in any order, any number of times.
// Unobserved rows count only for a cell that has no other.
Merged merge_cells(const Tensor& listing, Aggregate aggregate, Team& team);

void write_merged(const Tensor& listing, const Merged& merged, const Destination& to, Team& team);

// Writes the values to `array` if the listing, which has as many rows as there are cells, has each
// cell once. Tells whether it has.
bool fill_array(const Tensor& listing, double* array, const Team& team);

}  // namespace boxclust

#endif
