// The least-squares problem of one moment, with its points eliminated.
#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "hypersample/capture/bundle.hpp"
#include "hypersample/math/detail/cholesky3.hpp"
#include "hypersample/math/student_loss.hpp"

namespace hypersample::detail {

inline bool is_known(const Vec3<double>& point) { return std::isfinite(point.x); }

/// Everything that an adjustment moves.
struct BundleState {
  std::vector<AdjustedCamera> cameras;
  Eigen::MatrixXd log_lengths;  ///< per bone and person, over the usual length
  std::vector<std::vector<Vec3<double>>> points;
};

/// From where a camera saw a point to where it should have, in pixels.
inline Vec2<double> pixel_miss(const AdjustedCamera& view, const Vec2<double>& projected,
                               const Glimpse& glimpse, double time) {
  return projected - glimpse.pixel - (view.offset + view.drift * time) * glimpse.velocity;
}

/// Its columns are every camera's values, the person's bones, and last the residual. Points are
/// eliminated one by one, and the bones that join them are then added by Woodbury's identity.
class MomentSystem {
 public:
  /// One coordinate of a glimpse's residual in deviations, times the root of its robust weight.
  struct Row {
    int view = 0, landmark = 0, axis = 0;
    double root_weight = 0;
    Vec3<double> by_point;
    Eigen::Vector<double, CameraValue::count> by_camera;
    double value = 0;
  };

  MomentSystem(const Bundle& bundle, double freedom) : bundle_(&bundle), freedom_(freedom) {}

  /// Returns the cost. `per_pixel` holds each view's deviations per pixel.
  double linearise(const BundleState& state, int moment, std::span<const double> per_pixel) {
    const Moment& seen = bundle_->moments[moment];
    const std::vector<Vec3<double>>& points = state.points[moment];
    rows_.clear();
    double cost = 0;
    for (int view = 0; view < std::ssize(state.cameras); ++view) {
      const Vec3<double> centre = state.cameras[view].camera.position();
      for (int k = 0; k < bundle_->landmarks; ++k) {
        const Glimpse& glimpse = seen.glimpses[view * bundle_->landmarks + k];
        if (!(glimpse.weight > 0) || !is_known(points[k])) continue;
        cost += add_glimpse(state.cameras[view], glimpse, seen.time, points[k] - centre,
                            {view, k, 0, per_pixel[view] * std::sqrt(glimpse.weight), {}, {}, 0});
      }
    }
    links_.clear();
    for (int b = 0; b < std::ssize(bundle_->bones); ++b) {
      cost += add_bone(b, points, state.log_lengths(b, seen.person));
    }
    return cost;
  }

  /// Moves the points by one Gauss-Newton step, with everything else held.
  void step_points(std::vector<Vec3<double>>& points) {
    eliminate(1);
    for (int k = 0; k < std::ssize(points); ++k) points[k] += response(k, 0);
  }

  /// The normal matrix of all the columns. Only its lower triangle is meant.
  const Eigen::MatrixXd& reduce() {
    constexpr int count = CameraValue::count;
    const auto last = static_cast<int>(count * bundle_->cameras.size() + bundle_->bones.size());
    eliminate(last + 1);
    normal_.setZero(last + 1, last + 1);
    normal_.triangularView<Eigen::Lower>() += left_.transpose() * right_;
    for (const Row& row : rows_) {
      const int at = count * row.view;
      for (int j = 0; j < count; ++j) {
        normal_.block<count, 1>(at, at + j) += row.by_camera[j] * row.by_camera;
        normal_(last, at + j) += row.value * row.by_camera[j];
      }
    }
    return normal_;
  }

  [[nodiscard]] std::span<const Row> rows() const { return rows_; }
  /// After `reduce`: three rows per landmark, which say how its best place follows each column.
  [[nodiscard]] const Eigen::MatrixXd& responses() const { return responses_; }

 private:
  struct Link {
    int bone = 0, from = 0, to = 0;
    Vec3<double> by_end;
    double by_length = 0, value = 0;
  };

  double add_glimpse(const AdjustedCamera& view, const Glimpse& glimpse, double time,
                     const Vec3<double>& relative, Row row) {
    constexpr double step = 1e-7;       // metres
    constexpr double behind_cost = 40;  // above that of any miss inside an image
    const Camera<double>& camera = view.camera;
    const Vec3<double> own = camera.rotation * relative;
    if (!camera.faces(own)) return behind_cost;
    const Vec2<double> pixel = camera.to_pixel(own);
    const Vec2<double> miss = pixel_miss(view, pixel, glimpse, time);
    const double squared = square(row.root_weight) * dot(miss, miss);
    const StudentLoss<double, 2> loss{freedom_};
    const double robust = std::sqrt(loss.weight(squared));
    const double gain = robust * row.root_weight;
    const auto slope = [&](const Vec3<double>& axis) {
      return (gain / step) * (camera.to_pixel(own + step * axis) - pixel);
    };
    const std::array slopes{slope(camera.rotation.x), slope(camera.rotation.y),
                            slope(camera.rotation.z)};
    const double radius = (square(own.x) + square(own.y)) / square(own.z);  // squared
    const double by_k1 =
        radius * (1 + 2 * std::min(camera.lens.distortion[0], 0.0) * radius) / own.z;
    const Vec2<double> bulge{by_k1 * camera.focal.x * own.x, by_k1 * camera.focal.y * own.y};
    row.root_weight = robust;
    for (const auto axis : {&Vec2<double>::x, &Vec2<double>::y}) {
      const Vec3<double> p{slopes[0].*axis, slopes[1].*axis, slopes[2].*axis};
      const Vec3<double> turn = cross(p, relative);
      const double late = -gain * glimpse.velocity.*axis;
      const std::array by_camera{turn.x,
                                 turn.y,
                                 turn.z,
                                 -p.x,
                                 -p.y,
                                 -p.z,
                                 gain * (pixel.*axis - camera.principal.*axis),
                                 late,
                                 late * time,
                                 gain * bulge.*axis};
      std::ranges::copy(by_camera, row.by_camera.data());
      row.by_point = p;
      row.value = gain * miss.*axis;
      rows_.push_back(row);
      ++row.axis;
    }
    return loss.cost(squared);
  }

