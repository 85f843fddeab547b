// Parallel work on a stream that must be read and written in order.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "hypersample/inference/any_executor.hpp"

namespace hypersample {

/// For each index below `count`, calls `read(index, state)`, then `work(index, state)`, then
/// `write(index, what work returned)`. Reads happen one at a time in rising order, and so do
/// writes; only the work is parallel. Each worker has its own state, from `make_state()`.
template <class MakeState, class Read, class Work, class Write>
void in_order(const AnyExecutor& executor, int count, MakeState make_state, Read read, Work work,
              Write write) {
  using State = std::invoke_result_t<MakeState&>;
  std::vector<std::optional<State>> states(executor.workers());
  std::map<int, std::invoke_result_t<Work&, int, State&>> waiting;
  std::mutex reading;
  std::mutex writing;
  int next_read = 0;
  int next_write = 0;
  executor(count, [&](int /*turn*/, int worker) {
    // While a read or a write runs, its counter is -1. One that fails thus ends those after it.
    std::unique_lock lock(reading);
    const int index = std::exchange(next_read, -1);
    if (index < 0) return;
    State& state = states[worker] ? *states[worker] : states[worker].emplace(make_state());
    read(index, state);
    next_read = index + 1;
    lock.unlock();

    auto result = work(index, state);

    lock = std::unique_lock(writing);
    waiting.emplace(index, std::move(result));
    while (auto due = waiting.extract(next_write)) {
      next_write = -1;
      write(due.key(), std::move(due.mapped()));
      next_write = due.key() + 1;
    }
  });
}

}  // namespace hypersample
