// The commands, from their words.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "hypersample/io/file.hpp"
#include "hypersample/math/result.hpp"

/// The words are at fault.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Runs a command, or prints the help that was asked for. `words` lacks the program's name.
void run_command(std::vector<std::string> words);

/// For a user, who knows the options by their flags.
inline std::string message_of(const std::exception& error) {
  const auto* needed = dynamic_cast<const hs::io::OptionNeeded*>(&error);
  if (needed == nullptr) return error.what();
  const std::string_view option = needed->option();
  return needed->naming(hs::io::joined("--", option == "metres_per_unit" ? "unit" : option));
}
