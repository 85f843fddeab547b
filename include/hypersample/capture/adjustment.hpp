// Estimates cameras' poses, focal lengths and clocks from people's keypoints.
#pragma once

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "hypersample/capture/bundle.hpp"
#include "hypersample/capture/detail/bundle/priors.hpp"
#include "hypersample/capture/detail/bundle/residuals.hpp"
#include "hypersample/capture/detail/bundle/uncertainty.hpp"

namespace hypersample {

namespace detail {

/// Levenberg-Marquardt on the cameras and bones alone: the points are fitted anew after each step.
class Adjuster {
 public:
  Adjuster(const Bundle& bundle, const AdjustmentOptions& options)
      : bundle_(&bundle), options_(options), prior_(bundle), system_(bundle, options.freedom) {
    for (const BundleCamera& given : bundle.cameras) state_.cameras.push_back({given.camera});
    for (const Moment& moment : bundle.moments) state_.points.push_back(meet_rays(bundle, moment));
    state_.log_lengths.setZero(std::ssize(bundle.bones), prior_.people());
    measure_bones();
    weigh_moments();
  }

  Adjustment run() {
    rescale();
    settle(state_);
    double damping = 1e-5;
    for (int i = 0; i < options_.iterations; ++i) {
      const double before = noise_;
      rescale();
      if (!improve(damping) && abs(noise_ - before) < 0.03 * noise_) break;
    }
    return finish();
  }

 private:
  static constexpr double most_looks = 12;  // what a take is worth against the priors
  static constexpr double least_gain = 0.02;

  void measure_bones() {
    for (int b = 0; b < state_.log_lengths.rows(); ++b) {
      const BundleBone& bone = bundle_->bones[b];
      std::vector<std::vector<double>> seen(prior_.people());
      for (int m = 0; const auto& points : state_.points) {
        const double length = norm(points[bone.to] - points[bone.from]);
        if (length > 0) seen[bundle_->moments[m].person].push_back(std::log(length / bone.length));
        ++m;
      }
      for (int person = 0; person < prior_.people(); ++person) {
        if (!seen[person].empty()) state_.log_lengths(b, person) = quantile(seen[person]);
      }
    }
  }

  // Moments that are close in time share their errors, and so their weight.
  void weigh_moments() {
    double looks = 0;
    for (const Moment& a : bundle_->moments) {
      double shared = 0;
      for (const Moment& b : bundle_->moments) {
        if (a.person == b.person) shared += std::exp(-abs(a.time - b.time) / options_.memory);
      }
      looks += weights_.emplace_back(1 / shared);
    }
    discount_ = std::min(most_looks / looks, 1.0);
    for (double& weight : weights_) weight *= discount_;
  }

  void rescale() {
    const Eigen::MatrixXd sizes = pixel_sizes(state_);
    noise_ = std::max(options_.least_noise, estimate_noise(*bundle_, state_, sizes));
    per_pixel_ = sizes / noise_;
  }

  double linearise(const BundleState& state, int moment) {
    const std::span per_pixel(&per_pixel_(0, moment), state.cameras.size());
    return weights_[moment] * system_.linearise(state, moment, per_pixel);
  }

  [[nodiscard]] double prior_cost(const BundleState& state) const {
    const Eigen::VectorXd departure = prior_.departure(state);
    return departure.dot(prior_.precision() * departure) / 2;
  }

  // Fits the points, and returns the cost.
  double settle(BundleState& state) {
    double total = prior_cost(state);
    for (int m = 0; m < std::ssize(weights_); ++m) {
      double cost = linearise(state, m);
      for (int i = 0; i < 5; ++i) {
        system_.step_points(state.points[m]);
        const double before = std::exchange(cost, linearise(state, m));
        if (before - cost < 0.5 * weights_[m]) break;
      }
      total += cost;
    }
    return total;
  }

