#include "search/refine/small_boxes.h"

#include "search/refine/pairs.h"

namespace boxclust {

namespace {

// Pairs are tried this many at a time, so that a box that is found rules out its other pairs.
constexpr std::size_t kBatch = 8;
// The search ends after this many batches in a row without a box, for each unit of effort.
constexpr double kIdleBatches = 4;
// Evidence here is only a guess at the test's own, so a box gets the benefit of this much doubt.
constexpr double kDoubt = 1.15;
// To take another's place, a box needs this many times the evidence that its search costs, and this
// many times the other's evidence in each cell.
constexpr double kFarBeyondChance = 1.5;
constexpr double kMuchSharper = 2;

class SmallSearch {
 public:
  SmallSearch(const Model& model, const Prices& prices, std::vector<Fitted> kept,
              double work_per_refit, const Context& context)
      : model_(model),
        work_per_refit_(work_per_refit),
        prices_(prices),
        context_(context),
        boxes_(std::move(kept)),
        large_(boxes_.size()),
        cover_(model.constraints.dim),
        refitters_(model, context) {
    for (const Fitted& box : boxes_) gain_ += box.gain;
    cover_.assign(boxes_);
  }

  // Finds up to `count` boxes. Tells whether it was cut short.
  bool grow(std::size_t count, double alpha, double effort) {
    context_.team.begin_stage("Seeking small boxes", 0);
    Pairs pairs = find_pairs(model_, cover_, effort, context_.team);
    auto next = pairs.proposals.begin();
    double idle = 0;
    while (idle < kIdleBatches * effort && next != pairs.proposals.end() &&
           boxes_.size() < large_ + count) {
      std::vector<Proposal> batch;
      for (; batch.size() < kBatch && next != pairs.proposals.end(); ++next) {
        if (!is_mostly_found(next->box)) batch.push_back(std::move(*next));
      }
      const double before = refitters_.work();
      // A batch that costs more than its share counts for several.
      const bool found = add_from(batch, alpha);
      idle = found ? 0
                   : idle + std::max(1.0,
                                     (refitters_.work() - before) / (kBatch * work_per_refit_ / 2));
    }
    return pairs.cut_short || (idle == 0 && next != pairs.proposals.end());
  }

  std::optional<std::vector<Fitted>> share_places(std::size_t max_boxes) {
    const auto first_small = boxes_.begin() + static_cast<std::ptrdiff_t>(large_);
    std::stable_sort(first_small, boxes_.end(), [&](const Fitted& a, const Fitted& b) {
      return evidence(a) - cost(a) > evidence(b) - cost(b);
    });
    std::vector<Fitted> summary(boxes_.begin(), first_small);
    // The boxes that gain most keep their places whatever comes.
    std::stable_sort(summary.begin(), summary.end(),
                     [](const Fitted& a, const Fitted& b) { return a.gain > b.gain; });
    const auto safe = static_cast<std::ptrdiff_t>((max_boxes + 1) / 2);
    std::size_t given = 0;
    bool changed = false;
    for (auto box = first_small; box != boxes_.end(); ++box) {
      if (summary.size() >= max_boxes) {
        if (4 * given >= max_boxes || evidence(*box) < kFarBeyondChance * cost(*box)) continue;
        const auto faintest = std::min_element(
            summary.begin() + safe, summary.end(),
            [&](const Fitted& a, const Fitted& b) { return sharpness(a) < sharpness(b); });
        if (faintest == summary.end() || sharpness(*box) < kMuchSharper * sharpness(*faintest))
          continue;
        summary.erase(faintest);
        ++given;
      }
      summary.push_back(*box);
      changed = true;
    }
    if (!changed) return std::nullopt;
    return summary;
  }

 private:
  double evidence(const Fitted& box) const {
    return model_.evidence(box, gain_) / model_.constraints.price_factor;
  }
  double cost(const Fitted& box) const { return log_choices(box.box, model_.constraints); }
  double sharpness(const Fitted& box) const {
    return evidence(box) / count_cells(box.box, model_.constraints.undirected);
  }

  bool is_mostly_found(const Box& box) const {
    return std::any_of(boxes_.begin() + static_cast<std::ptrdiff_t>(large_), boxes_.end(),
                       [&](const Fitted& found) { return share_inside(box, found.box) > 0.5; });
  }

  bool add_from(const std::vector<Proposal>& batch, double alpha) {
    std::vector<Fitted> grown(batch.size());
    context_.team.for_each(batch.size(), [&](std::size_t k, std::size_t worker) {
      grown[k] = refitters_[worker].refit(batch[k], cover_, kNoBox, prices_, work_per_refit_);
    });
    const auto is_wanted = [&](const Fitted& box) {
      return !box.box.empty() && kDoubt * evidence(box) > cost(box) - std::log(alpha);
    };
    grown.erase(std::remove_if(grown.begin(), grown.end(), std::not_fn(is_wanted)), grown.end());
    std::stable_sort(grown.begin(), grown.end(), [&](const Fitted& a, const Fitted& b) {
      return evidence(a) - cost(a) > evidence(b) - cost(b);
    });
    const std::size_t before = boxes_.size();
    for (Fitted& box : grown) {
      if (boxes_.size() > before) box.gain = refitters_[0].measure(box, cover_, kNoBox);
      if (!is_wanted(box) || is_mostly_found(box.box)) continue;
      boxes_.push_back(std::move(box));
      cover_.assign(boxes_);
    }
    return boxes_.size() > before;
  }

  const Model& model_;
  double work_per_refit_;
  const Prices& prices_;
  const Context& context_;
  // The first `large_` were given.
  std::vector<Fitted> boxes_;
  std::size_t large_;
  double gain_ = 0;
  Cover cover_;
  Refitters refitters_;
};

}  // namespace

SmallBoxes add_small_boxes(const Model& model, const Search& large, std::vector<Fitted> kept,
                           std::size_t max_boxes, double alpha, double effort,
                           const Context& context) {
  const std::size_t places =
      std::max(max_boxes - std::min(max_boxes, kept.size()), max_boxes / 4 + 1);
  SmallSearch search(model, large.prices(), std::move(kept), large.work_per_refit(), context);
  const bool cut_short = search.grow(places, alpha, effort);
  return {search.share_places(max_boxes), cut_short};
}

}  // namespace boxclust
