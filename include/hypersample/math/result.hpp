// How the library reports faults without throwing.
#pragma once

#include <cstdlib>
#include <optional>
#include <string_view>
#include <utility>

// The one handler for broken preconditions. To replace it, define the macro for the whole program;
// it receives a `const char*` and must not return. It prints only under an operating system:
// bare-metal toolchains define `__STDC_HOSTED__` too, and their stdio needs a heap.
#ifndef HYPERSAMPLE_ON_BROKEN_PRECONDITION
#if defined(__unix__) || defined(__APPLE__) || defined(_WIN32)
#include <cstdio>
#define HYPERSAMPLE_ON_BROKEN_PRECONDITION(message) ::hypersample::detail::print_and_abort(message)
namespace hypersample::detail {
[[noreturn, gnu::cold, gnu::noinline]] inline void print_and_abort(const char* message) {
  std::fprintf(stderr, "hypersample: %s\n", message);
  std::abort();
}
}  // namespace hypersample::detail
#else
#define HYPERSAMPLE_ON_BROKEN_PRECONDITION(message) (static_cast<void>(message), std::abort())
#endif
#endif

namespace hypersample {

/// Guards against a caller's mistake. Bad data is an `Error` instead.
constexpr void require(bool condition, const char* message) {
  if (!condition) HYPERSAMPLE_ON_BROKEN_PRECONDITION(message);
}

/// The cause of a failure, as static text. A default `Error` means none and tests false.
struct Error {
  std::string_view message;
  int index = -1;  ///< The camera, part or row that the message is about, if any.

  constexpr explicit operator bool() const { return !message.empty(); }
};

/// A value, or the error that prevented it.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}  // NOLINT(*-explicit-*)
  Result(Error error) : error_(error) {}         // NOLINT(*-explicit-*)

  explicit operator bool() const { return value_.has_value(); }
  [[nodiscard]] const Error& error() const { return error_; }

  const T& operator*() const {
    if (!value_) HYPERSAMPLE_ON_BROKEN_PRECONDITION("read the value of a failed Result");
    return *value_;
  }
  const T* operator->() const { return &**this; }

 private:
  std::optional<T> value_;
  Error error_;
};

}  // namespace hypersample

namespace hs = hypersample;  // NOLINT(misc-unused-alias-decls)
