// The package's own method. This settles the family and the baseline, and hands over to the search
// that goes with them.
#ifndef BOXCLUST_METHODS_BOXCLUST_H
#define BOXCLUST_METHODS_BOXCLUST_H

#include "methods/findings.h"
#include "model/family_choice.h"
#include "model/shifted.h"

namespace boxclust {

// The model as the user gave it. What is left out is chosen from the data.
struct ModelRequest {
  std::optional<Family> family;
  bool logged = false;
  std::optional<Baseline::Kind> baseline;
  double number = 0;
  // The sets of modes of a formula, which go with the kind kIndependence.
  std::optional<std::vector<std::vector<std::size_t>>> terms;
  // What the tensor knows of its own making. `exposure` is null or a number for each stored cell.
  bool counted = false;
  const double* exposure = nullptr;
  // Set once the family is known not to be fuzzy. A thinned copy keeps that of the whole tensor.
  std::optional<FamilyChoice> settled = std::nullopt;
};

Findings find_boxes(const Tensor& tensor, ModelRequest request, Wanted wanted,
                    const Context& context);

// Fits the given boxes, in their order. With nothing else said, values within [0, 1] are fuzzy.
Findings fit_given_boxes(const Tensor& tensor, const ModelRequest& request,
                         std::vector<Fitted> boxes, const Context& context);

}  // namespace boxclust

#endif
