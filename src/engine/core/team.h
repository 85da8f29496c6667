// A Team is the threads of one engine call, which the host supplies. One thread, the leader, runs
// the method and hands out jobs, and the others serve. The team also carries interrupts, progress
// and random draws between the engine and the host.
#ifndef BOXCLUST_CORE_TEAM_H
#define BOXCLUST_CORE_TEAM_H

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <utility>
#include <vector>

namespace boxclust {

// Passes over cells go in jobs of this many. Smaller jobs share out more evenly and notice an
// interrupt sooner, and larger ones cost less to hand out. Sums of doubles are added job by job, so
// a change here can reach their last bit.
constexpr std::size_t kCellsPerJob = std::size_t{1} << 16U;

constexpr std::size_t jobs_for(std::size_t cells) {
  return (cells + kCellsPerJob - 1) / kCellsPerJob;
}

// Long work on a single thread calls this often, and it throws if the user has interrupted.
using Poll = std::function<void()>;

// Thrown by Team::check() to unwind a call that has been stopped.
class Stopped : public std::exception {};

class Team {
 public:
  // Draws, without replacement, `count` of the whole numbers below `size`.
  using Sampler = std::function<std::vector<std::size_t>(std::size_t size, std::size_t count)>;
  using Job = std::function<void(std::size_t job, std::size_t worker)>;

  struct Progress {
    const char* stage;
    std::size_t done;
    std::size_t total;  // 0 if unknown
  };

  Team(std::size_t size, Sampler sampler) : size_(size), sampler_(std::move(sampler)) {}

  std::size_t size() const { return size_; }

  // For the leader. Runs every job once, on a worker below size(), and rethrows the first failure.
  void for_each(std::size_t jobs, const Job& job);
  // The same over ranges of at most `step` items: run(from, to, worker).
  template <class Run>
  void for_ranges(std::size_t items, std::size_t step, Run run) {
    for_each((items + step - 1) / step, [&](std::size_t job, std::size_t worker) {
      run(job * step, (job + 1) * step < items ? (job + 1) * step : items, worker);
    });
  }
  std::vector<std::size_t> sample(std::size_t size, std::size_t count) const {
    return sampler_(size, count);
  }
  void begin_stage(const char* stage, std::size_t total);
  void dismiss();

  // For the other threads: takes jobs until the leader dismisses the team.
  void serve(std::size_t worker);

  // For any thread.
  void stop() { stopped_.store(true); }
  void check() const {
    if (stopped_.load(std::memory_order_relaxed)) throw Stopped();
  }
  void report(std::size_t done) { done_.store(done, std::memory_order_relaxed); }
  Progress progress() const { return {stage_.load(), done_.load(), total_.load()}; }

 private:
  void work(std::size_t worker);
  void announce();
  void await_round(std::size_t seen);

  std::size_t size_;
  Sampler sampler_;
  const Job* job_ = nullptr;
  std::size_t jobs_ = 0;
  std::exception_ptr failure_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::atomic<bool> stopped_{false};
  std::atomic<bool> dismissed_{false};
  std::atomic<const char*> stage_{"Preparing"};
  std::atomic<std::size_t> total_{0};
  // What changes with every job stays off the cache line that check() reads.
  alignas(64) std::atomic<std::size_t> next_{0};
  std::atomic<std::size_t> done_{0};
  alignas(64) std::atomic<std::size_t> round_{0};
  std::atomic<bool> open_{false};
  std::atomic<int> busy_{0};
  std::atomic<int> asleep_{0};
};

}  // namespace boxclust

#endif
