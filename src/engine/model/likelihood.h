// A tensor under one of the families that are fitted by likelihood, with its current baseline.
//
// This offers the passes over the data. The baseline is changed by a MarginFitter.
#ifndef BOXCLUST_MODEL_LIKELIHOOD_H
#define BOXCLUST_MODEL_LIKELIHOOD_H

#include <optional>

#include "data/margins.h"
#include "model/cell_walker.h"
#include "model/family_choice.h"

namespace boxclust {

class Likelihood {
 public:
  // `exposure` is null or has a number for each stored cell. The baseline starts as a rough guess.
  Likelihood(const Tensor& tensor, const Margins& margins, const double* exposure,
             const FamilyChoice& choice, const BaselineTerms& baseline, const Context& context);
  Likelihood(const Likelihood&) = delete;
  Likelihood& operator=(const Likelihood&) = delete;

  const CellStore& store() const { return store_; }
  const Expectation& expectation() const { return expectation_; }
  // change(the expectation) may alter anything but the interactions, and the weights of modes other
  // than `mode`.
  template <class Change>
  void change_mode(std::size_t mode, Change change) {
    change(expectation_);
    settle_mode(mode);
  }
  // Combines each weight of an interaction with its step.
  void change_interaction(std::size_t term, const std::vector<float>& steps);
  // Goes back to an earlier expectation.
  void restore(const Expectation& earlier);

  CellWalker make_walker() const { return {store_, expectation_, grid_, context}; }
  CellWalker& walker(std::size_t worker);

  // The rest are for the team's leader. The answers of each whole slice of `mode`, or in a sparse
  // store of the slices of some `members` alone.
  std::vector<Answers> sum_mode(Question question, std::size_t mode, const Cover& cover,
                                const Elements* members = nullptr);
  Answers sum_all(Question question, const Cover& cover);
  // Disjoint boxes that make up the tensor, to be read along `mode`. They never depend on the
  // threads.
  std::vector<Box> parts(std::size_t mode) const;
  std::size_t longest_mode() const;

  const Context& context;
  const BaselineTerms terms;
  // Whether the Gaussian variance is fixed, because most cells are equal.
  const bool fixed_scale;

 private:
  void settle_mode(std::size_t mode);

  CellStore store_;
  Expectation expectation_;
  WeightGrid grid_;
  std::vector<std::optional<CellWalker>> walkers_;
};

}  // namespace boxclust

#endif
