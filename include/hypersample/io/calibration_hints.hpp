// What is known of cameras that have no calibration, and of the person before them.
#pragma once

#include <optional>
#include <vector>

#include "hypersample/io/file.hpp"

namespace hypersample::io {

struct ImageSize {
  int width = 0, height = 0;

  bool operator==(const ImageSize&) const = default;
};

struct CalibrationHints {
  Path lenses{};                   ///< a calibration whose lenses to keep, of any format
  std::vector<ImageSize> sizes{};  ///< without lenses: one for all cameras, or one for each
  std::optional<double> focal{};   ///< without lenses: in pixels, of all cameras
  std::optional<double> height{};  ///< the person's, in metres
};

}  // namespace hypersample::io
