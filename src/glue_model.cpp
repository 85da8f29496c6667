#include "convert_model.h"
#include "data/exposed.h"
#include "model/measure.h"
#include "model/prices.h"
#include "present/assign.h"
#include "present/coarsen.h"
#include "present/predict.h"
#include "present/slices.h"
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
    if (baseline_ && baseline_->kind == Baseline::Kind::kNumber && !reads_cells)
      return [number = baseline_->number](const Cell&, double effect) { return number + effect; };
    if (baseline_) return fuzzy_predictor(baseline_->shift(tensor, team));
    if (reads_cells) check_cells(tensor, team);
    return likely_predictor(expectation_, tensor.dim);
  }

  std::vector<MemberSums> sum_slices(const std::optional<Tensor>& exposure,
                                     const Context& context) const {
    std::vector<Box> bare;
    bare.reserve(boxes.size());
    for (const Fitted& fitted : boxes) bare.push_back(fitted.box);
    if (baseline_)
      return sum_fuzzy_slices(baseline_->shift(tensor, context.team), bare, context.team);
    check_cells(tensor, context.team);
    if (exposure) check_cells(*exposure, context.team);
    return sum_likely_slices(tensor, exposure ? &*exposure : nullptr, expectation_, bare, context);
  }

  std::vector<Elements> assign(const Newcomers& newcomers, const double* exposure, bool has_margin,
                               const Context& context) const {
    if (baseline_)
      return assign_fuzzy(newcomers, baseline_->shift(tensor, context.team), context.team);
    return assign_likely(newcomers, exposure, expectation_, has_margin, context);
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

// Each member's mean in its box, and its mean under the baseline, in the model's units.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_member_levels(const Rcpp::List& fit, const Rcpp::List& settings) {
  const FittedModel model(fit);
  const std::optional<Tensor> exposure = exposure_from_r(fit["tensor"]);
  std::vector<double> observed;
  std::vector<double> expected;
  run(settings, [&, na = NA_REAL](const Context& context) {
    for (const MemberSums& sums : model.sum_slices(exposure, context)) {
      observed.push_back(sums.cells > 0 ? sums.total / sums.cells : na);
      expected.push_back(sums.cells > 0 ? sums.expected / sums.cells : na);
    }
  });
  return Rcpp::List::create(Rcpp::Named("observed") = doubles_to_r(observed),
                            Rcpp::Named("expected") = doubles_to_r(expected));
}

// The new members of each box. `tensor` is from new_slices(), and `mode` counts from 1.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_assign(const Rcpp::List& fit, const Rcpp::List& tensor, int mode, bool has_margin,
                      double dispersion, const Rcpp::List& settings) {
  const FittedModel model(fit);
  const Tensor view = tensor_from_r(tensor);
  const std::optional<Tensor> exposure = exposure_from_r(tensor);
  const auto along = static_cast<std::size_t>(mode - 1);
  const Constraints allowed(model.tensor.dim, view.undirected);
  std::vector<double> prices;
  prices.reserve(model.boxes.size());
  for (const Fitted& fitted : model.boxes)
    prices.push_back(Prices(allowed, dispersion)
                         .of_newcomer(along, static_cast<double>(fitted.box.at(along).size())));
  std::vector<Elements> members;
  run(settings, [&](const Context& context) {
    members = exposure
                  ? model.assign({Exposed(view, *exposure, context.team).tensor(), along,
                                  model.boxes, prices},
                                 exposure->values, has_margin, context)
                  : model.assign({view, along, model.boxes, prices}, nullptr, has_margin, context);
  });
  Rcpp::List result(members.size());
  for (std::size_t box = 0; box < members.size(); ++box)
    result[static_cast<R_xlen_t>(box)] = positions_to_r(members[box]);
  return result;
}
