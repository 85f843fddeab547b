// What a bundle adjustment takes and gives: cameras, and what they saw of people at some instants.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "hypersample/camera/camera.hpp"

namespace hypersample {

/// One camera's keypoint at one instant.
struct Glimpse {
  Vec2<double> pixel;
  Vec2<double> velocity;  ///< pixels per second; it matters only if the camera's clock is free
  double weight = 0;      ///< 1 for a sure keypoint, 0 for a missing one
};

/// One person at one instant, with the same sides in every view.
struct Moment {
  double time = 0;                ///< seconds
  int person = 0;                 ///< counting from 0
  std::vector<Glimpse> glimpses;  ///< every landmark of the first camera, then of the next
};

/// How far a camera may be from the one given, as standard deviations. Zero holds a value fixed.
struct CameraFreedom {
  double turn = 0;    ///< radians, about each axis
  double shift = 0;   ///< metres, along each axis
  double focal = 0;   ///< of the focal length's logarithm
  double offset = 0;  ///< seconds
  double drift = 0;   ///< seconds per second
  /// Of a pinhole lens's k1. Its k2 follows, so that a barrel never folds back.
  double distortion = 0;
};

struct BundleCamera {
  Camera<double> camera;  ///< in metres
  CameraFreedom freedom;
  /// Pixels. If given, a lens that is free is expected to have this focal length and no distortion.
  double usual_focal = 0;
};

/// Two landmarks whose distance stays nearly constant.
struct BundleBone {
  int from = 0, to = 0;
  double length = 0;     ///< metres, on a usual person
  double play = 0.015;   ///< metres by which it changes with the pose
  double spread = 0.08;  ///< share by which it differs between people of one size
  int twin = -1;         ///< the same bone on the other side
};

struct Bundle {
  std::vector<BundleCamera> cameras;
  int landmarks = 0;
  std::vector<Moment> moments;
  std::vector<BundleBone> bones;  ///< may be empty
};

/// The places of a camera's values in a covariance. The turn is about the world's axes through the
/// camera's centre, and the shift is that centre's.
struct CameraValue {
  static constexpr int turn = 0, shift = 3, focal = 6, offset = 7, drift = 8, distortion = 9,
                       count = 10;
};

struct AdjustedCamera {
  Camera<double> camera;
  /// The camera shows the moment at time t `offset + drift * t` seconds after its glimpses of it.
  double offset = 0, drift = 0;
  /// The given camera's change, in the order of `CameraValue`.
  Eigen::Vector<double, CameraValue::count> change = decltype(change)::Zero();
  double miss = 0;   ///< the median residual, in metres at the person
  int glimpses = 0;  ///< that another camera shares
  /// Root mean square errors against the people, whatever frame and scale the world has.
  double turn_deviation = 0, shift_deviation = 0;
};

struct Adjustment {
  std::vector<AdjustedCamera> cameras;
  /// Of all cameras' values, `CameraValue::count` each, allowing for errors that last.
  Eigen::MatrixXd covariance;
  /// Per moment and landmark; not a number unless two cameras see it.
  std::vector<std::vector<Vec3<double>>> points;
  Eigen::MatrixXd misses;   ///< per moment and camera, the median residual in metres, or NaN
  Eigen::MatrixXd lengths;  ///< per person and bone, in metres
  double noise = 0;         ///< of a sure keypoint, in metres per axis

  [[nodiscard]] Eigen::Matrix<double, CameraValue::count, CameraValue::count> covariance_of(
      int camera) const {
    constexpr int count = CameraValue::count;
    return covariance.block<count, count>(count * camera, count * camera);
  }
};

struct AdjustmentOptions {
  int iterations = 30;
  double freedom = 4;          ///< of Student's t
  double least_noise = 0.004;  ///< metres: the noise is estimated, but never as less
  double memory = 0.17;        ///< seconds for which a detector's passing error lasts
  double lasting = 0.5;  ///< share of the variance that a view keeps for a landmark throughout
};

}  // namespace hypersample
