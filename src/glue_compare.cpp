#include "convert.h"
#include "geometry/overlap.h"
#include "runner.h"

using namespace boxclust;

namespace {

// What align_boxes() makes of two lists of boxes.
struct Pair {
  explicit Pair(const Rcpp::List& pair)
      : space{dim_from_r(pair["dim"]),
              undirected_from_r(pair["undirected"], dim_from_r(pair["dim"]))},
        a(boxes_from_r(pair["a"], space.dim, space.undirected)),
        b(boxes_from_r(pair["b"], space.dim, space.undirected)) {}

  Space space;
  std::vector<Box> a;
  std::vector<Box> b;
};

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP cpp_jaccard(const Rcpp::List& boxes, const Rcpp::List& settings) {
  const Pair pair(boxes);
  std::vector<double> indices;
  run(settings,
      [&](const Context& context) { indices = jaccard(pair.space, pair.a, pair.b, context.team); });
  return doubles_to_r(indices);
}

// [[Rcpp::export(rng = false)]]
double cpp_quality(const Rcpp::List& boxes, const Rcpp::List& settings) {
  const Pair pair(boxes);
  double value = 0;
  run(settings,
      [&](const Context& context) { value = quality(pair.space, pair.a, pair.b, context.team); });
  return value;
}
