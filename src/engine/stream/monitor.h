// A Monitor is a stream as the user chose it: a Stream, or a History to score against the past,
// with two of its modes undirected or not.
#ifndef BOXCLUST_STREAM_MONITOR_H
#define BOXCLUST_STREAM_MONITOR_H

#include "stream/history.h"

namespace boxclust {

struct Finding : DenseBox {
  double expected = std::numeric_limits<double>::quiet_NaN();  // only against history
};

class Monitor {
 public:
  struct Options {
    bool history = false;
    Elements undirected;  // two modes, or none
  };

  Monitor(const Stream::Settings& settings, Options chosen);

  // As Stream::push(). An undirected event goes in twice, with half its weight in each direction.
  void push(const Batch& batch, const Poll& poll, const std::function<void(std::size_t)>& after);
  double score() const { return history_ ? history_->score() : stream_->score(); }
  // Both undirected modes have the same members.
  Finding box(const Poll& poll) const;

  Stream::Settings& settings() { return history_ ? history_->settings : stream_->settings; }
  const Options& options() const { return options_; }
  double events() const;
  std::size_t cells() const;
  // Null against history.
  const Stream* stream() const { return stream_.get(); }

  std::string save() const;
  static std::unique_ptr<Monitor> load(std::string_view bytes);

 private:
  Monitor() = default;

  std::size_t directions() const { return options_.undirected.empty() ? 1 : 2; }
  void push_directed(const Batch& batch, const Poll& poll,
                     const std::function<void(std::size_t)>& after);

  Options options_;
  std::unique_ptr<Stream> stream_;
  std::unique_ptr<History> history_;
};

}  // namespace boxclust

#endif
