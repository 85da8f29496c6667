// Fits the baseline of a likelihood together with the effects of some boxes.
//
// Margins that are fitted once, before the boxes, absorb much of each box. So this takes Newton
// steps in turn for the weights of each mode, for each interaction, for the dispersion and for the
// effects. For Poisson counts those steps are iterative proportional fitting.
#ifndef BOXCLUST_MODEL_MARGIN_FITTER_H
#define BOXCLUST_MODEL_MARGIN_FITTER_H

#include "model/likelihood.h"

namespace boxclust {

// A box that picks members in one mode only is no more than a margin.
bool is_margin(const Box& box, const std::vector<Index>& dim);

// One Newton step for the weights of an interaction. Gives the deviance gained for each weight.
double fit_interaction(Likelihood& likelihood, std::size_t term, const Cover& cover);

class MarginFitter {
 public:
  // Fits the baseline with no box.
  explicit MarginFitter(Likelihood& likelihood);

  // Takes up to `rounds` steps of each kind. With `dispersion`, the variances or the size move too.
  void fit(std::vector<Fitted>& boxes, std::size_t rounds, bool dispersion = true);
  // For a box that has just joined as the last, refits the weights of its members alone, which
  // reads only their slices. Gives the fall in deviance from both the box and that.
  double fit_members(const std::vector<Fitted>& boxes);
  bool can_fit_members() const;
  // The best effect of one more box beside `boxes`, with its gain, under the baseline as it is.
  void fit_alone(Fitted& added, const std::vector<Fitted>& boxes);
  void fit_each_alone(std::vector<Fitted>& added, const std::vector<Fitted>& boxes);
  // Fits until all has settled, or for as long as a large tensor can afford.
  void settle(std::vector<Fitted>& boxes, bool dispersion = true) {
    fit(boxes, enough_, dispersion);
  }
  // Goes back to the baseline with no box.
  void reset() { likelihood_.restore(null_); }
  // The same, but keeping the dispersion. A mode whose weights are even now is pinned, and stays
  // even.
  void reset_margins();
  // For each mode, its weights now or with no box, whichever are more even. A box can make margins
  // uneven by being there, or by being absent.
  Expectation most_even() const;

  // The variance of each mode's true weights, over their squared mean unless Gaussian.
  const std::vector<double>& spreads() const { return spreads_; }
  // Until they are freed, the spreads stay as they are and are not learnt.
  void pin_spreads() { pinned_.assign(pinned_.size(), true); }
  // Pins the spreads at 0, and fits that flat baseline with no box.
  void flatten();
  void free_spreads() { pinned_.assign(pinned_.size(), false); }

 private:
  double fit_weights(std::size_t mode, const std::vector<Answers>& sums, const Elements* members);
  double fit_size(const std::vector<Answers>& sums);
  double fit_scales(const std::vector<Answers>& sums);
  void choose_scaled_mode();
  void relax_loss();
  void fit_effect(Fitted& added, std::size_t worker);
  double fit_effects(std::vector<Fitted>& boxes);

  Likelihood& likelihood_;
  Cover cover_;
  std::size_t enough_;
  Expectation null_;
  std::vector<double> spreads_;
  std::vector<double> null_spreads_;
  std::vector<bool> pinned_;
  // Whether the weights of each mode differ by no more than chance.
  std::vector<bool> even_;
  // The mode that carries the Gaussian scales, and whether they differ by element.
  std::size_t scaled_mode_ = 0;
  bool scales_differ_ = false;
  double least_variance_;
};

}  // namespace boxclust

#endif
