// These functions choose how a tensor is stored (dense or sparse, bytes or doubles) and write it
// so. The choice depends on the cells alone, so the same data gives the same tensor whatever form
// it came in.
#ifndef BOXCLUST_DATA_PACK_H
#define BOXCLUST_DATA_PACK_H

#include "core/team.h"
#include "data/tensor.h"

namespace boxclust {

// Cells as they arrive: a dense array of doubles or of integers, or merged sparse doubles.
struct Source {
  Tensor tensor;
  const int* integers = nullptr;  // the least int is unobserved
};

struct Census {
  double zeros = 0;  // absent ones included
  double missing = 0;
  double others = 0;
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -std::numeric_limits<double>::infinity();
  bool boolean = true;
  // For each job of kCellsPerJob cells.
  std::vector<std::size_t> zeros_by_job;
  std::vector<std::size_t> missing_by_job;
};

Census take_census(const Source& source, Team& team);

struct Storage {
  bool dense = false;
  bool absent_is_zero = false;
  double stored = 0;
};

// The smallest of: every cell, the cells that are not 0, and the cells that are observed.
Storage choose_storage(const Tensor& tensor, const Census& census);

// Whether the source is already what pack() would write.
bool is_packed(const Source& source, const Census& census, const Storage& storage);

inline std::uint8_t to_flag(double value) {
  return std::isnan(value) ? kUnobservedFlag : static_cast<std::uint8_t>(value != 0);
}

inline std::uint8_t to_flag(int value) {
  return value < 0 ? kUnobservedFlag : static_cast<std::uint8_t>(value);
}

// Room for the stored cells: doubles or flags, and coordinates unless dense.
struct Destination {
  void write(std::size_t i, double value) const {
    if (flags != nullptr) {
      flags[i] = to_flag(value);
    } else {
      values[i] = std::isnan(value) ? unobserved : value;
    }
  }

  double* values = nullptr;
  std::uint8_t* flags = nullptr;
  std::vector<int*> index;
  double unobserved = kUnobserved;  // the host's own NaN
};

void pack(const Source& source, const Census& census, const Storage& storage, const Destination& to,
          Team& team);

}  // namespace boxclust

#endif
