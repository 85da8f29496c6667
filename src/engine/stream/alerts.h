// This is the method behind dense_alert(). It follows the best box in a sliding window over a log
// of events, and reports the moments at which its score peaks. With no baseline, it is DenseAlert.
#ifndef BOXCLUST_STREAM_ALERTS_H
#define BOXCLUST_STREAM_ALERTS_H

#include <map>
#include <unordered_set>

#include "stream/monitor.h"

namespace boxclust {

class Alerts {
 public:
  using Report = std::function<void(std::size_t)>;

  // Finds at most `count` alerts among events that have times. report(done) counts up to twice
  // their number.
  Alerts(const Stream::Settings& settings, const Monitor::Options& options, const Batch& events,
         std::size_t count, const Poll& poll, const Report& report);
  Alerts(const Alerts&) = delete;
  Alerts& operator=(const Alerts&) = delete;

  std::vector<double> scores;        // of the box, after each event
  std::vector<double> event_scores;  // only against history
  // For each alert, the highest first: the event at its peak, its first and last, and its box.
  Elements peaks;
  Elements starts;
  Elements ends;
  std::vector<Finding> boxes;

 private:
  void note_box(const Monitor& monitor, std::size_t row, const Poll& poll);
  void follow_densest(const Stream::Settings& settings, const Monitor::Options& options,
                      Batch events, std::size_t count, const Poll& poll, const Report& report);
  void follow_history(Monitor& monitor, const Batch& events, const Poll& poll,
                      const Report& report);
  std::pair<Index, Index> episode(Index peak, const double* times, double window) const;
  void choose_peaks(const double* times, double window, std::size_t count);
  void describe(const Batch& events, double window, const Elements& undirected, const Poll& poll);

  std::map<Index, Finding> noted_;  // by event
  // For each alert, the first and last events at which its box was noted.
  std::vector<std::pair<Index, Index>> episodes_;
  // A stream forgets labels, so the boxes view these copies.
  std::unordered_set<std::string> labels_;
};

}  // namespace boxclust

#endif
