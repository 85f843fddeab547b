// A simulated recording of any length. A frame depends only on the options and its own number.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <vector>

#include "simulation/actor.hpp"
#include "simulation/cameras.hpp"
#include "simulation/keypoints.hpp"
#include "simulation/masks.hpp"

namespace simulation {

/// One position per landmark, in metres.
using Joints = std::vector<Eigen::Vector3f>;
/// Per camera: x, y, score per keypoint, one person after another.
using Keypoints = std::vector<std::vector<float>>;

inline Joints joints_of(const HumanBody& body, const HumanPose& pose) {
  const hs::Skeleton<float> skeleton = body.skeleton();
  HumanKinematics kinematics;
  const hs::PlacedPose<float> placed = kinematics.place(skeleton, pose);
  Joints joints(skeleton.landmark_count());
  for (int k = 0; k < skeleton.landmark_count(); ++k) joints[k] = to_eigen(placed.landmark(k));
  return joints;
}

struct TakeOptions {
  int cameras = 3;
  int width = 640, height = 480;
  double rate = 60;  ///< frames per second
  std::uint64_t seed = 1;
  float shape_spread = 0.7F;  ///< see `random_body`; zero gives the generic body
  hs::KeypointLayout layout = hs::halpe26;
  KeypointNoise keypoint_noise{};
  MaskNoise mask_noise{};
  /// Someone standing outside the walk, in the first camera's keypoints only, and listed first.
  bool bystander = false;
  bool following = false;  ///< the cameras are `carried` after the actor
};

class Take {
 public:
  explicit Take(const TakeOptions& options = {})
      : options_(options),
        cameras_(camera_ring(options.cameras, options.width, options.height)),
        body_(random_body(hs::Random(options.seed).fork(shape_stream), options.shape_spread)) {}

  [[nodiscard]] const TakeOptions& options() const { return options_; }
  [[nodiscard]] const std::vector<hs::Camera<float>>& cameras() const { return cameras_; }
  [[nodiscard]] std::vector<hs::Camera<float>> cameras(int frame) const {
    std::vector<hs::Camera<float>> now = cameras_;
    if (!options_.following) return now;
    for (auto& camera : now) camera = carried(camera, pose(frame).position, time(frame));
    return now;
  }
  /// The actor's true shape, which a tracker is not given.
  [[nodiscard]] const HumanBody& body() const { return body_; }

  [[nodiscard]] double time(int frame) const { return frame / options_.rate; }
  [[nodiscard]] HumanPose pose(int frame) const {
    return walking_pose(body_.skeleton(), time(frame));
  }

  [[nodiscard]] Joints joints(int frame) const { return joints_of(body_, pose(frame)); }

  [[nodiscard]] Keypoints keypoints(int frame) const {
    const hs::Skeleton<float> skeleton = body_.skeleton();
    HumanKinematics kinematics;
    const auto rig = cameras(frame);
    Keypoints keypoints(rig.size());
    const auto detect = [&](const HumanPose& person, int views, Stream stream) {
      const hs::PlacedPose<float> placed = kinematics.place(skeleton, person);
      for (int view = 0; view < views; ++view) {
        detect_person(rig[view], placed, options_.layout, options_.keypoint_noise,
                      random(stream, frame, view), keypoints[view]);
      }
    };
    if (options_.bystander) {
      HumanPose standing = pose(0);
      standing.position += {1.5F, 0, -3.2F};
      detect(standing, 1, bystander_stream);
    }
    detect(pose(frame), options_.cameras, keypoint_stream);
    return keypoints;
  }

  [[nodiscard]] std::vector<Mask> masks(int frame) const {
    const hs::Skeleton<float> skeleton = body_.skeleton();
    HumanKinematics kinematics;
    const hs::PlacedPose<float> placed = kinematics.place(skeleton, pose(frame));
    const auto rig = cameras(frame);
    std::vector<Mask> masks(rig.size());
    for (int view = 0; view < options_.cameras; ++view) {
      masks[view] =
          render_mask(rig[view], placed, options_.mask_noise, random(mask_stream, frame, view));
    }
    return masks;
  }

 private:
  using Stream = int;
  static constexpr Stream shape_stream = 0, keypoint_stream = 1, bystander_stream = 2,
                          mask_stream = 3;

  [[nodiscard]] hs::Random random(Stream stream, int frame, int view) const {
    return hs::Random(options_.seed).fork(stream).fork(frame).fork(view);
  }

  TakeOptions options_;
  std::vector<hs::Camera<float>> cameras_;
  HumanBody body_;
};

}  // namespace simulation
