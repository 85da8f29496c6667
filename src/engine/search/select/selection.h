// A Selection is the state of the stepwise regression: the boxes chosen so far, the residual sum of
// squares (RSS), and the gain of each candidate given the chosen boxes.
#ifndef BOXCLUST_SEARCH_SELECT_SELECTION_H
#define BOXCLUST_SEARCH_SELECT_SELECTION_H

#include <memory>
#include <optional>

#include "model/measure.h"
#include "search/select/table.h"

namespace boxclust {

// Sums count both directions of an edge.
class Selection {
 public:
  struct Change {
    Index box;
    double old_gain;
  };

  Selection(const Shifted& shifted, const std::vector<Box>& boxes, const Context& context);

  const std::vector<Index>& chosen() const { return chosen_; }
  const BoxMeasure& measure(Index box) const { return measures_[box]; }
  // The RSS with the first `count` chosen boxes.
  double rss(std::size_t count) const { return rss_[count]; }
  double rss() const { return rss_.back(); }
  // Below this, a gain or an RSS is taken for rounding. A lower share would let rounding add boxes,
  // and a higher one would lose faint boxes.
  double negligible() const { return 1e-11 * rss_[0]; }
  // How much lower the RSS is with this box than without it, the other chosen boxes staying.
  double gain(Index box) const { return gains_[box]; }

  // Whether push() would have much to build, which prepare() can do for several boxes at once,
  // unless their tiles are too many to hold.
  bool is_worth_preparing(Index box) const;
  void prepare(const std::vector<Index>& boxes);
  void push(Index box);
  // The gains that the last push changed.
  const std::vector<Change>& last_changes() const { return changes_.back(); }
  // Undoes the last push, and gives its changes.
  std::vector<Change> pop();
  // Stops keeping the gain of a box that is not chosen and never will be.
  void retire(Index box);

 private:
  struct Tools {
    Measurer measurer;
    Partitioner partitioner;
    std::vector<std::uint8_t> listed;
  };

  void index_elements();
  Tools& tools(std::size_t worker);
  std::vector<Index> neighbours(Index box, std::vector<std::uint8_t>& listed) const;
  // A box with too many tiles comes in parts, unless only a table of the whole is of use.
  using UseTable = std::function<void(Table&& table, bool whole)>;
  void tabulate(Index box, std::size_t worker, bool only_whole, const UseTable& use);
  void store(Index box, Table table);
  void discard(Index box);
  void update_gains(Table& table, double effect);

  const Context& context_;
  const std::vector<Box>& boxes_;
  CellIndex index_;
  const Shifted& shifted_;
  std::vector<std::optional<Tools>> tools_;
  std::vector<BoxMeasure> measures_;
  std::vector<double> effects_;
  std::vector<double> gains_;
  std::vector<Standing> standings_;
  std::vector<Index> chosen_;
  std::vector<double> rss_;
  std::vector<std::vector<Change>> changes_;
  // The boxes that hold each element: by mode, the runs of `holders_` that `holder_begin_` marks.
  std::vector<std::vector<std::size_t>> holder_begin_;
  std::vector<std::vector<Index>> holders_;

  // A removal makes the selection push the same small boxes again.
  std::vector<std::unique_ptr<Table>> cache_;
  std::size_t cached_bytes_ = 0;
  std::size_t cache_budget_;
  Lifter lifter_;
};

}  // namespace boxclust

#endif
