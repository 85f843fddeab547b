// `hypersample calibrate`, and the same step before `track`.
#include "hypersample/io/calibrate.hpp"

#include <tuple>

#include "calibrate_options.hpp"
#include "host.hpp"

void run_calibrate(CalibrateOptions options) {
  const auto say = std::bind_front(&Host::say, &host());
  const bool writes = !options.output.empty();
  if (needs_network(options.folders)) {
    // It fails now, and not after the network's run.
    if (writes) std::ignore = hs::io::OutputFile(options.output);
    run_network(options, options.network, false, say);
  }
  const hs::io::Calibration cameras = hs::io::calibrate_take(options, options.hints, say);
  if (writes) hs::io::write_calibration(options.output, cameras);
  host().keep_cameras(cameras);
}

void calibrate_first(hs::io::TakeOptions& options, const hs::io::CalibrationHints& hints,
                     const std::function<void(const std::string&)>& say) {
  if (!options.calibration.empty()) return;
  say("no calibration was given, so it is found from the person first");
  options.calibration = options.folders.keypoints;
  options.up = {0, 0, 1};
  options.metres_per_unit = 1;
  options.cameras = hs::io::calibrate_take(options, hints, say);
}
