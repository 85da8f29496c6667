#include "convert_model.h"

namespace boxclust {

namespace {

void require(bool sound) {
  if (!sound) throw Error("The summary is damaged. Fit it again.");
}

Rcpp::RObject floats_to_r(const std::vector<float>& values, std::size_t count) {
  return doubles_to_r({values.begin(), values.begin() + static_cast<std::ptrdiff_t>(count)});
}

std::vector<float> floats_from_r(SEXP values, double count) {
  require(TYPEOF(values) == REALSXP && static_cast<double>(Rf_xlength(values)) == count);
  std::vector<float> floats(static_cast<std::size_t>(count));
  std::transform(REAL_RO(values), REAL_RO(values) + floats.size(), floats.begin(),
                 [](double value) {
                   require(std::abs(value) <= std::numeric_limits<float>::max());
                   return static_cast<float>(value);
                 });
  return floats;
}

// Each mode has a number for each element, and then one for a typical element.
Rcpp::List by_mode_to_r(const std::vector<std::vector<float>>& modes,
                        const std::vector<Index>& dim) {
  Rcpp::List list(modes.size());
  for (std::size_t mode = 0; mode < modes.size(); ++mode)
    list[static_cast<R_xlen_t>(mode)] = floats_to_r(modes[mode], std::size_t{dim[mode]} + 1);
  return list;
}

std::vector<std::vector<float>> by_mode_from_r(SEXP list, const std::vector<Index>& dim) {
  require(TYPEOF(list) == VECSXP && static_cast<std::size_t>(Rf_xlength(list)) == dim.size());
  std::vector<std::vector<float>> modes;
  modes.reserve(dim.size());
  for (std::size_t mode = 0; mode < dim.size(); ++mode)
    modes.push_back(floats_from_r(VECTOR_ELT(list, static_cast<R_xlen_t>(mode)), dim[mode] + 1.0));
  return modes;
}

SEXP field(SEXP list, const char* name) {
  require(TYPEOF(list) == VECSXP && Rcpp::List(list).containsElementNamed(name));
  return Rcpp::List(list)[name];
}

double number(SEXP list, const char* name) {
  SEXP value = field(list, name);
  require((TYPEOF(value) == REALSXP || TYPEOF(value) == LGLSXP) && Rf_xlength(value) == 1 &&
          std::isfinite(Rf_asReal(value)));
  return Rf_asReal(value);
}

}  // namespace

Family family_from_r(const std::string& name) {
  const auto found = std::find(kFamilyNames.begin(), kFamilyNames.end(), name);
  require(found != kFamilyNames.end());
  return static_cast<Family>(found - kFamilyNames.begin());
}

Rcpp::List model_to_r(const Expectation& expectation, const std::vector<double>& effects,
                      const std::vector<Index>& dim) {
  Rcpp::List interactions(expectation.interactions.size());
  R_xlen_t next = 0;
  for (const Interaction& term : expectation.interactions) {
    Elements modes;
    for (Index mode = 0; mode < dim.size(); ++mode) {
      if (term.strides[mode] != 0) modes.push_back(mode);
    }
    interactions[next++] =
        Rcpp::List::create(Rcpp::Named("modes") = positions_to_r(modes),
                           Rcpp::Named("weights") = floats_to_r(term.weights, term.weights.size()));
  }
  const Units& units = expectation.units;
  return Rcpp::List::create(
      Rcpp::Named("family") = kFamilyNames[static_cast<std::size_t>(expectation.family)],
      Rcpp::Named("logged") = units.logged, Rcpp::Named("shift") = units.shift,
      Rcpp::Named("centre") = units.centre, Rcpp::Named("unit") = units.unit,
      Rcpp::Named("size") = expectation.size,
      Rcpp::Named("weights") = by_mode_to_r(expectation.weights, dim),
      Rcpp::Named("scales") = by_mode_to_r(expectation.scales, dim),
      Rcpp::Named("interactions") = interactions, Rcpp::Named("effects") = doubles_to_r(effects));
}

Expectation expectation_from_r(const Rcpp::List& model, const std::vector<Index>& dim) {
  Expectation expectation;
  SEXP family = field(model, "family");
  require(TYPEOF(family) == STRSXP && Rf_xlength(family) == 1);
  expectation.family = family_from_r(Rcpp::as<std::string>(family));
  expectation.units = {number(model, "logged") != 0, number(model, "shift"),
                       number(model, "centre"), number(model, "unit")};
  expectation.weights = by_mode_from_r(field(model, "weights"), dim);
  if (expectation.adds()) expectation.scales = by_mode_from_r(field(model, "scales"), dim);
  SEXP interactions = field(model, "interactions");
  require(TYPEOF(interactions) == VECSXP);
  for (SEXP given : Rcpp::List(interactions)) {
    Interaction& term = expectation.interactions.emplace_back();
    term.strides.resize(dim.size());
    double cells = 1;
    require(TYPEOF(field(given, "modes")) == INTSXP);
    for (const Index mode : positions_from_r(field(given, "modes"))) {
      require(mode < dim.size() && term.strides[mode] == 0 &&
              cells < std::numeric_limits<Index>::max());
      term.strides[mode] = static_cast<std::size_t>(std::exchange(cells, cells * dim[mode]));
    }
    term.weights = floats_from_r(field(given, "weights"), cells);
  }
  return expectation;
}

std::optional<Tensor> exposure_from_r(const Rcpp::List& tensor) {
  if (Rf_isNull(tensor["exposure"]) != FALSE) return {};
  const Rcpp::List given = tensor["exposure"];
  Tensor exposure = tensor_from_r(Rcpp::List::create(
      Rcpp::Named("dim") = tensor["dim"], Rcpp::Named("undirected") = tensor["undirected"],
      Rcpp::Named("index") = given["index"], Rcpp::Named("values") = given["values"],
      Rcpp::Named("absent") = NA_REAL));
  if (exposure.boolean() || exposure.dense()) refuse_damaged_tensor();
  return exposure;
}

}  // namespace boxclust
