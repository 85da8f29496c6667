#include "convert.h"
#include "runner.h"

using namespace boxclust;

// By box, then by mode, then by element.
// [[Rcpp::export(rng = false)]]
SEXP cpp_member_means(const Rcpp::List& tensor, const Rcpp::List& boxes, const Rcpp::List& settings) {
  const Tensor view = tensor_from_r(tensor);
  const std::vector<Box> given = boxes_from_r(boxes, view.dim, view.tie);
  std::vector<double> means;
  run(settings, [&](const Context& context) {
    const Shifted shifted(view, Baseline::Kind::kMean, 0, context.team);
    const CellIndex index(view, given, context.team);
    Measurer measurer(shifted, index);
    for (const Box& box : given) {
      for (const std::vector<double>& side : measurer.member_means(box)) means.insert(means.end(), side.begin(), side.end());
    }
  });
  return doubles_to_r(means);
}
