// What every calibration format loads to.
#pragma once

#include <string>
#include <vector>

#include "hypersample/camera/camera.hpp"

namespace hypersample::io {

struct NamedCamera {
  std::string name;
  Camera<double> camera;  ///< in the file's own frame and unit
};

using Calibration = std::vector<NamedCamera>;

}  // namespace hypersample::io
