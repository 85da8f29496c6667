// Between a summary's `model` in R and the engine's Expectation.
#ifndef BOXCLUST_CONVERT_MODEL_H
#define BOXCLUST_CONVERT_MODEL_H

#include "convert.h"
#include "model/expectation.h"

namespace boxclust {

// In the order of Family.
constexpr std::array<const char*, 5> kFamilyNames{"fuzzy", "binomial", "poisson", "negbin",
                                                  "gaussian"};
Family family_from_r(const std::string& name);

Rcpp::List model_to_r(const Expectation& expectation, const std::vector<double>& effects,
                      const std::vector<Index>& dim);
// Throws if the model does not fit these dimensions.
Expectation expectation_from_r(const Rcpp::List& model, const std::vector<Index>& dim);
// The exposure of a tensor, if it has one.
std::optional<Tensor> exposure_from_r(const Rcpp::List& tensor);

}  // namespace boxclust

#endif
