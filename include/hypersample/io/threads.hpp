// An executor on threads that pass exceptions to their caller.
#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <memory>
#include <mutex>

#include "hypersample/inference/any_executor.hpp"
#include "hypersample/io/detail/os/team.hpp"

namespace hypersample::io {

namespace detail {

class ThreadExecutor {
 public:
  explicit ThreadExecutor(int threads) : shared_(std::make_shared<Shared>(threads)) {}

  [[nodiscard]] int workers() const { return shared_->team.size(); }

  void operator()(int count, const AnyExecutor::Body& body) const {
    Loop loop{&body, count};
    const auto run = [&] {
      tbb::task_group group;
      for (int worker = 1; worker < std::min(count, workers()); ++worker) {
        shared_->team.start(group, [&loop, worker] { loop.work(worker); });
      }
      loop.work(0);
      shared_->team.finish(group);
    };
    // While it waits, an inner loop must not take on an outer one's task, which could be long.
    const bool inner = shared_->open_loops++ > 0;
    shared_->team.inside([&] { inner ? tbb::this_task_arena::isolate(run) : run(); });
    --shared_->open_loops;
    if (loop.error) std::rethrow_exception(loop.error);
  }

 private:
  struct Shared {
    explicit Shared(int threads) : team(threads) {}

    Team team;
    std::atomic<int> open_loops = 0;
  };

  struct Loop {
    const AnyExecutor::Body* body;
    std::atomic<int> end;  // lowered to an index that fails
    std::atomic<int> next = 0;
    std::mutex failing{};
    std::exception_ptr error{};

    void work(int worker) {
      for (int index = next++; index < end; index = next++) {
        try {
          (*body)(index, worker);
        } catch (...) {
          const std::lock_guard lock(failing);
          if (index < end) end = index, error = std::current_exception();
        }
      }
    }
  };

  std::shared_ptr<Shared> shared_;
};

}  // namespace detail

/// An executor on `threads` threads, the caller's among them, but on no more than there are
/// processors. Its copies share them, and so do loops within loops. Indices are handed out in
/// rising order as threads come free. The exception of the lowest index is rethrown.
/// Throws `std::system_error` if the system refuses a thread.
inline AnyExecutor thread_executor(int threads) {
  return threads > 1 ? AnyExecutor(detail::ThreadExecutor(threads)) : AnyExecutor();
}

}  // namespace hypersample::io
