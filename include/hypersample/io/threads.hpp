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
  explicit ThreadExecutor(int threads) : team_(std::make_shared<Team>(threads)) {}

  [[nodiscard]] int workers() const { return team_->size(); }

  void operator()(int count, const AnyExecutor::Body& body) const {
    std::atomic<int> next = 0;
    std::atomic<int> end = count;  // lowered to an index that fails
    std::mutex failing;
    std::exception_ptr error;
    const auto work = [&](int worker) {
      for (int index = next++; index < end; index = next++) {
        try {
          body(index, worker);
        } catch (...) {
          const std::lock_guard lock(failing);
          if (index < end) end = index, error = std::current_exception();
        }
      }
    };
    const auto run = [&] {
      tbb::task_group group;
      for (int worker = 1; worker < std::min(count, workers()); ++worker) {
        team_->start(group, [&work, worker] { work(worker); });
      }
      work(0);
      team_->finish(group);
    };
    // While it waits, an inner loop must not take on an outer one's task, which could be long.
    const bool inner = (*open_loops_)++ > 0;
    team_->inside([&] { inner ? tbb::this_task_arena::isolate(run) : run(); });
    --*open_loops_;
    if (error) std::rethrow_exception(error);
  }

 private:
  std::shared_ptr<Team> team_;
  std::shared_ptr<std::atomic<int>> open_loops_ = std::make_shared<std::atomic<int>>(0);
};

}  // namespace detail

/// An executor on `threads` threads, the caller's among them, but on no more than there are
/// processors or than the system allows. Its copies share them, and so do loops within loops.
/// Indices are handed out in rising order as threads come free. The exception of the lowest index
/// is rethrown.
inline AnyExecutor thread_executor(int threads) {
  return threads > 1 ? AnyExecutor(detail::ThreadExecutor(threads)) : AnyExecutor();
}

}  // namespace hypersample::io
