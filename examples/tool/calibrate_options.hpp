// What `hypersample calibrate` was asked to do.
#pragma once

#include <functional>
#include <string>

#include "hypersample/io/calibration_hints.hpp"
#include "hypersample/io/named_camera.hpp"
#include "hypersample/io/take_options.hpp"
#include "network_options.hpp"

struct CalibrateOptions : hs::io::TakeOptions {
  hs::io::Path output;
  hs::io::CalibrationHints hints;
  NetworkOptions network;
};

/// Both throw an exception whose message is for the user.
void run_calibrate(CalibrateOptions options);
/// Unless `options` has a calibration, gives it the cameras that the keypoints show, and their
/// conventions.
void calibrate_first(hs::io::TakeOptions& options, const hs::io::CalibrationHints& hints,
                     const std::function<void(const std::string&)>& say);