  // A ratio of lengths, so that shrinking the world gains nothing.
  double add_bone(int index, std::span<const Vec3<double>> points, double log_length) {
    const BundleBone& bone = bundle_->bones[index];
    const Vec3<double> along = points[bone.to] - points[bone.from];
    const double squared = dot(along, along);
    if (!(squared > 1e-12)) return 0;
    const double precision = bone.length / bone.play;
    const double value = precision * (std::log(squared / square(bone.length)) / 2 - log_length);
    const StudentLoss<double, 1> loss{freedom_};
    const double robust = std::sqrt(loss.weight(square(value)));
    links_.push_back({index, bone.from, bone.to, (robust * precision / squared) * along,
                      -robust * precision, robust * value});
    return loss.cost(square(value));
  }

  static Vec3<double> get(const Eigen::MatrixXd& matrix, int landmark, int column) {
    const double* v = &matrix.coeffRef(3 * landmark, column);
    return {v[0], v[1], v[2]};
  }
  static void add(Eigen::MatrixXd& matrix, int landmark, int column, const Vec3<double>& amount) {
    double* v = &matrix.coeffRef(3 * landmark, column);
    v[0] += amount.x;
    v[1] += amount.y;
    v[2] += amount.z;
  }
  [[nodiscard]] Vec3<double> response(int landmark, int column) const {
    return get(responses_, landmark, column);
  }

  // Leaves what the elimination takes from the normal matrix as left' right. With one column, that
  // is the residual.
  void eliminate(int columns) {
    constexpr double damping = 4;  // 1 / m^2: a step along parallel rays stays short
    const int points = bundle_->landmarks;
    left_.setZero(3 * points + std::ssize(links_), columns);
    right_.setZero(left_.rows(), columns);
    covariances_.assign(points, Sym3<double>::isotropic(damping));
    for (const Row& row : rows_) {
      covariances_[row.landmark] += Sym3<double>::outer(row.by_point, row.by_point);
      add(left_, row.landmark, columns - 1, row.value * row.by_point);
      for (int j = 0; columns > 1 && j < CameraValue::count; ++j) {
        add(left_, row.landmark, CameraValue::count * row.view + j,
            row.by_camera[j] * row.by_point);
      }
    }
    for (int k = 0; k < points; ++k) {
      covariances_[k] = Ldl3<double>(covariances_[k]).inverse();
      for (int j = 0; j < columns; ++j) add(right_, k, j, -(covariances_[k] * get(left_, k, j)));
    }
    responses_ = right_.topRows(3 * points);
    if (!links_.empty()) join_points(columns);
  }

  void join_points(int columns) {
    const auto links = static_cast<int>(links_.size());
    const int first = 3 * bundle_->landmarks;
    Eigen::MatrixXd spread = Eigen::MatrixXd::Identity(links, links);
    for (int a = 0; a < links; ++a) {
      const Link& link = links_[a];
      for (int j = 0; j < columns; ++j) {
        left_(first + a, j) = dot(link.by_end, response(link.to, j) - response(link.from, j));
      }
      left_(first + a, columns - 1) += link.value;
      const auto length = columns - 1 - std::ssize(bundle_->bones) + link.bone;
      if (columns > 1) left_(first + a, length) += link.by_length;
      for (int b = 0; b <= a; ++b) {
        spread(a, b) += dot(link.by_end, pull(links_[b], link.to) - pull(links_[b], link.from));
      }
    }
    right_.bottomRows(links) = spread.llt().solve(left_.bottomRows(links));
    for (int a = 0; a < links; ++a) {
      for (const int k : {links_[a].from, links_[a].to}) {
        const Vec3<double> moved = pull(links_[a], k);
        for (int j = 0; j < columns; ++j) add(responses_, k, j, -right_(first + a, j) * moved);
      }
    }
  }

  // How far a point yields to a unit force along a bone.
  [[nodiscard]] Vec3<double> pull(const Link& link, int landmark) const {
    if (landmark != link.from && landmark != link.to) return {};
    return covariances_[landmark] * (landmark == link.to ? link.by_end : -link.by_end);
  }

  const Bundle* bundle_;
  double freedom_;
  std::vector<Row> rows_;
  std::vector<Link> links_;
  std::vector<Sym3<double>> covariances_;
  Eigen::MatrixXd left_, right_, responses_, normal_;
};

}  // namespace hypersample::detail
