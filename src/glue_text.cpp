#include "convert.h"
#include "data/text_format.h"
#include "runner.h"

using namespace boxclust;

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_parse_cells(const Rcpp::RawVector& bytes, const std::string& sep,
                           const std::string& element_sep, bool boolean, const Rcpp::List& limits,
                           const Rcpp::List& settings) {
  const std::string_view text = text_from_r(bytes);
  const TextLimits most{Rcpp::as<double>(limits["line_product"]),
                        Rcpp::as<double>(limits["stored"])};
  ParsedCells parsed;
  run(settings, [&](const Context& context) {
    parsed = parse_cells(text, {sep, element_sep}, boolean, most, context.team);
  });
  Rcpp::List index(parsed.index.size());
  for (R_xlen_t mode = 0; mode < index.size(); ++mode) {
    index[mode] = positions_to_r(std::exchange(parsed.index[static_cast<std::size_t>(mode)], {}));
  }
  return Rcpp::List::create(Rcpp::Named("labels") = string_lists_to_r(parsed.labels),
                            Rcpp::Named("index") = index,
                            Rcpp::Named("values") = doubles_to_r(parsed.values));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_parse_boxes(const Rcpp::RawVector& bytes, const std::string& sep,
                           const std::string& element_sep, const Rcpp::CharacterVector& modes,
                           const Rcpp::List& settings) {
  const std::string_view text = text_from_r(bytes);
  const auto count = static_cast<std::size_t>(modes.size());
  ParsedBoxes parsed;
  run(settings, [&](const Context& context) {
    parsed = parse_boxes(text, {sep, element_sep}, count, context.team);
  });
  Rcpp::List labels = string_lists_to_r(parsed.labels);
  labels.names() = modes;
  return boxes_to_r(parsed.boxes, labels);
}
