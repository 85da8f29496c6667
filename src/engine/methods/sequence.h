// Turns the boxes of a likelihood family into a summary: puts them in order, tests each beside
// those before it, and works out the figures that users read.
#ifndef BOXCLUST_METHODS_SEQUENCE_H
#define BOXCLUST_METHODS_SEQUENCE_H

#include "methods/findings.h"
#include "model/margin_fitter.h"
#include "model/shifted.h"

namespace boxclust {

// Boxes in the order in which they were taken, with the margins refitted after each.
class Sequence {
 public:
  Sequence(Likelihood& likelihood, MarginFitter& fitter)
      : likelihood_(&likelihood), fitter_(&fitter) {
    deviances.push_back(deviance());
  }

  // `joint` is the box's effect where the margins were fitted beside it, which is where the rounds
  // here lead. A large tensor gets too few of them to arrive.
  void add(const Fitted& box, double joint);
  void settle();

  std::vector<Fitted> boxes;
  std::vector<double> log_p;
  // Before any box, and then after each. The dispersion stays, so that they compare.
  std::vector<double> deviances;
  // Margins that were fitted beside these very boxes, which spare a large tensor many rounds.
  std::optional<Expectation> joint_margins;

 private:
  double deviance() const;

  Likelihood* likelihood_;
  MarginFitter* fitter_;
};

// Takes the boxes in turn, each time the one that gains most beside those kept, and keeps those
// that pass. A gain seldom rises as others are kept, so only the leader's is brought up to date.
Sequence test_in_turn(Likelihood& likelihood, MarginFitter& fitter, std::vector<Fitted> left,
                      std::vector<Fitted> spares, const Wanted& wanted);

Findings describe(Likelihood& likelihood, const Shifted& shifted, Sequence sequence);

}  // namespace boxclust

#endif
