// boxclust() for the families that are fitted by likelihood: the search and the margins take turns,
// and then each box is tested.
#ifndef BOXCLUST_METHODS_LIKELY_BOXES_H
#define BOXCLUST_METHODS_LIKELY_BOXES_H

#include "methods/findings.h"
#include "model/likelihood.h"
#include "model/shifted.h"

namespace boxclust {

// `shifted` is the likelihood's tensor, from which areas and densities are taken.
Findings find_likely_boxes(Likelihood& likelihood, const Shifted& shifted, const Wanted& wanted);

// Fits these boxes, in their order. A box whose effect is 0 gets the sign that suits it.
Findings fit_likely_boxes(Likelihood& likelihood, const Shifted& shifted,
                          std::vector<Fitted> boxes);

}  // namespace boxclust

#endif
