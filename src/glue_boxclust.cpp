#include "convert_model.h"
#include "core/sort.h"
#include "data/exposed.h"
#include "methods/boxclust.h"
#include "runner.h"

using namespace boxclust;

namespace {

ModelRequest request_from_r(const Rcpp::List& request, const Rcpp::List& tensor,
                            std::size_t modes) {
  ModelRequest model;
  const auto family = Rcpp::as<std::string>(request["family"]);
  if (family != "auto") model.family = family_from_r(family);
  model.logged = request.containsElementNamed("logged") && Rf_asLogical(request["logged"]) == TRUE;
  model.counted = Rf_asLogical(tensor["counted"]) == TRUE;
  SEXP baseline = request["baseline"];
  if (TYPEOF(baseline) == VECSXP) {
    model.baseline = Baseline::Kind::kIndependence;
    model.terms.emplace();
    for (SEXP term : Rcpp::List(baseline)) {
      Elements positions = positions_from_r(term);
      sort_and_drop_repeats(positions);
      if (!positions.empty() && positions.back() >= modes)
        throw Error("`baseline` names a mode that the tensor lacks.");
      model.terms->emplace_back(positions.begin(), positions.end());
    }
  } else if (TYPEOF(baseline) != STRSXP || Rcpp::as<std::string>(baseline) != "auto") {
    const BaselineChoice choice(baseline);
    model.baseline = choice.kind;
    model.number = choice.number;
  }
  return model;
}

// The positions of some modes, or none if the request does not have this field.
Elements modes_from_r(const Rcpp::List& request, const char* name, const Tensor& view) {
  if (!request.containsElementNamed(name) || Rf_isNull(request[name]) != FALSE) return {};
  Elements modes = positions_from_r(request[name]);
  sort_and_drop_repeats(modes);
  if (!modes.empty() && modes.back() >= view.modes()) refuse_damaged_tensor();
  return modes;
}

// Both undirected modes get the tighter of their limits.
Constraints constraints_from_r(const Rcpp::List& request, const Tensor& view) {
  Constraints allowed(view.dim, view.undirected);
  const auto read = [&](const char* name, std::vector<Index>& limits, auto tighter) {
    if (!request.containsElementNamed(name) || Rf_isNull(request[name]) != FALSE) return;
    const Rcpp::IntegerVector given = request[name];
    for (std::size_t mode = 0; mode < limits.size(); ++mode)
      limits[mode] = tighter(limits[mode], static_cast<Index>(given.at(mode)));
    const Undirected& pair = view.undirected;
    if (pair)
      limits[pair.first] = limits[pair.second] = tighter(limits[pair.first], limits[pair.second]);
  };
  read("min_size", allowed.least, [](Index a, Index b) { return std::max(a, b); });
  read("max_size", allowed.most, [](Index a, Index b) { return std::min(a, b); });
  for (std::size_t mode = 0; mode < view.modes(); ++mode) {
    if (allowed.least[mode] > allowed.most[mode])
      throw Error("No box can meet both `min_size` and `max_size`.");
  }
  for (const Index mode : modes_from_r(request, "contiguous", view)) {
    if (view.undirected.has(mode)) throw Error("An undirected mode cannot be `contiguous`.");
    allowed.runs[mode] = {count_up_to(view.dim[mode]), count_up_to(view.dim[mode])};
  }
  return allowed;
}

// Runs find(the cells to fit, the model's request, context), and converts what it found.
template <class Find>
Rcpp::List fit_model(const Rcpp::List& tensor, const Tensor& view, const Rcpp::List& request,
                     const Rcpp::List& settings, Find find) {
  ModelRequest model = request_from_r(request, tensor, view.modes());
  const std::optional<Tensor> exposure = exposure_from_r(tensor);
  if (exposure) model.exposure = exposure->values;
  Findings found;
  run(settings, [&](const Context& context) {
    if (!exposure) {
      found = find(view, model, context);
      return;
    }
    check_cells(view, context.team);
    check_cells(*exposure, context.team);
    found = find(Exposed(view, *exposure, context.team).tensor(), model, context);
  });
  Rcpp::List result = summary_to_r(found.summary, tensor["dimnames"]);
  const Family family = found.expectation ? found.expectation->family : Family::kFuzzy;
  result["family"] = kFamilyNames[static_cast<std::size_t>(family)];
  result["baseline"] = request["baseline"];
  if (!model.baseline) result["baseline"] = found.expectation ? "independence" : "mean";
  for (double& p : found.log_p) p = std::exp(std::min(0.0, p));
  if (found.summary.stop != Stop::kGiven) result["p_value"] = doubles_to_r(found.log_p);
  if (!found.expectation) return result;
  result["effect"] = doubles_to_r(found.contrasts);
  result["model"] = model_to_r(*found.expectation, found.effects, view.dim);
  return result;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_boxclust(const Rcpp::List& tensor, const Rcpp::List& request,
                        const Rcpp::List& settings) {
  const Tensor view = tensor_from_r(tensor);
  const Wanted wanted{count_from_r(Rcpp::as<double>(request["max_boxes"])),
                      Rcpp::as<double>(request["alpha"]),
                      Rcpp::as<double>(request["effort"]),
                      constraints_from_r(request, view),
                      modes_from_r(request, "ordered", view),
                      Rcpp::as<bool>(request["mirrored"])};
  return fit_model(tensor, view, request, settings,
                   [&](const Tensor& cells, const ModelRequest& model, const Context& context) {
                     return find_boxes(cells, model, wanted, context);
                   });
}

// `effects` is NULL, or has a first guess for each box.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_family(const Rcpp::List& tensor, const Rcpp::List& request,
                          const Rcpp::List& boxes, SEXP effects, const Rcpp::List& settings) {
  const Tensor view = tensor_from_r(tensor);
  std::vector<Fitted> given;
  for (Box& box : boxes_from_r(boxes, view.dim, view.undirected)) {
    const double effect =
        Rf_isNull(effects) != FALSE ? 0 : Rcpp::NumericVector(effects).at(given.size());
    given.push_back({std::move(box), std::isfinite(effect) ? effect : 0});
  }
  return fit_model(tensor, view, request, settings,
                   [&](const Tensor& cells, const ModelRequest& model, const Context& context) {
                     return fit_given_boxes(cells, model, std::move(given), context);
                   });
}
