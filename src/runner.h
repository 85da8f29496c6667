// These functions run an engine call on RcppParallel's threads. R's own thread stays free to notice
// an interrupt, show progress and draw random numbers, which no other thread may do.
#ifndef BOXCLUST_RUNNER_H
#define BOXCLUST_RUNNER_H

#include <Rcpp/Lightest>
#include <chrono>
#include <functional>

#include "core/context.h"

namespace boxclust {

// How often R's thread looks for an interrupt. More often answers sooner, and calls R more.
constexpr std::chrono::milliseconds kPollInterval{100};

// Lets R signal an interrupt or an expired time limit, and unwinds the C++ stack if it does.
// Rcpp::checkUserInterrupt() would hide the time limit's error from the caller's handlers.
void check_interrupt();

// `settings` comes from engine() in R/engine.R. `work` must not touch R.
void run(const Rcpp::List& settings, const std::function<void(const Context&)>& work);

// For a few passes over `items`, with no draw. One job's worth ends sooner than a thread starts.
void run_over(std::size_t items, const Rcpp::List& settings,
              const std::function<void(const Context&)>& work);

// For serial work on R's own thread: now and then, checks for an interrupt and shows progress.
class Pulse {
 public:
  Pulse(const Rcpp::List& settings, const char* stage, std::size_t total)
      : show_progress_(settings["progress"]), stage_(stage), total_(total) {}

  void report(std::size_t done) { done_ = done; }

  void operator()() {
    if (++beats_ % kBeatsPerLook != 0 || std::chrono::steady_clock::now() - last_ < kPollInterval)
      return;
    last_ = std::chrono::steady_clock::now();
    check_interrupt();
    show_progress_(stage_, static_cast<double>(done_), static_cast<double>(total_));
  }

 private:
  // Calls between looks at the clock. Fewer notice an interrupt sooner, and slow cheap events.
  static constexpr std::size_t kBeatsPerLook = 32;

  Rcpp::Function show_progress_;
  const char* stage_;
  std::size_t total_;
  std::size_t done_ = 0;
  std::size_t beats_ = 0;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

}  // namespace boxclust

#endif
