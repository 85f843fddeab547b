// Calibrates a recording's cameras from its keypoints, and says what was found.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <string>
#include <vector>

#include "hypersample/capture/calibrate.hpp"
#include "hypersample/io/detail/recording/unplaced_take.hpp"

namespace hypersample::io {

namespace detail {

inline std::string describe(const CalibratedCamera& found, bool known_lens,
                            const KeypointFootage& footage) {
  const auto rounded = [](double value, double parts) {
    return std::round(parts * value) / parts + 0.0;
  };
  std::string line =
      joined("is calibrated to within ", rounded(found.turn_deviation * 180 / std::numbers::pi, 10),
             " degrees and ", rounded(100 * found.shift_deviation, 10), " cm");
  if (!known_lens) {
    line += joined("; focal length ", std::lround(found.camera.focal.x), " pixels, to within ",
                   rounded(100 * found.focal_deviation, 10), '%');
  }
  line += joined("; keypoints miss by ", rounded(1000 * found.miss, 10), " mm");
  for (const auto& finding :
       hypersample::detail::clock_findings(found.clock, footage.rate, footage.frames[found.view]))
    line += "; it " + finding.fact;
  return line;
}

inline std::string describe_alone(const Camera<double>& camera, bool known_lens) {
  const double pitch = std::asin(transposed(camera.rotation).z.z) * 180 / std::numbers::pi;
  return joined("is placed by how the person stands: about ",
                std::round(10 * camera.position().z) / 10, " m above the floor, looking ",
                std::lround(std::abs(pitch)), " degrees ", pitch < 0 ? "down" : "up",
                known_lens ? ""
                           : joined("; no focal length was given, so it is taken as ",
                                    std::lround(camera.focal.x), " pixels"));
}

}  // namespace detail

/// From `options.folders.keypoints`, with `fps`, `frames` and `layout`; images
/// or masks beside them tell sizes and times. The cameras are named after their entries. `say` is
/// given a line for each camera, and for each thing that is assumed or left out.
inline Calibration calibrate_take(
    const TakeOptions& options, const CalibrationHints& hints,
    const std::function<void(const std::string&)>& say = [](const std::string& /*line*/) {}) {
  constexpr double rough_turn = 2 * std::numbers::pi / 180;
  detail::UnplacedTake take(options, hints, say);
  const std::vector<std::string>& names = take.names();
  const bool known_lens = !hints.lenses.empty() || hints.focal;
  const SelfCalibration found = calibrate(take.cameras(), take.layout(), take.footage(),
                                          {hints.height.value_or(human_height), known_lens});
  if (const auto [message, view] = found.error; found.error) {
    throw FileError(options.folders.keypoints, view < 0
                                                   ? std::string(message)
                                                   : joined("camera ", names[view], ": ", message));
  }
  Calibration cameras;
  for (int view = 0; view < std::ssize(names); ++view) {
    const auto own = std::ranges::find(found.cameras, view, &CalibratedCamera::view);
    if (own == found.cameras.end()) {
      say(joined("camera ", names[view],
                 " shows too little of the movement that the others show, and is left out"));
      continue;
    }
    cameras.push_back({names[view], own->camera});
    say(joined("camera ", names[view], ' ',
               names.size() == 1 ? detail::describe_alone(own->camera, known_lens)
                                 : detail::describe(*own, known_lens, take.footage())));
  }
  if (names.size() > 1 &&
      std::ranges::max(found.cameras, {}, &CalibratedCamera::turn_deviation).turn_deviation >
          rough_turn) {
    say(joined(
        "the calibration is rough: for a better one, record a person who walks about the whole "
        "space, in full view of the cameras",
        known_lens ? "" : ", or give their lenses"));
  }
  say(hints.height ? joined("scale, by the person's height: ", *hints.height, " m")
                   : joined("no height was given, so the person is taken to be ", human_height,
                            " m tall, and all lengths are in proportion"));
  if (!found.sees_floor)
    say("too little is seen of the feet, so the person is taken to stand on the floor");
  return cameras;
}

}  // namespace hypersample::io
