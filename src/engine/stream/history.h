// A History scores the events in a sliding window against the stream's own past. An event joins
// the past when it leaves the window. Each cell and each element has a tally of both, and its
// surprise is how far its part of the window exceeds its part of the past.
#ifndef BOXCLUST_STREAM_HISTORY_H
#define BOXCLUST_STREAM_HISTORY_H

#include "stream/stream.h"

namespace boxclust {

class History {
 public:
  explicit History(Stream::Settings chosen);
  History(const History&) = delete;
  History& operator=(const History&) = delete;

  // As Stream::push().
  void push(const Batch& batch, const Poll& poll, const std::function<void(std::size_t)>& after);

  // Of the latest event: the suspicion of its cell plus that of each of its elements.
  double score() const { return score_; }
  // Peels the window, with each cell weighed by its surprise. The score is their sum over the
  // number of elements, and the mass is the box's weight in the window.
  DenseBox box(const Poll& poll) const;
  double mass(const DenseBox& box) const { return total(box, &Tally::held); }
  // The weight that the past predicts for these members in the window.
  double expected(const DenseBox& box) const { return exposure() * total(box, &Tally::past); }
  double events() const { return events_; }
  std::size_t cells() const { return cells_.size(); }

  std::string save() const;
  static std::unique_ptr<History> load(std::string_view bytes);

  Stream::Settings settings;

 private:
  struct Tally {
    double held = 0;  // in the window
    double past = 0;
    double unusual = 0;      // the weight that left the window and was kept out of the past
    std::uint64_t runs = 0;  // in the queue, so that `held` returns to exactly 0
  };
  struct Slice {
    std::string label;
    Index mode = kNone;  // if free
    Tally tally;
  };
  // Successive events with one cell and one time.
  struct Run {
    double time;
    double weight;
    double ordinary;  // the part of the weight that will join the past
    Index entry;
  };

  static double suspicion(const Tally& tally, double exposure, double plain);
  double exposure() const;
  double total(const DenseBox& box, double Tally::*part) const;
  template <class Visit>
  void each_tally(Index entry, const Visit& visit) {
    visit(whole_);
    visit(tallies_[entry]);
    for (std::size_t mode = 0; mode < cells_.modes(); ++mode)
      visit(slices_[cells_.cell(entry)[mode]].tally);
  }
  Index intern(std::size_t mode, std::string_view label);
  Index enter(const Index* cell);
  void check_whole() const;
  void check_rows(const Batch& batch) const;
  void advance(double time);
  void forget();
  void add(Index entry, double weight);

  CellTable cells_;
  std::vector<Tally> tallies_;  // by entry
  // A deque never moves its items, so the map can view their labels.
  std::deque<Slice> slices_;
  std::vector<std::unordered_map<std::string_view, Index>> by_label_;
  Elements free_;
  Tally whole_;
  std::deque<Run> queue_;
  double now_ = -std::numeric_limits<double>::infinity();
  // These two are in windows, and leave out the times at which the window was empty.
  double age_ = 0;  // of the stream, halved whenever the past is
  double since_halving_ = 0;
  double events_ = 0;
  double weighted_events_ = 0;
  double weight_ = 0;  // of all events ever
  double score_ = 0;
  std::uint64_t halvings_ = 0;
  // Set while an event is half done, so it stays set if memory runs out.
  bool torn_ = false;

  // Zero between calls of box(), which would otherwise take time for every label of the past.
  mutable std::vector<double> sums_;
  mutable std::vector<bool> listed_;
};

}  // namespace boxclust

#endif
