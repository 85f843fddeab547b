// Threads that pass exceptions to their caller, and leave signals to the program's own thread.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "hypersample/inference/any_executor.hpp"
#include "hypersample/io/detail/os/signals.hpp"

namespace hypersample::io {

namespace detail {

/// Threads beside the caller's, which take on whatever work there is. The owner's state is guarded
/// by the lock.
class Helpers {
 public:
  using Lock = std::unique_lock<std::mutex>;

  /// `step(lock)` does some work, during which it may unlock, or returns false if there is none.
  Helpers(int count, const std::function<bool(Lock&)>& step) {
    const BlockedSignals inherited;
    for (int i = 0; i < count; ++i) {
      threads_.emplace_back([this, step] {
        for (Lock own = lock(); !stopping_;) {
          if (!step(own)) wait(own);
        }
      });
    }
  }
  Helpers(const Helpers&) = delete;
  Helpers& operator=(const Helpers&) = delete;

  ~Helpers() {
    Lock own = lock();
    stopping_ = true;
    announce();
    own.unlock();
    for (std::thread& thread : threads_) thread.join();
  }

  Lock lock() { return Lock(mutex_); }

  /// Ends every `wait`. The caller holds the lock.
  void announce() {
    ++changes_;
    changed_.notify_all();
  }

  /// Stays awake at first: waking a thread takes as long as many a task.
  void wait(Lock& own) {
    using namespace std::chrono;
    const unsigned seen = changes_;
    own.unlock();
    const auto end = steady_clock::now() + 100us;
    while (changes_ == seen && steady_clock::now() < end) std::this_thread::yield();
    own.lock();
    changed_.wait(own, [&] { return changes_ != seen; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<unsigned> changes_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

/// Runs loops, also from within each other: a thread with nothing to do joins an open one.
class ThreadPool {
 public:
  explicit ThreadPool(int threads)
      : threads_(threads), helpers_(threads - 1, [this](Lock& lock) { return help(lock, 0); }) {}

  void run(int count, const AnyExecutor::Body& body) {
    Loop loop{&body, count};
    Lock lock = helpers_.lock();
    loop.number = ++opened_;
    loops_.push_back(&loop);
    if (count > 1) helpers_.announce();
    join(loop, lock);
    // An older loop's task could be long, and would hold up whatever waits for this loop.
    while (loop.active > 0) {
      if (!help(lock, loop.number)) helpers_.wait(lock);
    }
    std::erase(loops_, &loop);
    if (loop.error) std::rethrow_exception(loop.error);
  }

 private:
  using Lock = Helpers::Lock;

  struct Loop {
    const AnyExecutor::Body* body;
    int end;  // lowered to an index that fails
    std::atomic<int> next = 0;
    std::atomic<bool> failed = false;
    int workers = 0, active = 0;
    std::size_t number = 0;
    std::exception_ptr error{};
  };

  bool help(Lock& lock, std::size_t newer_than) {
    const auto open = std::ranges::find_if(loops_, [&](const Loop* loop) {
      return loop->number > newer_than && loop->next < loop->end && loop->workers < threads_;
    });
    if (open == loops_.end()) return false;
    join(**open, lock);
    return true;
  }

  void join(Loop& loop, Lock& lock) {
    const int worker = loop.workers++;
    const int end = loop.end;
    ++loop.active;
    lock.unlock();
    int index = 0;
    std::exception_ptr error;
    try {
      while (!loop.failed && (index = loop.next++) < end) (*loop.body)(index, worker);
    } catch (...) {
      loop.failed = true;
      error = std::current_exception();
    }
    lock.lock();
    if (error && index < loop.end) {
      loop.end = index;
      loop.error = error;
    }
    if (--loop.active == 0 && worker > 0) helpers_.announce();
  }

  int threads_;
  std::size_t opened_ = 0;
  std::vector<Loop*> loops_;
  Helpers helpers_;
};

}  // namespace detail

/// An executor on `threads` threads, the caller's among them, which its copies share. Indices are
/// handed out in rising order as threads come free. The exception of the lowest index is rethrown.
inline AnyExecutor thread_executor(int threads) {
  struct OnPool {
    int threads;
    std::shared_ptr<detail::ThreadPool> pool = std::make_shared<detail::ThreadPool>(threads);

    [[nodiscard]] int workers() const { return threads; }
    void operator()(int count, const AnyExecutor::Body& body) const { pool->run(count, body); }
  };
  return threads > 1 ? AnyExecutor(OnPool{threads}) : AnyExecutor();
}

}  // namespace hypersample::io
