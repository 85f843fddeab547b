// `hypersample calibrate`, and the same step before `track`.
#include "hypersample/io/calibrate.hpp"

#include <iostream>
#include <tuple>

#include "calibrate_options.hpp"

void run_calibrate(CalibrateOptions options) {
  const auto say = [](const std::string& line) { std::cerr << line << '\n'; };
  if (needs_network(options.folders)) {
    std::ignore = hs::io::OutputFile(options.output);  // fails now, not after the network's run
    run_network(options, options.network, false, say);
  }
  hs::io::write_calibration(options.output, hs::io::calibrate_take(options, options.hints, say));
}

hs::io::Calibration calibrate_first(hs::io::TakeOptions& options,
                                    const hs::io::CalibrationHints& hints,
                                    const std::function<void(const std::string&)>& say) {
  if (!options.calibration.empty()) return {};
  say("no calibration was given, so it is found from the person first");
  options.calibration = options.folders.keypoints;
  options.up = {0, 0, 1};
  options.metres_per_unit = 1;
  return hs::io::calibrate_take(options, hints, say);
}
