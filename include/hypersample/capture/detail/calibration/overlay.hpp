// A first guess at one camera's pose against another's: what lays its rough poses on the other's.
#pragma once

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <vector>

#include "hypersample/capture/detail/calibration/lags.hpp"

namespace hypersample::detail::calibration {

/// What two views' rough poses of one instant have in common.
struct PosePair {
  using Both = std::array<Vec3<double>, 2>;

  double time = 0;  ///< the first view's
  std::array<int, 2> trails{};
  Both centres;
  std::vector<Both> points;  ///< from the centres
  double weight = 1;

  PosePair(double instant, const RoughPose& first, const RoughPose& second)
      : time(instant), trails{first.trail, second.trail} {
    for (int k = 0; k < LevelView::points; ++k) {
      if (first.has(k) && second.has(k))
        points.push_back({cast<double>(first.points[k]), cast<double>(second.points[k])});
    }
    for (const int view : {0, 1}) {
      for (const Both& both : points)
        centres[view] += (1 / static_cast<double>(points.size())) * both[view];
      for (Both& both : points) both[view] -= centres[view];
    }
  }
};

/// Takes the first camera's axes to the second's.
struct Overlay {
  Mat3<double> rotation;
  Vec3<double> translation;

  /// Horn's quaternion: the turn that best lays the poses on each other.
  static Overlay of(std::span<const PosePair> pairs) {
    Eigen::Matrix4d form = Eigen::Matrix4d::Zero();
    PosePair::Both sums;
    double total = 0;
    for (const PosePair& pair : pairs) {
      for (const auto& [first, second] : pair.points) {
        const Eigen::Vector3d a = to_eigen(pair.weight * first);
        const Eigen::Vector3d b = to_eigen(second);
        form(0, 0) += 2 * a.dot(b);
        form.col(0).tail<3>() += a.cross(b);
        form.bottomRightCorner<3, 3>() += a * b.transpose() + b * a.transpose();
      }
      for (const int view : {0, 1}) sums[view] += pair.weight * pair.centres[view];
      total += pair.weight;
    }
    const Eigen::Vector4d q =
        Eigen::SelfAdjointEigenSolver<Eigen::Matrix4d>(form).eigenvectors().col(3);
    const Mat3<double> rotation = Quat<double>{q[0], {q[1], q[2], q[3]}}.matrix();
    return {rotation, (1 / total) * (sums[1] - rotation * sums[0])};
  }

  /// From 0 to 1. One view gives the limbs closely, but the distance only to a tenth or two.
  [[nodiscard]] double agreement(const PosePair& pair) const {
    double squares = 0;
    for (const auto& [a, b] : pair.points) squares += square(norm(rotation * a - b) / 0.2);
    const auto& [a, b] = pair.centres;
    const double apart = norm(rotation * a + translation - b) / (0.3 + 0.08 * (norm(a) + norm(b)));
    return 1 / square(1 + squares / static_cast<double>(pair.points.size()) + square(apart));
  }
};

/// Every instant proposes an overlay, since the lanes may share a person for only part of the time.
/// `pairs` becomes those that agree with the best.
inline std::optional<Overlay> overlay_lanes(const Lane& first, const Lane& second,
                                            const LinearClock& clock,
                                            std::vector<PosePair>& pairs) {
  pairs.clear();
  for (int i = 0; i < std::ssize(first.poses); ++i) {
    const double time = first.first + i * first.step;
    const RoughPose* a = first.at(time);
    const RoughPose* b = second.at(clock(time));
    if (a != nullptr && b != nullptr) pairs.emplace_back(time, *a, *b);
  }
  if (pairs.size() < 5) return std::nullopt;
  pairs = thinned(pairs, 48);
  Overlay best;
  double most = -1;
  for (const PosePair& proposer : thinned(pairs, 16)) {
    const Overlay overlay = Overlay::of({&proposer, 1});
    double sum = 0;
    for (const PosePair& pair : pairs) sum += overlay.agreement(pair);
    if (sum > most) best = overlay;
    most = std::max(sum, most);
  }
  if (!(most > 0)) return std::nullopt;
  for (int round = 0; round < 3; ++round) {
    for (PosePair& pair : pairs) pair.weight = best.agreement(pair);
    best = Overlay::of(pairs);
  }
  const double top = std::ranges::max(pairs, {}, &PosePair::weight).weight;
  std::erase_if(pairs, [&](const PosePair& pair) { return pair.weight < top / 8; });
  return best;
}

}  // namespace hypersample::detail::calibration
