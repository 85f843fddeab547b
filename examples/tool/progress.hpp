// Progress through a task.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <utility>

#include "host.hpp"

/// On a terminal, one line that is redrawn. Elsewhere, a line every ten seconds and one at the end.
class Progress {
 public:
  Progress(std::string task, int total, std::string unit = "frames", Host& shown_by = host())
      : host_(&shown_by), task_(std::move(task)), unit_(std::move(unit)), total_(total) {}

  void advance() { reach(done_ + 1); }

  /// `done` is positive.
  void reach(int done) {
    using namespace std::chrono_literals;
    host_->advance();
    const Clock::time_point now = Clock::now();
    const bool finished = done == total_;
    done_ = done;
    if (!finished && now - shown_ < (terminal_ ? 100ms : 10s)) return;
    shown_ = now;
    const double seconds = std::chrono::duration<double>(now - started_).count();
    std::string line =
        task_ + ": " + std::to_string(done_) + '/' + std::to_string(total_) + ' ' + unit_;
    line += finished ? " in " + duration(seconds)
                     : ", " + duration(seconds * (total_ - done_) / done_) + " left";
    host_->show_progress(line, finished);
  }

 private:
  using Clock = std::chrono::steady_clock;

  static std::string duration(double seconds) {
    const auto tenths = static_cast<std::int64_t>(10 * seconds);
    if (seconds >= 120) return std::to_string(tenths / 600) + " min";
    return std::to_string(tenths / 10) + '.' + std::to_string(tenths % 10) + " s";
  }

  Host* host_;
  std::string task_, unit_;
  int total_;
  int done_ = 0;
  bool terminal_ = host_->redraws();
  Clock::time_point started_ = Clock::now();
  Clock::time_point shown_ = started_;
};
