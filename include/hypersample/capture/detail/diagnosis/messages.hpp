// A diagnosis in words.
#pragma once

#include <cmath>
#include <span>
#include <string>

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

inline std::string refusal(const Mistake& mistake, std::span<const std::string> names) {
  const std::string who = name_cameras(mistake.views, names);
  const std::string keypoints = "the keypoints of " + who;
  switch (mistake.fault) {
    case Fault::no_baseline:
      return who + " are too close together to give depth: they have no usable baseline; " +
             "check their translations in the calibration";
    case Fault::exchanged:
      return keypoints + " seem to be exchanged: they fit " + name_cameras(mistake.owners, names) +
             ", in that order; check which folder belongs to which camera";
    case Fault::camera_to_world:
      return "the extrinsics of " + who + " seem to be camera-to-world: the keypoints fit " +
             "their inverse; give rotation and translation from world to camera";
    case Fault::rescaled:
      return keypoints + " seem to come from video of " +
             (mistake.amount == 0.5 ? "half" : decimal(mistake.amount) + " times") +
             " the calibrated size; rescale them, or calibrate at that resolution";
    case Fault::normalised:
      return keypoints + " seem to be normalised to between 0 and 1; give them in pixels";
    case Fault::rotated:
      return keypoints + " seem to come from video rotated by " + decimal(90 * mistake.amount) +
             " degrees clockwise from the calibration's; detect them in video that is " +
             "oriented as it was for calibrating";
    default:
      return who + " do not agree on where anybody is; check that the calibration is of this " +
             "recording, which folder belongs to which camera, and that they start together";
  }
}

/// Follows a camera's name.
inline std::string offset_note(double frames) {
  const std::string amount = decimal(std::round(10 * frames) / 10);
  return " is " + amount + (amount == "1" ? " frame " : " frames ") +
         (frames < 0 ? "early" : "late") + "; this time offset is corrected";
}

}  // namespace hypersample::detail