  // Sets the data's normal equations, and returns the cost.
  double reduce(BundleSensitivity* sensitivity = nullptr) {
    normal_.setZero(prior_.precision().rows(), prior_.precision().cols());
    gradient_ = prior_.precision() * prior_.departure(state_);
    double cost = prior_cost(state_);
    for (int m = 0; m < std::ssize(weights_); ++m) {
      cost += linearise(state_, m);
      const Eigen::MatrixXd& own = system_.reduce();
      const auto place = [&](Eigen::Index j) {
        return prior_.place(j, bundle_->moments[m].person);
      };
      const Eigen::Index last = own.rows() - 1;
      for (Eigen::Index j = 0; j < last; ++j) {
        gradient_[place(j)] += weights_[m] * own(last, j);
        for (Eigen::Index i = j; i < last; ++i)
          normal_(place(i), place(j)) += weights_[m] * own(i, j);
      }
      if (sensitivity != nullptr) sensitivity->add(system_, state_.points[m], weights_[m], place);
    }
    normal_ = Eigen::MatrixXd(normal_.selfadjointView<Eigen::Lower>());
    for (const int i : prior_.fixed()) {
      normal_.row(i).setZero();
      normal_.col(i).setZero();
      gradient_[i] = 0;
    }
    return cost;
  }

  // Whether there was anything to gain.
  bool improve(double& damping) {
    const double cost = reduce();
    for (int attempt = 0; attempt < 6; ++attempt, damping *= 10) {
      Eigen::MatrixXd damped = normal_ + prior_.precision();
      damped.diagonal() *= 1 + damping;
      Eigen::MatrixXd step = -gradient_;
      damped.llt().solveInPlace(step);
      BundleState next = state_;
      prior_.move(next, step);
      const bool slight = -gradient_.dot(step.col(0)) / 2 < least_gain;
      if (settle(next) < cost) {
        state_ = std::move(next);
        damping = std::max(damping / 30, 1e-9);
        return !slight;
      }
      if (slight) break;
    }
    return false;
  }

  // The covariance is a sandwich: the fit takes errors for passing, though a share of them lasts.
  Adjustment finish() {
    BundleSensitivity sensitivity(*bundle_, state_, prior_.precision().rows());
    reduce(&sensitivity);
    Eigen::MatrixXd inverse = Eigen::MatrixXd::Identity(normal_.rows(), normal_.cols());
    for (const int i : prior_.fixed()) inverse(i, i) = 0;
    Eigen::MatrixXd(normal_ + prior_.precision()).llt().solveInPlace(inverse);
    const Eigen::MatrixXd lasting = inverse * sensitivity.to_lasting();
    const Eigen::MatrixXd passing =
        inverse * Eigen::MatrixXd(discount_ * normal_ + prior_.precision());
    Eigen::MatrixXd covariance = passing * inverse;
    covariance += options_.lasting * lasting * Eigen::MatrixXd(lasting.transpose());

    Adjustment result;
    result.cameras = state_.cameras;
    sensitivity.report(covariance, result.cameras);
    result.covariance = covariance.topLeftCorner(prior_.camera_values(), prior_.camera_values());
    result.lengths = state_.log_lengths.transpose();
    for (int b = 0; b < result.lengths.cols(); ++b) {
      for (double& value : result.lengths.col(b))
        value = bundle_->bones[b].length * std::exp(value);
    }
    result.noise = noise_;
    report_misses(*bundle_, state_, result);
    result.points = std::move(state_.points);
    return result;
  }

  const Bundle* bundle_;
  AdjustmentOptions options_;
  BundlePrior prior_;
  MomentSystem system_;
  BundleState state_;
  std::vector<double> weights_;
  double discount_ = 1, noise_ = 0;
  Eigen::MatrixXd per_pixel_, normal_;
  Eigen::VectorXd gradient_;
};

}  // namespace detail

/// A robust bundle adjustment. Its time grows with the moments, of which a hundred or two will do.
/// Whatever the keypoints cannot tell, such as the world's frame, is left to the cameras' freedoms.
inline Adjustment adjust(const Bundle& bundle, const AdjustmentOptions& options = {}) {
  for (const Moment& moment : bundle.moments) {
    require(
        moment.person >= 0 && moment.glimpses.size() == bundle.cameras.size() * bundle.landmarks,
        "a moment needs a person, and a glimpse for each camera and landmark");
  }
  for (const BundleBone& bone : bundle.bones) {
    require(std::min(bone.from, bone.to) >= 0 && std::max(bone.from, bone.to) < bundle.landmarks &&
                bone.twin < std::ssize(bundle.bones) && bone.length > 0,
            "a bone needs two landmarks and a length");
  }
  return detail::Adjuster(bundle, options).run();
}

}  // namespace hypersample
