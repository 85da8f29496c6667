#include "convert.h"
#include "methods/boxclust.h"
#include "runner.h"

using namespace boxclust;

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_boxclust(const Rcpp::List& tensor, SEXP baseline, double max_boxes, double alpha,
                        double effort, const Rcpp::List& settings) {
  const Tensor view = tensor_from_r(tensor);
  const BaselineChoice choice(baseline);
  TestedSummary found;
  run(settings, [&](const Context& context) {
    found = find_boxes(choice.shift(view, context.team), count_from_r(max_boxes), alpha, effort,
                       context);
  });
  Rcpp::List result = summary_to_r(found.summary, tensor["dimnames"]);
  result["p_value"] = doubles_to_r(found.p_values);
  return result;
}
