// What boxclust() is asked for, and what it answers.
#ifndef BOXCLUST_METHODS_FINDINGS_H
#define BOXCLUST_METHODS_FINDINGS_H

#include <optional>

#include "geometry/cover.h"
#include "model/constraints.h"
#include "model/expectation.h"
#include "model/summary.h"
#include "test/allowance.h"

namespace boxclust {

// The boxes of a thinned copy of a large tensor, in the tensor's own elements.
struct Preview {
  // In the fuzzy family, an effect is in the data's units.
  std::vector<Fitted> boxes;
  // Those of them that were tested, and are more than busy.
  std::vector<Fitted> cleared;
  Elements thinned_modes;
  // Whether even the weakest box was far beyond chance. If not, others like it may have been
  // missed.
  bool is_clear = false;
};

struct Wanted {
  std::size_t max_boxes;
  double alpha;
  double effort;
  Constraints constraints;
  // The modes whose elements have an order, as days have.
  Elements ordered;
  // Whether two modes that are not undirected have symmetric values.
  bool mirrored = false;
  // Set by find_boxes(), once it has seen the data.
  const Allowance* allowance = nullptr;
  std::optional<Preview> preview = std::nullopt;
  // Whether the boxes will have to be more than busy, too.
  bool against_busy = false;
  // Whether these findings will be the preview of a larger tensor.
  bool for_preview = false;
};

struct Findings {
  // Where the family is not fuzzy, its `rss` is the deviance.
  Summary summary;
  // The logarithm of each box's bound, which may pass 0. The p-value is its exponential, up to 1.
  std::vector<double> log_p;
  // In a preview, busy boxes stay, and this tells which are more than that.
  std::vector<bool> cleared;
  // The rest is empty for the fuzzy family.
  std::optional<Expectation> expectation;
  std::vector<double> effects;
  // Each box's observed mean against its expected one, as users read it: a ratio or a difference.
  std::vector<double> contrasts;
};

// With `cut_short`, more effort might have found more.
inline void say_why_it_stopped(Summary& summary, const Wanted& wanted, bool cut_short) {
  summary.stop = wanted.alpha == 1 ? Stop::kCriterion : cut_short ? Stop::kEffort : Stop::kNoise;
  if (summary.boxes.size() == wanted.max_boxes) summary.stop = Stop::kMaxBoxes;
  if (summary.rss.back() == 0 && wanted.max_boxes > 0) summary.stop = Stop::kPerfect;
}

}  // namespace boxclust

#endif
