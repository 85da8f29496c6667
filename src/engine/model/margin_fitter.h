// Fits the baseline of a likelihood together with the effects of some boxes.
//
// Margins that are fitted once, before the boxes, absorb much of each box. So this takes Newton
// steps in turn for the weights of each mode, for each interaction, for the dispersion and for the
// effects. For Poisson counts those steps are iterative proportional fitting.
#ifndef BOXCLUST_MODEL_MARGIN_FITTER_H
#define BOXCLUST_MODEL_MARGIN_FITTER_H

#include "model/likelihood.h"

namespace boxclust {

class MarginFitter {
 public:
  // Fits the baseline with no box.
  explicit MarginFitter(Likelihood& likelihood);

  // Takes up to `rounds` steps of each kind. With `dispersion`, the variances or the size move too.
  void fit(std::vector<Fitted>& boxes, std::size_t rounds, bool dispersion = true);
  // The best effect of one more box beside `boxes`, with its gain, under the baseline as it is.
  void fit_alone(Fitted& added, const std::vector<Fitted>& boxes);
  // Goes back to the baseline with no box.
  void reset() { likelihood_.restore(null_); }
  // From here on, the weights of each mode keep the spread that they have now.
  void pin_spreads();

  // Enough rounds for any fit to settle. Most stop after a few.
  static constexpr std::size_t kEnough = 30;

 private:
  double fit_weights(std::size_t mode, const std::vector<Answers>& sums);
  double fit_interaction(std::size_t term);
  double fit_size(const std::vector<Answers>& sums);
  double fit_scales(const std::vector<Answers>& sums);
  void choose_scaled_mode();
  double fit_effects(std::vector<Fitted>& boxes);

  Likelihood& likelihood_;
  Cover cover_;
  Expectation null_;
  // The variance of each mode's true weights, over their squared mean unless Gaussian.
  std::vector<double> spreads_;
  bool pinned_ = false;
  // The mode that carries the Gaussian scales, and whether they differ by element.
  std::size_t scaled_mode_ = 0;
  bool scales_differ_ = false;
  double least_variance_;
};

}  // namespace boxclust

#endif
