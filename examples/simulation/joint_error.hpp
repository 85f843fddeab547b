// How far estimated joints are from the truth.
#pragma once

#include <Eigen/Core>
#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include "hypersample/body/human.hpp"
#include "hypersample/pipeline/status.hpp"

namespace simulation {

inline constexpr auto limb_joints = std::to_array<std::string_view>(
    {"LShoulder", "RShoulder", "LElbow", "RElbow", "LWrist", "RWrist", "LHip", "RHip", "LKnee",
     "RKnee", "LAnkle", "RAnkle"});

enum class Origin : std::uint8_t { world, hips };

/// The mean distance over the twelve limb joints and all frames. Joints come in metres, one per
/// landmark of the human preset.
class JointError {
 public:
  using Joints = std::span<const Eigen::Vector3f>;

  explicit JointError(Origin origin = Origin::world) {
    const auto body = hs::human_body();
    for (std::size_t i = 0; i < limb_joints.size(); ++i) {
      landmarks_[i] = body.skeleton().find_landmark(limb_joints[i]);
    }
    if (origin == Origin::hips) origin_ = body.skeleton().find_landmark("Hip");
  }

  /// Joints that the truth does not know are passed over.
  void add_joints(Joints estimated, Joints truth) {
    Eigen::Vector3f shift = Eigen::Vector3f::Zero();
    if (origin_ >= 0) shift = estimated[origin_] - truth[origin_];
    for (const int k : landmarks_) {
      if (!truth[k].allFinite()) continue;
      sum_ += static_cast<double>((estimated[k] - truth[k] - shift).norm());
      ++count_;
    }
  }

  /// A lost frame has no joints, and is counted apart.
  template <class Estimate>
  void add(const Estimate& estimate, Joints truth) {
    if (estimate.status == hs::Status::lost) return add_lost();
    add_joints(estimate.joints, truth);
  }
  void add_lost() { ++lost_; }

  /// NaN before any joint is added.
  [[nodiscard]] double millimetres() const {
    return count_ > 0 ? 1000 * sum_ / count_ : std::numeric_limits<double>::quiet_NaN();
  }
  [[nodiscard]] int lost_frames() const { return lost_; }
  [[nodiscard]] bool within(double limit_in_millimetres) const {
    return lost_ == 0 && millimetres() <= limit_in_millimetres;
  }

 private:
  std::array<int, limb_joints.size()> landmarks_{};
  double sum_ = 0;
  int origin_ = -1, count_ = 0, lost_ = 0;
};

}  // namespace simulation
