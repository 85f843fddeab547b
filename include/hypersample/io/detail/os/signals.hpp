// What a signal does to a run: it removes unfinished outputs, and waits while they are renamed.
#pragma once

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>

namespace hypersample::io::detail {

/// The temporary files now open, in a form that a signal handler may read.
inline std::array<std::atomic<const char*>, 4096> unfinished_files{};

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

/// Whether `signal` would now end the program without a handler.
inline bool ends_program(int signal) {
  for (const int harmless :
       {SIGCHLD, SIGCONT, SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGWINCH}) {
    if (signal == harmless) return false;
  }
  struct ::sigaction now{};
  return ::sigaction(signal, nullptr, &now) == 0 && now.sa_handler == SIG_DFL;
}

/// Holds back signals from this thread during its life, and for good from threads started then.
class BlockedSignals {
 public:
  BlockedSignals() {
    ::sigset_t all;
    ::sigfillset(&all);
    // A thread's own fault cannot wait: if it is blocked, it ends the program without its handler.
    for (const int fault : {SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP})
      ::sigdelset(&all, fault);
    ::pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  ::sigset_t before_{};
};

}  // namespace hypersample::io::detail
