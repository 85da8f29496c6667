#include <cstring>

#include "convert.h"
#include "engine/core/hash.h"
#include "engine/input/natural_order.h"

using namespace boxclust;

namespace {

// Numbers the distinct keys from 1 as they first come, and gives the row where each first comes.
template <class Value>
std::vector<Index> number_keys(const Value* values, std::size_t rows, int* codes) {
  struct Slot {
    std::uint64_t key;
    int code;
  };
  const auto key_at = [&](std::size_t row) {
    std::uint64_t key = 0;
    std::memcpy(&key, values + row, sizeof(Value));  // NOLINT(bugprone-sizeof-expression)
    return key;
  };
  std::vector<Slot> slots(1024);
  const auto find = [&](std::uint64_t key) -> Slot& {
    std::size_t at = mix(key) & (slots.size() - 1);
    while (slots[at].code != 0 && slots[at].key != key) at = (at + 1) & (slots.size() - 1);
    return slots[at];
  };
  std::vector<Index> firsts;
  for (std::size_t row = 0; row < rows; ++row) {
    if (row % (kCellsPerJob * 16) == kCellsPerJob) Rcpp::checkUserInterrupt();
    Slot& slot = find(key_at(row));
    if (slot.code == 0) {
      firsts.push_back(static_cast<Index>(row));
      slot = {key_at(row), static_cast<int>(firsts.size())};
    }
    codes[row] = slot.code;
    if (2 * firsts.size() < slots.size()) continue;
    slots.assign(4 * slots.size(), Slot{});
    for (const Index first : firsts) find(key_at(first)) = {key_at(first), codes[first]};
  }
  return firsts;
}

}  // namespace

// Values count as distinct if their bits differ, or for strings their addresses; R merges the few
// that are equal all the same.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_number_values(SEXP x) {
  const auto rows = static_cast<std::size_t>(Rf_xlength(x));
  const Rcpp::RObject codes = allocate(INTSXP, rows);
  std::vector<Index> firsts;
  if (TYPEOF(x) == STRSXP) {
    firsts = number_keys(STRING_PTR_RO(x), rows, INTEGER(codes));
  } else if (TYPEOF(x) == REALSXP) {
    firsts = number_keys(REAL_RO(x), rows, INTEGER(codes));
  } else {
    firsts = number_keys(TYPEOF(x) == LGLSXP ? LOGICAL_RO(x) : INTEGER_RO(x), rows, INTEGER(codes));
  }
  return Rcpp::List::create(Rcpp::Named("codes") = codes,
                            Rcpp::Named("firsts") = positions_to_r(firsts));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_natural_order(const Rcpp::CharacterVector& labels) {
  return positions_to_r(natural_order(strings_from_r(labels)));
}
