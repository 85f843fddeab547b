// Working memory that holds nothing from one use to the next.
#pragma once

#include <cstddef>
#include <type_traits>

namespace hypersample {

/// `auto&& work = scratch.take();` gives a `T` until the end of the scope. A small one that needs
/// no heap lives on the stack, so that stages which never overlap share their RAM. Any other is a
/// member, which saves clearing or allocating it for each use.
template <class T>
class Scratch {
 public:
  static constexpr std::size_t stack_limit = 12288;  ///< bytes
  static constexpr bool on_stack = std::is_trivially_destructible_v<T> && sizeof(T) <= stack_limit;

  std::conditional_t<on_stack, T, T&> take() {
    if constexpr (on_stack) {
      return T{};
    } else {
      return kept_;
    }
  }

  /// Calls `size(T&)` if there is a member whose memory would last.
  template <class Size>
  void reserve(Size size) {
    if constexpr (!std::is_trivially_destructible_v<T>) size(kept_);
  }

 private:
  struct Nothing {};
  [[no_unique_address]] std::conditional_t<on_stack, Nothing, T> kept_;
};

}  // namespace hypersample
