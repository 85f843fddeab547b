// Progress on standard error.
#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <iostream>
#include <string>
#include <utility>

/// On a terminal, one line that is redrawn. Elsewhere, a line every ten seconds and one at the end.
class Progress {
 public:
  Progress(std::string task, int total, std::string unit = "frames")
      : task_(std::move(task)), unit_(std::move(unit)), total_(total) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// Ends an unfinished line, so that an error message starts on its own.
  ~Progress() {
    if (line_open_) std::cerr << '\n';
  }

  void advance() { reach(done_ + 1); }

  /// `done` is positive.
  void reach(int done) {
    using namespace std::chrono_literals;
    const Clock::time_point now = Clock::now();
    const bool finished = done == total_;
    done_ = done;
    if (!finished && now - shown_ < (terminal_ ? 100ms : 10s)) return;
    shown_ = now;
    line_open_ = terminal_ && !finished;
    const double seconds = std::chrono::duration<double>(now - started_).count();
    std::string line =
        task_ + ": " + std::to_string(done_) + '/' + std::to_string(total_) + ' ' + unit_;
    line += finished ? " in " + duration(seconds)
                     : ", " + duration(seconds * (total_ - done_) / done_) + " left";
    std::cerr << (terminal_ ? "\r\033[K" : "") + line + (line_open_ ? "" : "\n");
  }

 private:
  using Clock = std::chrono::steady_clock;

  static std::string duration(double seconds) {
    const auto tenths = static_cast<std::int64_t>(10 * seconds);
    if (seconds >= 120) return std::to_string(tenths / 600) + " min";
    return std::to_string(tenths / 10) + '.' + std::to_string(tenths % 10) + " s";
  }

  std::string task_, unit_;
  int total_;
  int done_ = 0;
  bool terminal_ = ::isatty(STDERR_FILENO) != 0;
  bool line_open_ = false;
  Clock::time_point started_ = Clock::now();
  Clock::time_point shown_ = started_;
};
