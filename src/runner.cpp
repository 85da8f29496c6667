#include "runner.h"

#include <R_ext/Random.h>
#include <RcppParallel.h>

#include <chrono>
#include <optional>
#include <thread>

namespace boxclust {
namespace {

// The first to run is the leader and the others serve, so it is right however many run at once.
class Slots : public RcppParallel::Worker {
 public:
  Slots(Team& team, std::function<void()> lead) : team_(team), lead_(std::move(lead)) {}

  void operator()(std::size_t begin, std::size_t end) override {
    for (std::size_t slot = begin; slot < end; ++slot) {
      const std::size_t worker = arrivals_++;
      if (worker == 0) {
        lead_();
        team_.dismiss();
      } else {
        team_.serve(worker);
      }
    }
  }

 private:
  Team& team_;
  std::function<void()> lead_;
  std::atomic<std::size_t> arrivals_{0};
};

// Floyd's algorithm, on R's generator.
std::vector<std::size_t> draw(std::size_t size, std::size_t count) {
  std::vector<bool> seen(count > 1 ? size : 0);
  std::vector<std::size_t> picks(count);
  // A damaged .Random.seed is an R error, which must not jump over the engine's thread.
  Rcpp::unwindProtect([&] {
    GetRNGstate();
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t last = size - count + i;
      const auto pick = static_cast<std::size_t>(R_unif_index(static_cast<double>(last + 1)));
      picks[i] = i == 0 || !seen[pick] ? pick : last;
      if (count > 1) seen[picks[i]] = true;
    }
    PutRNGstate();
    return R_NilValue;
  });
  return picks;
}

// The engine runs on a thread of its own. R's thread checks for interrupts, shows progress and
// draws random numbers for it.
class Call {
 public:
  explicit Call(std::size_t threads)
      : team_(threads,
              [this](std::size_t size, std::size_t count) { return request_draw(size, count); }) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  ~Call() {
    team_.stop();
    signal([&] { abandoned_ = true; });
    if (thread_.joinable()) thread_.join();
  }

  void start(const Kernels& kernels, const std::function<void(const Context&)>& work) {
    thread_ = std::thread([&] {
      Slots slots(team_, [&] { guard([&] { work(Context{team_, kernels}); }); });
      // One thread never enters TBB, which a forked child must not do.
      if (team_.size() == 1) {
        slots(0, 1);
      } else {
        guard([&] {
          RcppParallel::parallelFor(0, team_.size(), slots, 1, static_cast<int>(team_.size()));
        });
      }
      signal([&] { finished_ = true; });
    });
  }

  void attend(const Rcpp::Function& show_progress) {
    std::unique_lock<std::mutex> lock(mutex_);
    while (!finished_) {
      const bool woken =
          changed_.wait_for(lock, kPollInterval, [&] { return finished_ || request_; });
      if (request_) {
        picks_ = draw(request_->first, request_->second);
        request_.reset();
        changed_.notify_all();
      }
      if (finished_) break;
      lock.unlock();
      check_interrupt();
      const Team::Progress now = team_.progress();
      if (!woken)
        show_progress(now.stage, static_cast<double>(now.done), static_cast<double>(now.total));
      lock.lock();
    }
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  template <class Change>
  void signal(Change change) {
    const std::lock_guard<std::mutex> lock(mutex_);
    change();
    changed_.notify_all();
  }

  // The tinythread back end would swallow an exception.
  template <class Action>
  void guard(Action action) {
    try {
      action();
    } catch (...) {
      signal([&] { failure_ = std::current_exception(); });
    }
  }

  std::vector<std::size_t> request_draw(std::size_t size, std::size_t count) {
    std::unique_lock<std::mutex> lock(mutex_);
    request_ = {size, count};
    changed_.notify_all();
    changed_.wait(lock, [&] { return !request_ || abandoned_; });
    if (abandoned_) throw Stopped();
    return std::move(picks_);
  }

  Team team_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<std::pair<std::size_t, std::size_t>> request_;
  std::vector<std::size_t> picks_;
  std::exception_ptr failure_;
  bool finished_ = false;
  bool abandoned_ = false;
  std::thread thread_;
};

}  // namespace

void check_interrupt() {
  Rcpp::unwindProtect([] {
    R_CheckUserInterrupt();
    return R_NilValue;
  });
}

void run(const Rcpp::List& settings, const std::function<void(const Context&)>& work) {
  const Instructions instructions =
      Rcpp::as<bool>(settings["simd"]) ? widest_instructions() : Instructions::kPortable;
  const Rcpp::Function show_progress = settings["progress"];
  Call call(static_cast<std::size_t>(Rcpp::as<int>(settings["threads"])));
  call.start(kernels_for(instructions), work);
  call.attend(show_progress);
}

void run_over(std::size_t items, const Rcpp::List& settings,
              const std::function<void(const Context&)>& work) {
  if (items > kCellsPerJob) {
    run(settings, work);
    return;
  }
  Team alone(1, nullptr);
  work(Context{alone, kernels_for(Instructions::kPortable)});
}

}  // namespace boxclust
