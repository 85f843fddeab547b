// Any executor behind one type, so that the code that it runs is compiled once.
#pragma once

#include <cstddef>
#include <functional>

#include "hypersample/inference/executor.hpp"

namespace hypersample {

/// Serial by default.
class AnyExecutor {
 public:
  using Body = std::function<void(int index, int worker)>;

  AnyExecutor() = default;
  template <Executor E>
  explicit AnyExecutor(E executor)
      : workers_(executor.workers()),
        run_([executor](int count, const Body& body) { executor(count, body); }) {}

  [[nodiscard]] int workers() const { return workers_; }

  template <class Function>
  void operator()(int count, const Function& function) const {
    const Body body = std::cref(function);  // a reference needs no allocation
    run_ ? run_(count, body) : SerialExecutor{}(count, body);
  }

  /// For a body that has no use for its worker's number.
  void for_each(std::size_t count, const std::function<void(int)>& body) const {
    (*this)(static_cast<int>(count), [&body](int index, int /*worker*/) { body(index); });
  }

 private:
  int workers_ = 1;
  std::function<void(int, const Body&)> run_;
};

}  // namespace hypersample
