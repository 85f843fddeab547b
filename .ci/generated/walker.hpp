// For the linter only: the names that `io::regressor_header` defines for examples/embedded.
#pragma once

#include "hypersample/pipeline/pose_filter_dynamics.hpp"

namespace hypersample {

inline constexpr GpExpertModel<float> walker_mixture{};
inline constexpr PoseDynamics<float> walker_dynamics{};
inline constexpr RegressorSizes walker_sizes{16, 12, 6, 50};

}  // namespace hypersample
