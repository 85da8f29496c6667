#include "core/team.h"

#include <chrono>
#include <thread>

namespace boxclust {

namespace {

// How often a waiting thread looks before it gives way. More catch the next job sooner, and burn
// processor time when none comes.
constexpr int kSpins = 8192;

// Watches for a few microseconds, since even yielding the processor takes about one.
template <class Test>
bool comes_true(Test test) {
  for (int spin = 0; spin < kSpins; ++spin) {
    if (test()) return true;
  }
  return false;
}

}  // namespace

void Team::for_each(std::size_t jobs, const Job& job) {
  if (jobs <= 1 || size_ == 1) {
    for (std::size_t i = 0; i < jobs; ++i) {
      check();
      job(i, 0);
    }
    return;
  }
  job_ = &job;
  jobs_ = jobs;
  next_.store(0);
  open_.store(true);
  announce();
  work(0);
  open_.store(false);
  while (!comes_true([&] { return busy_.load() == 0; })) std::this_thread::yield();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Team::work(std::size_t worker) {
  try {
    for (std::size_t i = next_++; i < jobs_; i = next_++) {
      check();
      (*job_)(i, worker);
    }
  } catch (...) {
    next_.store(jobs_);
    const std::lock_guard<std::mutex> lock(mutex_);
    if (!failure_) failure_ = std::current_exception();
  }
}

void Team::announce() {
  ++round_;
  if (asleep_.load() == 0) return;
  const std::lock_guard<std::mutex> lock(mutex_);
  wake_.notify_all();
}

// Rounds can be microseconds apart, less than a wake-up takes, so a thread spins before it sleeps.
void Team::await_round(std::size_t seen) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(1);
  do {
    if (comes_true([&] { return round_.load() != seen; })) return;
    std::this_thread::yield();
  } while (std::chrono::steady_clock::now() < deadline);
  std::unique_lock<std::mutex> lock(mutex_);
  ++asleep_;
  wake_.wait(lock, [&] { return round_.load() != seen; });
  --asleep_;
}

void Team::serve(std::size_t worker) {
  for (;;) {
    const std::size_t seen = round_.load();
    if (dismissed_.load()) return;
    ++busy_;
    if (open_.load()) work(worker);
    --busy_;
    await_round(seen);
  }
}

void Team::dismiss() {
  dismissed_.store(true);
  announce();
}

void Team::begin_stage(const char* stage, std::size_t total) {
  done_.store(0);
  total_.store(total);
  stage_.store(stage);
}

}  // namespace boxclust
