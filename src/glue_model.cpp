#include "convert.h"
#include "model/measure.h"
#include "present/coarsen.h"
#include "present/predict.h"
#include "runner.h"

using namespace boxclust;

namespace {

// From what model_of() makes.
struct FittedModel {
  explicit FittedModel(const Rcpp::List& model)
      : tensor(tensor_from_r(model["tensor"])), baseline(static_cast<SEXP>(model["baseline"])) {
    const Rcpp::NumericVector excess = model["excess"];
    for (Box& box : boxes_from_r(model["boxes"], tensor.dim, tensor.undirected)) {
      const double effect = excess.at(boxes.size());
      boxes.push_back({std::move(box), effect > 0 ? effect : 0});
    }
  }

  Tensor tensor;
  BaselineChoice baseline;
  std::vector<Fitted> boxes;
};

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_predict_cells(const Rcpp::List& fit, const Rcpp::List& index,
                             const Rcpp::List& settings) {
  const FittedModel model(fit);
  const auto rows = static_cast<std::size_t>(Rf_xlength(index[0]));
  std::vector<const int*> columns;
  for (SEXP column : index) columns.push_back(INTEGER_RO(column));
  const Rcpp::RObject fitted = allocate(REALSXP, rows);
  const Rcpp::RObject boxes = allocate(INTSXP, rows);
  run(settings, [&, fitted_out = REAL(fitted), boxes_out = INTEGER(boxes),
                 na = NA_REAL](const Context& context) {
    predict_cells(model.baseline.shift(model.tensor, context.team), model.boxes, columns, rows, na,
                  fitted_out, boxes_out, context.team);
  });
  return Rcpp::List::create(Rcpp::Named("fitted") = fitted, Rcpp::Named("box") = boxes);
}

// The array gets its attributes here, because R would copy it to set them.
// [[Rcpp::export(rng = false)]]
SEXP cpp_predict_array(const Rcpp::List& fit, bool residuals, const Rcpp::List& settings) {
  const FittedModel model(fit);
  Rcpp::RObject values =
      allocate(REALSXP, strides_of(model.tensor.dim).back() * model.tensor.dim.back());
  run(settings, [&, out = REAL(values), na = NA_REAL](const Context& context) {
    predict_array(model.baseline.shift(model.tensor, context.team), model.boxes, residuals, na, out,
                  context.team);
  });
  const Rcpp::List tensor = fit["tensor"];
  values.attr("dim") = tensor["dim"];
  values.attr("dimnames") = tensor["dimnames"];
  return values;
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_coarsen(const Rcpp::List& tensor, const Rcpp::List& bins, const Rcpp::List& settings) {
  const Tensor view = tensor_from_r(tensor);
  std::vector<Elements> sides;
  for (SEXP side : bins) sides.push_back(positions_from_r(side));
  std::vector<double> means;
  run(settings, [&](const Context& context) { means = coarsen(view, sides, context.team); });
  return doubles_to_r(means);
}

// By box, then by mode, then by element.
// [[Rcpp::export(rng = false)]]
SEXP cpp_member_means(const Rcpp::List& tensor, const Rcpp::List& boxes,
                      const Rcpp::List& settings) {
  const Tensor view = tensor_from_r(tensor);
  const std::vector<Box> given = boxes_from_r(boxes, view.dim, view.undirected);
  std::vector<double> means;
  run(settings, [&](const Context& context) {
    const Shifted shifted(view, Baseline::Kind::kMean, 0, context.team);
    const CellIndex index(view, given, context.team);
    Measurer measurer(shifted, index);
    for (const Box& box : given) {
      for (const std::vector<double>& side : measurer.member_means(box))
        means.insert(means.end(), side.begin(), side.end());
    }
  });
  return doubles_to_r(means);
}
