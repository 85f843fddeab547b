// Cases that need another program.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "test.hpp"

namespace test {

struct Run {
  bool succeeded = false;
  std::string output;  ///< with its messages
};

/// Each word reaches the program as it is.
inline Run run_program(const std::vector<std::string>& words) {
  std::string command = "exec </dev/null 2>&1";
  for (const std::string& word : words) {
    command += " '";
    for (const char letter : word) command += letter == '\'' ? "'\\''" : std::string(1, letter);
    command += '\'';
  }
  std::FILE* pipe = ::popen(command.c_str(), "r");
  REQUIRE(pipe != nullptr);
  Run run;
  for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) run.output += static_cast<char>(letter);
  run.succeeded = ::pclose(pipe) == 0;
  return run;
}

/// If this is false, the case returns. Tag it `[browser]` or `[ffmpeg]`, for CTest to show that.
inline bool installed(const std::string& program) {
  if (run_program({"sh", "-c", "command -v \"$0\"", program}).succeeded) return true;
  WARN("skipped: " << program << " is absent");
  return false;
}

}  // namespace test
