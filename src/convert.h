// Between R's objects and the engine's. Whatever R hands over is checked before it is trusted.
#ifndef BOXCLUST_CONVERT_H
#define BOXCLUST_CONVERT_H

#include <Rcpp/Lightest>
#include <string_view>

#include "search/select/selector.h"

namespace boxclust {

// Every field of a `fuzzy_tensor`, or of a list of cells shaped like one, but its values.
Tensor shape_from_r(const Rcpp::List& tensor);
Tensor tensor_from_r(const Rcpp::List& tensor);
std::vector<Index> dim_from_r(SEXP dim);
Undirected undirected_from_r(SEXP modes, const std::vector<Index>& dim);

struct BaselineChoice {
  explicit BaselineChoice(SEXP baseline);

  Shifted shift(const Tensor& tensor, Team& team) const { return {tensor, kind, number, team}; }

  Baseline::Kind kind = Baseline::Kind::kNumber;
  double number = 0;
};

// From what index_boxes() makes: for each mode, the boxes' elements end to end, and their sizes.
std::vector<Box> boxes_from_r(const Rcpp::List& boxes, const std::vector<Index>& dim,
                              const Undirected& undirected);
// A list of boxes, each a list of labels named by mode.
Rcpp::List boxes_to_r(const std::vector<Box>& boxes, const Rcpp::List& dimnames);
Rcpp::List summary_to_r(const Summary& summary, const Rcpp::List& dimnames);

// From numbers counted from 1.
Elements positions_from_r(const Rcpp::IntegerVector& numbers);
// Views of R's own memory.
std::vector<std::string_view> strings_from_r(SEXP strings);
inline std::string_view text_from_r(const Rcpp::RawVector& bytes) {
  return {reinterpret_cast<const char*>(bytes.begin()), static_cast<std::size_t>(bytes.size())};
}

// A count that R may give as Inf.
inline std::size_t count_from_r(double count) {
  return static_cast<std::size_t>(std::min(count, 4e9));
}

// The position of `name` among `names`, as an enumerator.
template <class Enum>
Enum option_from_r(const std::string& name, std::initializer_list<const char*> names) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) throw Error("Unknown option: " + name + ".");
  return static_cast<Enum>(found - names.begin());
}

// Allocates so that running out of memory unwinds the C++ stack instead of jumping over it.
Rcpp::RObject allocate(SEXPTYPE type, std::size_t length);
Rcpp::RObject doubles_to_r(const std::vector<double>& values);
// Marked as UTF-8.
Rcpp::RObject strings_to_r(const std::vector<std::string_view>& strings);
Rcpp::List string_lists_to_r(const std::vector<std::vector<std::string_view>>& lists);
// Counted from 1.
Rcpp::RObject positions_to_r(const std::vector<Index>& positions);

}  // namespace boxclust

#endif
