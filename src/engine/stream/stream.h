// A Stream is what dense_stream() makes. It adds to DenseStream what the user sees: labels, batches
// of events, a sliding window after which events expire, and saving.
#ifndef BOXCLUST_STREAM_STREAM_H
#define BOXCLUST_STREAM_STREAM_H

#include <deque>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

#include "stream/dense_stream.h"

namespace boxclust {

struct Batch {
  std::size_t size = 0;
  std::vector<std::vector<std::string_view>> labels;  // by mode
  std::vector<const int*> codes;                      // each row's label, from 1
  const double* weights = nullptr;
  const double* times = nullptr;  // or none
  const int* rows = nullptr;      // the user's numbers for the rows, if they were reordered
};

struct DenseBox {
  std::vector<std::vector<std::string_view>> members;
  double mass = 0;
  double score = 0;
};

class Stream {
 public:
  struct Settings {
    std::vector<std::string> modes;
    double window = std::numeric_limits<double>::infinity();
    // The host's notes on the units of the window and of the times.
    Index window_unit = 0;
    Index time_unit = 0;
  };

  explicit Stream(Settings chosen);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  // Refuses a bad batch before it changes anything. after(row) follows each event. If it or
  // `poll` throws, the events so far stay.
  void push(const Batch& batch, const Poll& poll, const std::function<void(std::size_t)>& after);
  // Batch peeling, for a stream with no events yet. A cell is the total of its rows.
  void peel(const Batch& batch, const Poll& poll);

  DenseBox box() const;
  double score() const { return dense_.box().score(); }
  const DenseStream& dense() const { return dense_; }
  std::string_view label(Index slice) const { return slices_[slice].label; }
  std::size_t known_labels() const { return slices_.size() - free_.size(); }
  double events() const { return events_; }

  std::string save() const;
  static std::unique_ptr<Stream> load(std::string_view bytes);
  // `body`, then its checksum.
  static std::string sealed(std::string_view body);

  Settings settings;

 private:
  struct Slice {
    std::string label;
    Index mode = kNone;  // if free
    bool pinned = false;
  };
  struct Event {
    Weight weight;
    double time;
    Index entry;
  };
  class Pins;

  bool windowed() const { return std::isfinite(settings.window); }
  bool expired(double time, double now) const { return time + settings.window < now; }
  Index intern(std::size_t mode, std::string_view label);
  void release(Index slice);
  void check_whole() const;
  void check_rows(const Batch& batch, bool ordered) const;
  void check_balances(const Batch& batch, const Pins& pins, const Poll& poll) const;
  void expire(double now, const Poll& poll);
  void expire_together(std::size_t count, const Poll& poll);
  void apply(const Index* cell, double weight, double time);

  DenseStream dense_;
  // A deque never moves its items, so the map can view their labels.
  std::deque<Slice> slices_;
  std::vector<std::unordered_map<std::string_view, Index>> by_label_;
  Elements free_;
  std::deque<Event> queue_;
  double now_ = -std::numeric_limits<double>::infinity();
  double events_ = 0;
  // Set while an event is half done, so it stays set if memory runs out.
  bool torn_ = false;
};

}  // namespace boxclust

#endif
