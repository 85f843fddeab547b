// How far an adjustment may be off, given that a detector's errors last.
#pragma once

#include <Eigen/Cholesky>
#include <array>
#include <cmath>
#include <vector>

#include "hypersample/capture/detail/bundle/moment_system.hpp"

namespace hypersample::detail {

/// Gathers, moment by moment, how the cameras follow the errors and the points follow the cameras.
class BundleSensitivity {
 public:
  BundleSensitivity(const Bundle& bundle, const BundleState& state, Eigen::Index unknowns)
      : landmarks_(bundle.landmarks),
        to_lasting_(Eigen::MatrixXd::Zero(unknowns, 2 * landmarks_ * std::ssize(bundle.cameras))),
        carried_(Eigen::MatrixXd::Zero(7, unknowns)),
        gram_(1e-9 * Eigen::MatrixXd::Identity(7, 7)) {
    for (const AdjustedCamera& view : state.cameras) origin_ += view.camera.position();
    origin_ = (1 / static_cast<double>(state.cameras.size())) * origin_;
  }

  /// `place(column)` is a column's place among the unknowns.
  void add(const MomentSystem& system, std::span<const Vec3<double>> points, double weight,
           auto place) {
    const Eigen::MatrixXd& responses = system.responses();
    const auto along = [&](const Vec3<double>& v, int k, Eigen::Index j) {
      return dot(v, {responses(3 * k, j), responses(3 * k + 1, j), responses(3 * k + 2, j)});
    };
    for (const MomentSystem::Row& row : system.rows()) {
      auto column = to_lasting_.col(2 * (row.view * landmarks_ + row.landmark) + row.axis);
      const double gain = weight * row.root_weight;
      column.segment<CameraValue::count>(CameraValue::count * row.view) += gain * row.by_camera;
      for (Eigen::Index j = 0; j + 1 < responses.cols(); ++j) {
        column[place(j)] += gain * along(row.by_point, row.landmark, j);
      }
    }
    for (int k = 0; k < landmarks_; ++k) {
      if (!is_known(points[k])) continue;
      const auto moves = similarities(points[k]);
      for (int a = 0; a < 7; ++a) {
        for (int b = 0; b < 7; ++b) gram_(a, b) += dot(moves[a], moves[b]);
        for (Eigen::Index j = 0; j + 1 < responses.cols(); ++j) {
          carried_(a, place(j)) += along(moves[a], k, j);
        }
      }
    }
  }

  /// The gradient's change per deviation by which one view always misplaces one landmark.
  [[nodiscard]] const Eigen::MatrixXd& to_lasting() const { return to_lasting_; }

  /// Sets each camera's deviations, less the similarity that the people share.
  void report(const Eigen::MatrixXd& covariance, std::vector<AdjustedCamera>& cameras) const {
    Eigen::MatrixXd shared = carried_;
    gram_.llt().solveInPlace(shared);
    for (int view = 0; view < std::ssize(cameras); ++view) {
      const auto moves = similarities(cameras[view].camera.position());
      Eigen::MatrixXd own = Eigen::MatrixXd::Zero(6, covariance.cols());
      for (int i = 0; i < 6; ++i) own(i, CameraValue::count * view + i) = 1;
      own.topRows(3) -= shared.topRows(3);
      for (int a = 0; a < 7; ++a)
        own.bottomRows(3) -= to_eigen(moves[a]).lazyProduct(shared.row(a));
      const Eigen::MatrixXd spread = (own * covariance).cwiseProduct(own);
      cameras[view].turn_deviation = std::sqrt(std::abs(spread.topRows(3).sum()));
      cameras[view].shift_deviation = std::sqrt(std::abs(spread.bottomRows(3).sum()));
    }
  }

 private:
  // How a point moves under three turns, three shifts and a scaling of the world.
  [[nodiscard]] std::array<Vec3<double>, 7> similarities(const Vec3<double>& point) const {
    const Vec3<double> p = point - origin_;
    return {{{0, -p.z, p.y}, {p.z, 0, -p.x}, {-p.y, p.x, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, p}};
  }

  int landmarks_;
  Vec3<double> origin_;
  Eigen::MatrixXd to_lasting_, carried_, gram_;
};

}  // namespace hypersample::detail
