#pragma once
#include <array>
#include "hypersample/body/prior.hpp"
namespace hypersample {
inline constexpr MotionPrior<double> human_motion_prior{};
inline constexpr std::array<JointPrior<double>, 14> human_joint_priors{};
}
