// What a diagnosis is told, and what it gives.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "hypersample/capture/correction.hpp"

namespace hypersample {

/// Why a recording is refused.
enum class Fault : std::uint8_t {
  none,
  invalid_input,
  nobody,
  wrong_layout,
  no_baseline,
  exchanged,
  camera_to_world,
  rescaled,
  normalised,
  rotated,
  disagreement,
  mirrored
};

struct DiagnosisOptions {
  std::span<const std::string> names{};  ///< the cameras', for the messages
  /// Only clocks are corrected. A camera that is far off is left out, and mirrored video is
  /// refused.
  bool keep_calibration = false;
};

struct Diagnosis {
  Fault fault = Fault::none;
  std::string refusal{};                        ///< the likely cause and its remedy, if refused
  std::vector<int> concerned{};                 ///< the cameras that the refusal is about
  std::vector<CameraCorrection> corrections{};  ///< one per camera
  std::vector<std::string> notes{};             ///< a line for each correction or doubt

  [[nodiscard]] bool refused() const { return fault != Fault::none; }
};

}  // namespace hypersample
