#include "convert_model.h"
#include "model/measure.h"
#include "present/coarsen.h"
#include "present/predict.h"
#include "runner.h"

using namespace boxclust;

namespace {

// From what model_of() makes.
class FittedModel {
 public:
  explicit FittedModel(const Rcpp::List& fit) : tensor(tensor_from_r(fit["tensor"])) {
    const bool fuzzy = !fit.containsElementNamed("model") || Rf_isNull(fit["model"]) != FALSE;
    if (fuzzy) {
      baseline_.emplace(static_cast<SEXP>(fit["baseline"]));
    } else {
      expectation_ = expectation_from_r(fit["model"], tensor.dim);
    }
    const Rcpp::NumericVector effects =
        fuzzy ? static_cast<SEXP>(fit["excess"])
              : static_cast<SEXP>(Rcpp::as<Rcpp::List>(fit["model"])["effects"]);
    for (Box& box : boxes_from_r(fit["boxes"], tensor.dim, tensor.undirected)) {
      const double effect = effects.at(boxes.size());
      boxes.push_back({std::move(box), effect > 0 || (!fuzzy && effect < 0) ? effect : 0});
    }
  }

  // With `reads_cells`, the tensor's cells are checked even if the model does not need them.
  Predictor predictor(bool reads_cells, Team& team) const {
    if (baseline_) return fuzzy_predictor(baseline_->shift(tensor, team));
    if (reads_cells) Margins(tensor, team);
    return likely_predictor(expectation_, tensor.dim);
  }

  Tensor tensor;
  std::vector<Fitted> boxes;

 private:
  std::optional<BaselineChoice> baseline_;
  Expectation expectation_;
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
    predict_cells(model.tensor, model.predictor(false, context.team), model.boxes, columns, rows,
                  na, fitted_out, boxes_out, context.team);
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
    predict_array(model.tensor, model.predictor(residuals, context.team), model.boxes, residuals,
                  na, out, context.team);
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
