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

class DiagnosisWording {
 public:
  /// Cameras without a name go by their number, from 1.
  explicit DiagnosisWording(std::span<const std::string> names) : names_(names) {}

  [[nodiscard]] std::string cameras(std::span<const int> views) const {
    std::string text = views.size() == 1 ? "camera " : "cameras ";
    for (std::size_t i = 0; i < views.size(); ++i) {
      if (i > 0) text += i + 1 == views.size() ? " and " : ", ";
      text += views[i] < std::ssize(names_) ? names_[views[i]] : std::to_string(views[i] + 1);
    }
    return text;
  }
  [[nodiscard]] std::string camera(int view) const { return cameras({&view, 1}); }

  [[nodiscard]] std::string refusal(const Mistake& mistake) const {
    const std::string who = cameras(mistake.views);
    const std::string keypoints = "the keypoints of " + who;
    switch (mistake.fault) {
      case Fault::no_baseline:
        return who + " are too close together to give depth: they have no usable baseline; " +
               "check their translations in the calibration";
      case Fault::exchanged:
        return keypoints + " seem to be exchanged: they fit " + cameras(mistake.owners) +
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

  [[nodiscard]] std::string left_out(int view) const {
    return camera(view) + " disagrees with the others and is left out: it is miscalibrated, or " +
           "its keypoints are mostly wrong";
  }

  [[nodiscard]] std::string rough(std::span<const int> views) const {
    return cameras(views) + " agree only roughly, which limits the accuracy; check the calibration";
  }

  [[nodiscard]] std::string offset(int view, double frames) const {
    const std::string amount = decimal(std::round(10 * frames) / 10);
    return camera(view) + " is " + amount + (amount == "1" ? " frame " : " frames ") +
           (frames < 0 ? "early" : "late") + "; this time offset is corrected";
  }

 private:
  std::span<const std::string> names_;
};

}  // namespace hypersample::detail
