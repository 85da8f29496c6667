#include "boolean/factorize.h"
#include "convert.h"
#include "runner.h"

using namespace boxclust;

namespace {

template <class Find>
Rcpp::List summarize(const Rcpp::List& tensor, const Tensor& view, const Rcpp::List& settings,
                     Find find) {
  Decomposition found;
  Summary summary;
  run(settings, [&](const Context& context) {
    const Shifted shifted(view, Baseline::Kind::kMean, 0, context.team);
    found = find(shifted, context);
    summary = fit_boxes(shifted, found.boxes, context);
    summary.stop = found.stop;
  });
  Rcpp::List result = summary_to_r(summary, tensor["dimnames"]);
  result["error"] = doubles_to_r(found.errors);
  result["false_ones"] = doubles_to_r(found.false_ones);
  result["false_zeros"] = doubles_to_r(found.false_zeros);
  return result;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_getf(const Rcpp::List& tensor, const Rcpp::List& options,
                    const Rcpp::List& settings) {
  std::optional<double> cover;
  if (options.containsElementNamed("cover")) cover = Rcpp::as<double>(options["cover"]);
  const GetfSettings chosen{
      count_from_r(Rcpp::as<double>(options["max_boxes"])), Rcpp::as<double>(options["tolerance"]),
      cover, Rcpp::as<bool>(options["exhaustive"]), Rcpp::as<bool>(options["refine"])};
  return summarize(tensor, tensor_from_r(tensor), settings,
                   [&](const Shifted& shifted, const Context& context) {
                     return decompose(shifted.tensor, shifted.margins, chosen, context.team);
                   });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_boolean(const Rcpp::List& tensor, const Rcpp::List& boxes,
                           const Rcpp::List& settings) {
  const Tensor view = tensor_from_r(tensor);
  const std::vector<Box> given = boxes_from_r(boxes, view.dim, view.undirected);
  return summarize(tensor, view, settings, [&](const Shifted& shifted, const Context& context) {
    return count_errors(shifted.tensor, shifted.margins, given, context.team);
  });
}

// [[Rcpp::export]]
Rcpp::List cpp_factorize(const Rcpp::List& tensor, const Rcpp::List& options,
                         const Rcpp::List& settings) {
  const FactorizeSettings chosen{count_from_r(Rcpp::as<double>(options["max_boxes"])),
                                 Rcpp::as<double>(options["zero_price"]),
                                 Rcpp::as<double>(options["effort"])};
  return summarize(tensor, tensor_from_r(tensor), settings,
                   [&](const Shifted& shifted, const Context& context) {
                     return factorize(shifted.tensor, shifted.margins, chosen, context);
                   });
}
