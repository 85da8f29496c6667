// This is DenseAlert, the method behind dense_alert(). It follows the densest box in a sliding
// window over a log of events, and reports the moments at which its score peaks.
#ifndef BOXCLUST_STREAM_ALERTS_H
#define BOXCLUST_STREAM_ALERTS_H

#include <set>

#include "stream/stream.h"

namespace boxclust {

class Alerts {
 public:
  // Finds at most `count` peaks among events that have times. The events are read twice, so
  // report(done) counts up to twice their number.
  Alerts(const Stream::Settings& settings, Batch events, std::size_t count, const Poll& poll,
         const std::function<void(std::size_t)>& report);
  Alerts(const Alerts&) = delete;
  Alerts& operator=(const Alerts&) = delete;

  std::vector<double> scores;   // after each event
  Elements peaks;               // their events, the highest first
  std::vector<DenseBox> boxes;  // at each peak

 private:
  // A stream forgets a label when its events expire, so the boxes view these copies.
  std::set<std::string> labels_;
};

}  // namespace boxclust

#endif
