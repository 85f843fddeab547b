// What a signal does to a run: it removes unfinished outputs, and waits while they are renamed.
#pragma once

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>

namespace hypersample::io {

namespace detail {

/// The temporary files now open, in a form that a signal handler may read.
inline std::array<std::atomic<const char*>, 256> unfinished_files{};

inline void replace_unfinished(const char* from, const char* to) {
  for (auto& slot : unfinished_files) {
    const char* expected = from;
    if (slot.compare_exchange_strong(expected, to)) return;
  }
}

inline void remove_unfinished_and_die(int signal) {
  for (const auto& slot : unfinished_files) {
    if (const char* path = slot.load()) ::unlink(path);
  }
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

/// Holds back every signal from this thread during its life, and for good from threads started
/// then.
class BlockedSignals {
 public:
  BlockedSignals() {
    ::sigset_t all;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  ::sigset_t before_{};
};

}  // namespace detail

/// For `main` to call: a signal that ends the program first removes unfinished outputs.
inline void remove_unfinished_outputs_on_signals() {
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // a file size limit becomes a write error
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGABRT}) {
    // A signal that the parent ignores, as nohup does, stays ignored.
    if (std::signal(signal, detail::remove_unfinished_and_die) == SIG_IGN) {
      static_cast<void>(std::signal(signal, SIG_IGN));
    }
  }
}

}  // namespace hypersample::io
