// Learns the detector's mixtures over whole poses and over limbs from motion capture.
#pragma once

#include <numeric>
#include <vector>

#include "hypersample/body/postures.hpp"
#include "hypersample/learn/detail/fit/mixture_fit.hpp"
#include "hypersample/learn/prior.hpp"

namespace hypersample {

struct PostureOptions {
  int bodies = 64;
  std::array<int, human_limbs.size()> limbs{8, 8, 6, 6, 1};  ///< as in Daubney et al.
  int poses_per_clip = 300;                                  ///< so every clip counts the same
  double looseness = 0.05;                                   ///< rad, added to every spread
};

struct LearnedPostures {
  std::vector<Posture> bodies;
  std::array<std::vector<LimbPosture>, human_limbs.size()> limbs;

  [[nodiscard]] Postures view() const {
    return {bodies, {limbs[0], limbs[1], limbs[2], limbs[3], limbs[4]}};
  }
};

namespace detail {

using RotationRows = std::vector<std::vector<Quat<double>>>;

/// The origin of the safe quaternion space: seen from it, the scalar parts are largest.
inline Quat<double> safe_origin(const RotationRows& rows, int column,
                                const Eigen::VectorXd& weights) {
  Eigen::Matrix4d scatter = Eigen::Matrix4d::Zero();
  for (Eigen::Index i = 0; i < weights.size(); ++i) {
    const Eigen::Vector4d q = to_eigen(rows[i][column]).coeffs();
    scatter += weights[i] * q * q.transpose();
  }
  for (int i = 0; i < 10; ++i) scatter = (scatter * scatter).normalized().eval();
  Eigen::Index axis = 0;
  scatter.diagonal().maxCoeff(&axis);
  return from_eigen(Eigen::Quaterniond(Eigen::Vector4d(scatter.col(axis).normalized())));
}

/// Section 4.1: the vector parts of the rotations in their safe spaces.
inline Eigen::MatrixXd in_safe_space(const RotationRows& rows) {
  Eigen::MatrixXd points(rows.size(), 3 * rows[0].size());
  for (Eigen::Index column = 0; 3 * column < points.cols(); ++column) {
    const Quat<double> back =
        inverse(safe_origin(rows, static_cast<int>(column), Eigen::VectorXd::Ones(points.rows())));
    for (Eigen::Index i = 0; i < points.rows(); ++i) {
      const Quat<double> q = back * rows[i][column];
      points.block<1, 3>(i, 3 * column) = to_eigen(std::copysign(1, q.w) * q.v);
    }
  }
  return points;
}

/// Each component's moments in the chart around its own mean.
template <int Rotations>
std::vector<RotationCluster<Rotations>> clusters_of(const RotationRows& rows,
                                                    const FittedMixture& fit, double looseness) {
  std::vector<RotationCluster<Rotations>> clusters;
  for (Eigen::Index k = 0; k < fit.weights.size(); ++k) {
    const Eigen::VectorXd shares = fit.responsibilities.col(k) / fit.responsibilities.col(k).sum();
    auto& cluster = clusters.emplace_back();
    cluster.log_weight = static_cast<float>(std::log(fit.weights[k]));
    for (int column = 0; column < Rotations; ++column) {
      const Quat<double> mean = safe_origin(rows, column, shares);
      auto covariance = Sym3<double>::isotropic(square(looseness));
      for (Eigen::Index i = 0; i < shares.size(); ++i) {
        const Vec3<double> offset = local(mean, rows[i][column]);
        covariance += Sym3<double>::outer(shares[i] * offset, offset);
      }
      cluster.rotations[column] = {cast<float>(mean), cast<float>(covariance)};
    }
  }
  return clusters;
}

/// Greedily, so that each next component brings the mixture's mass nearest to a chosen one.
inline std::vector<Posture> varied_first(const std::vector<Posture>& bodies,
                                         const FittedMixture& fit) {
  std::vector<Posture> ordered;
  Eigen::ArrayXd nearest = Eigen::ArrayXd::Constant(fit.weights.size(), 1e9);
  const auto with = [&](Eigen::Index k) -> Eigen::ArrayXd {
    return nearest.min((fit.means.rowwise() - fit.means.row(k)).rowwise().norm().array());
  };
  std::vector<Eigen::Index> left(bodies.size());
  std::iota(left.begin(), left.end(), 0);
  while (!left.empty()) {
    const auto next = std::ranges::min_element(
        left, {}, [&](Eigen::Index k) { return (with(k) * fit.weights.array()).sum(); });
    nearest = with(*next);
    ordered.push_back(bodies[*next]);
    left.erase(next);
  }
  return ordered;
}

/// Poses and their mirror images, without their headings.
inline RotationRows headless_poses(const Skeleton<double>& skeleton,
                                   std::span<const PoseClip> clips, int per_clip) {
  RotationRows rows;
  for (const PoseClip& clip : clips) {
    for (int i = 0; i < per_clip && !clip.poses.empty(); ++i) {
      const auto& pose = clip.poses[i * clip.poses.size() / per_clip].rotations;
      std::vector own(pose.begin(), pose.end());
      own[0] = turn_about<double>({0, 1, 0}, -heading_about_y(own[0])) * own[0];
      rows.push_back(own);
      for (int part = 0; part < skeleton.part_count(); ++part) {
        const int mirror = skeleton.parts[part].mirror;
        rows.back()[part] = mirrored_in_x(own[mirror < 0 ? part : mirror]);
      }
      rows.push_back(own);
    }
  }
  return rows;
}

}  // namespace detail

/// The clips are of `human_body()` in a world whose y is up, as BVH files have it.
inline Result<LearnedPostures> learn_postures(std::span<const PoseClip> clips,
                                              const PostureOptions& options = {}) {
  const auto body = human_body<double>();
  const Skeleton<double> skeleton = body.skeleton();
  const auto rows = detail::headless_poses(skeleton, clips, options.poses_per_clip);
  if (rows.empty()) return Error{"there are no poses"};

  // Whole poses cluster by where the limbs are, which is what a camera tells apart.
  Eigen::MatrixXd places(rows.size(), 3 * (skeleton.part_count() - 1));
  std::array<detail::RotationRows, human_limbs.size()> limbs;
  Kinematics<double> kinematics;
  Pose<double> pose = Pose<double>::typical(skeleton);
  for (Eigen::Index i = 0; i < places.rows(); ++i) {
    std::ranges::copy(rows[i], pose.rotations.begin());
    const PlacedPose<double> placed = kinematics.place(skeleton, pose);
    std::array<Quat<double>, human_size.parts> turns{};  // relative to the root
    for (int part = 1; part < skeleton.part_count(); ++part) {
      places.block<1, 3>(i, 3L * (part - 1)) = to_eigen(placed.part(part).tip());
      turns[part] = turns[skeleton.parts[part].parent] * rows[i][part];
    }
    for (std::size_t limb = 0; limb < limbs.size(); ++limb) {
      const auto [upper, lower] = human_limbs[limb];
      limbs[limb].push_back({turns[upper], turns[std::max(lower, 0)]});
    }
  }

  LearnedPostures learned;
  const auto whole =
      fit_mixture(places, {.components = options.bodies, .iterations = 40, .least_variance = 2e-3});
  if (!whole) return whole.error();
  learned.bodies = detail::varied_first(
      detail::clusters_of<human_size.parts>(rows, *whole, options.looseness), *whole);
  for (std::size_t limb = 0; limb < limbs.size(); ++limb) {
    const auto fit = fit_mixture(detail::in_safe_space(limbs[limb]),
                                 {.components = options.limbs[limb], .least_variance = 2e-3});
    if (!fit) return fit.error();
    learned.limbs[limb] = detail::clusters_of<2>(limbs[limb], *fit, options.looseness);
  }
  return learned;
}

}  // namespace hypersample
