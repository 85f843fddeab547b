// The program that runs a command: the tool on its terminal, or the Python module.
#pragma once

#include <unistd.h>

#include <iostream>
#include <string>
#include <utility>

#include "hypersample/io/pose_table.hpp"
#include "hypersample/io/take_options.hpp"

struct PoseExport;

/// As it stands, it prints to standard error and keeps nothing.
class Host {
 public:
  Host() = default;
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  virtual ~Host() = default;

  /// One line or several, with or without the last one's end.
  virtual void say(const std::string& text) {
    if (text.empty()) return;
    std::cerr << (std::exchange(line_open_, false) ? "\n" : "") + text +
                     (text.ends_with('\n') ? "" : "\n");
  }
  /// Whether a line of progress replaces the last.
  [[nodiscard]] virtual bool redraws() const { return ::isatty(STDERR_FILENO) != 0; }
  virtual void show_progress(const std::string& line, bool finished) {
    line_open_ = redraws() && !finished;
    std::cerr << (redraws() ? "\r\033[K" : "") + line + (line_open_ ? "" : "\n");
  }
  /// After each unit of work. It may throw, to stop the command.
  virtual void advance() {}

  /// Adds the inputs that it holds in memory.
  virtual void lend(hs::io::TakeOptions& /*options*/) const {}
  /// If so, a command needs no `--out`.
  [[nodiscard]] virtual bool keeps_results() const { return false; }
  /// `score` is a detection's.
  virtual void keep_row(const hs::io::PoseRecord& /*row*/, float /*score*/) {}
  virtual void keep_export(const PoseExport& /*poses*/) {}
  virtual void keep_cameras(const hs::io::Calibration& /*cameras*/) {}

 private:
  bool line_open_ = false;
};

/// Makes a host the one of this thread's commands, for a scope.
class Hosting {
 public:
  explicit Hosting(Host& host) : before_(std::exchange(current(), &host)) {}
  Hosting(const Hosting&) = delete;
  Hosting& operator=(const Hosting&) = delete;
  ~Hosting() { current() = before_; }

  static Host*& current() {
    static Host terminal;
    thread_local Host* host = &terminal;  // NOLINT(*-non-const-global-variables)
    return host;
  }

 private:
  Host* before_;
};

/// Ask on the command's own thread, and pass the result to any other.
inline Host& host() { return *Hosting::current(); }
