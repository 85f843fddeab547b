// A diagnosis in words.
#pragma once

#include <cmath>
#include <numbers>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hypersample/capture/detail/diagnosis/causes.hpp"

namespace hypersample::detail {

/// A magnitude to two decimals at most, whatever the locale.
inline std::string decimal(double value) {
  const long hundredths = std::lround(100 * std::abs(value));
  std::string text =
      std::to_string(hundredths / 100) + '.' + std::to_string(100 + hundredths % 100).substr(1);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

/// Cameras without a name go by their number, from 1.
inline std::string name_cameras(std::span<const int> views, std::span<const std::string> names) {
  std::string text = views.size() == 1 ? "camera " : "cameras ";
  for (std::size_t i = 0; i < views.size(); ++i) {
    if (i > 0) text += i + 1 == views.size() ? " and " : ", ";
    text += views[i] < std::ssize(names) ? names[views[i]] : std::to_string(views[i] + 1);
  }
  return text;
}

/// What seems to have happened, and what the user can do about it.
inline std::pair<std::string, std::string> cause_and_remedy(const Mistake& mistake,
                                                            const std::string& input,
                                                            std::span<const std::string> names) {
  const std::string who = name_cameras(mistake.views, names);
  const std::string seem = "the " + input + " of " + who + " seem to ";
  switch (mistake.fault) {
    case Fault::no_baseline:
      return {who + " are too close together to give depth: they have no usable baseline",
              "check their translations in the calibration"};
    case Fault::exchanged:
      return {seem + "be exchanged: they fit " + name_cameras(mistake.owners, names) +
                  ", in that order",
              "check which folder belongs to which camera"};
    case Fault::camera_to_world:
      return {"the extrinsics of " + who + " seem to be camera-to-world: the " + input +
                  " fit their inverse",
              "give rotation and translation from world to camera"};
    case Fault::rescaled:
      return {seem + "come from video of " +
                  (mistake.amount == 0.5 ? "half" : decimal(mistake.amount) + " times") +
                  " the calibrated size",
              "rescale them, or calibrate at that resolution"};
    case Fault::normalised:
      return {seem + "be normalised to between 0 and 1", "give them in pixels"};
    case Fault::rotated:
      return {seem + "come from video rotated by " + decimal(90 * mistake.amount) +
                  " degrees clockwise from the calibration's",
              "use video that is oriented as it was for calibrating"};
    case Fault::mirrored:
      return {seem + "come from mirrored video", "flip it back, or calibrate on mirrored video"};
    default:
      return {who + " do not agree on where anybody is, at any time offset, and the " + input +
                  " do not tell which is wrong",
              "check that the calibration is of this recording and which folder belongs to which "
              "camera, or calibrate again"};
  }
}

inline std::string explain(const Mistake& mistake, const std::string& input,
                           std::span<const std::string> names) {
  const auto [cause, remedy] = cause_and_remedy(mistake, input, names);
  return cause + (mistake.certain ? "; " : ", though another mistake would look the same; ") +
         remedy;
}

inline std::string tenths(double value) { return decimal(std::round(10 * value) / 10); }

inline std::string frames_in_words(double frames) {
  return tenths(frames) + (tenths(frames) == "1" ? " frame" : " frames");
}

inline std::string turn_in_words(const Mat3<double>& turn) {
  const double cosine = std::clamp((turn.x.x + turn.y.y + turn.z.z - 1) / 2, -1.0, 1.0);
  return tenths(std::acos(cosine) * 180 / std::numbers::pi) + " degrees";
}

struct Finding {
  std::string fact;  ///< follows a camera's name
  std::string outcome;
};

inline std::vector<Finding> clock_findings(const Clock& clock, double rate, int frames) {
  std::vector<Finding> found;
  const std::string corrected = "its clock is corrected";
  if (std::abs(clock.offset) >= (clock.rate == 1 && clock.skips.empty() ? 0.05 : 0.75)) {
    const double seconds = clock.offset / clock.rate / rate;
    found.push_back({"is " + frames_in_words(clock.offset) +
                         (clock.offset < 0 ? " early" : " late") +
                         (std::abs(seconds) < 0.5 ? "" : " (" + decimal(seconds) + " s)"),
                     "this time offset is corrected"});
  }
  if (std::abs(clock.rate - 1) > 0.005) {
    found.push_back({"has " + tenths(clock.rate * rate) +
                         " frames to a second, if the timeline has " + decimal(rate),
                     "its rate is corrected"});
  } else if (clock.rate != 1) {
    found.push_back(
        {"drifts by " + frames_in_words((clock.rate - 1) * frames) + " over the take", corrected});
  }
  constexpr std::size_t most = 5;
  double lost = 0;
  for (const ClockSkip& skip : std::span(clock.skips).first(std::min(clock.skips.size(), most))) {
    const double step = skip.lost - std::exchange(lost, skip.lost);
    found.push_back({(step > 0 ? "dropped " : "has ") + frames_in_words(std::round(step)) +
                         (step > 0 ? "" : " that the timeline dropped") + " before its frame " +
                         std::to_string(skip.frame),
                     corrected});
  }
  if (clock.skips.size() > most)
    found.push_back(
        {"has " + std::to_string(clock.skips.size() - most) + " more such breaks", corrected});
  return found;
}

}  // namespace hypersample::detail
