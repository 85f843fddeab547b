// A bundle's unknowns as one vector: every camera's values, then every person's bones.
#pragma once

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <vector>

#include "hypersample/capture/detail/bundle/moment_system.hpp"
#include "hypersample/math/rotation.hpp"

namespace hypersample::detail {

class BundlePrior {
 public:
  explicit BundlePrior(const Bundle& bundle) : bundle_(&bundle) {
    for (const Moment& moment : bundle.moments) people_ = std::max(moment.person + 1, people_);
    const auto bones = std::ssize(bundle.bones);
    const auto size = camera_values() + people_ * bones;
    precision_.setZero(size, size);
    for (int at = 0; const BundleCamera& camera : bundle.cameras) {
      const auto [turn, shift, focal, offset, drift, distortion] = camera.freedom;
      for (const double deviation :
           {turn, turn, turn, shift, shift, shift, focal, offset, drift, distortion}) {
        precision_(at, at) = deviation > 0 ? 1 / square(deviation) : 1;
        if (!(deviation > 0)) fixed_.push_back(at);
        ++at;
      }
    }
    const Eigen::MatrixXd own = bone_precision(bundle.bones);
    for (auto at = camera_values(); at < size; at += bones) {
      precision_.block(at, at, bones, bones) = own;
    }
  }

  [[nodiscard]] int people() const { return people_; }
  [[nodiscard]] Eigen::Index camera_values() const {
    return CameraValue::count * std::ssize(bundle_->cameras);
  }
  [[nodiscard]] const Eigen::MatrixXd& precision() const { return precision_; }
  [[nodiscard]] const std::vector<int>& fixed() const { return fixed_; }

  /// The place of a `MomentSystem`'s column among the unknowns.
  [[nodiscard]] Eigen::Index place(Eigen::Index column, int person) const {
    return column < camera_values() ? column : column + person * std::ssize(bundle_->bones);
  }

  /// From the prior's mean.
  [[nodiscard]] Eigen::VectorXd departure(const BundleState& state) const {
    Eigen::VectorXd values(precision_.rows());
    for (int view = 0; view < std::ssize(state.cameras); ++view) {
      values.segment<CameraValue::count>(CameraValue::count * view) = state.cameras[view].change;
      const BundleCamera& given = bundle_->cameras[view];
      if (given.usual_focal > 0) {
        values[CameraValue::count * view + CameraValue::distortion] +=
            given.camera.lens.distortion[0];
        values[CameraValue::count * view + CameraValue::focal] +=
            std::log(given.camera.focal.x / given.usual_focal);
      }
    }
    std::copy_n(state.log_lengths.data(), state.log_lengths.size(),
                values.data() + camera_values());
    return values;
  }

  /// Moves the cameras and the bones, but not the points.
  void move(BundleState& state, const Eigen::VectorXd& step) const {
    for (int view = 0; view < std::ssize(state.cameras); ++view) {
      move(state.cameras[view], bundle_->cameras[view],
           step.segment<CameraValue::count>(CameraValue::count * view));
    }
    for (int i = 0; i < state.log_lengths.size(); ++i) {
      state.log_lengths(i) += step[camera_values() + i];
    }
  }

 private:
  static void move(AdjustedCamera& view, const BundleCamera& given,
                   const Eigen::Vector<double, CameraValue::count>& step) {
    const auto three = [](const auto& v, int at) {
      return Vec3<double>{v[at], v[at + 1], v[at + 2]};
    };
    const Quat<double> turn = from_chart(three(step, CameraValue::turn)) *
                              from_chart(three(view.change, CameraValue::turn));
    view.change += step;
    view.change.segment<3>(CameraValue::turn) = to_eigen(to_chart(turn));
    view.camera.focal = std::exp(view.change[CameraValue::focal]) * given.camera.focal;
    view.camera.skew = std::exp(view.change[CameraValue::focal]) * given.camera.skew;
    if (given.freedom.distortion > 0) {
      const double k1 = given.camera.lens.distortion[0] + view.change[CameraValue::distortion];
      view.camera.lens.distortion[0] = k1;
      view.camera.lens.distortion[1] = square(std::min(k1, 0.0));
    }
    view.offset = view.change[CameraValue::offset];
    view.drift = view.change[CameraValue::drift];
    if (!(given.freedom.turn > 0 || given.freedom.shift > 0)) return;
    view.camera.rotation = given.camera.rotation * inverse(turn).matrix();
    view.camera.translation = -(view.camera.rotation *
                                (given.camera.position() + three(view.change, CameraValue::shift)));
  }

  // A person's bones share a size, and twins most of what is left.
  static Eigen::MatrixXd bone_precision(const std::vector<BundleBone>& bones) {
    constexpr double size_spread = 0.2;
    constexpr double twin_likeness = 0.9;
    const auto count = std::ssize(bones);
    Eigen::MatrixXd covariance = Eigen::MatrixXd::Constant(count, count, square(size_spread));
    for (int b = 0; b < count; ++b) {
      covariance(b, b) += square(bones[b].spread);
      if (bones[b].twin >= 0)
        covariance(b, bones[b].twin) += twin_likeness * square(bones[b].spread);
    }
    Eigen::MatrixXd precision = Eigen::MatrixXd::Identity(count, count);
    covariance.llt().solveInPlace(precision);
    return precision;
  }

  const Bundle* bundle_;
  int people_ = 0;
  Eigen::MatrixXd precision_;
  std::vector<int> fixed_;
};

}  // namespace hypersample::detail
