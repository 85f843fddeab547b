// What `hypersample track` was asked to do.
#pragma once

#include <cstdint>
#include <vector>

#include "hypersample/io/calibration_hints.hpp"
#include "hypersample/io/take_options.hpp"
#include "hypersample/math/result.hpp"
#include "network_options.hpp"

enum class Method : std::uint8_t { joint, paper, printed, sir, apf };

/// An empty path or optional was not given. There is at least one kind of input and one output,
/// every output has a known extension, and no output is an input.
struct TrackOptions : hs::io::TakeOptions {
  std::vector<hs::io::Path> outputs;
  hs::io::Path saved_body;
  Method method = Method::joint;
  bool everybody = false;
  std::optional<int> person;  ///< by falling presence: 0 is the main person
  bool online = false;
  bool rigid = false;
  std::uint64_t seed = 0;
  NetworkOptions network;
  hs::io::CalibrationHints hints;
  hs::io::Path saved_calibration;
};

/// Throws an exception whose message is for the user.
void run_track(TrackOptions options);
