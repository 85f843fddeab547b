// The filter as Fergie and Galata print it, in equations 2 to 12.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "hypersample/density/detail/gp_expert_mixture_predictor.hpp"
#include "hypersample/pipeline/pose_filter_dynamics.hpp"

namespace hypersample {

/// What the printed filter needs beside the `PoseDynamics`.
struct PaperFilterModel {
  /// Per output, the 3 x 3 posterior covariance of the regression's weights on
  /// (y_(n-1) - mean, y_(n-2) - mean, 1).
  std::vector<double> weight_covariances;
  std::vector<double> poses;  ///< outputs x count: the centres of the kernel density prior
  double bandwidth = 1;
  double variance_scale = 1;

  template <class Visit, class... Models>
  static void for_each_field(Visit visit, Models&... models) {
    visit("weight_covariances", models.weight_covariances...);
    visit("poses", models.poses...);
    visit("bandwidth", models.bandwidth...);
    visit("variance_scale", models.variance_scale...);
  }

  [[nodiscard]] bool fits(std::size_t outputs) const {
    return weight_covariances.size() == 9 * outputs && !poses.empty() &&
           poses.size() % outputs == 0 && bandwidth > 0;
  }

  /// Up to a constant.
  [[nodiscard]] double log_prior(std::span<const double> pose) const {
    const Eigen::Map<const Eigen::VectorXd> point(pose.data(), std::ssize(pose));
    Eigen::ArrayXd terms(poses.size() / pose.size());
    for (Eigen::Index i = 0; i < terms.size(); ++i) {
      terms[i] = (Eigen::Map<const Eigen::VectorXd>(&poses[i * pose.size()], point.size()) - point)
                     .squaredNorm();
    }
    terms /= -2 * bandwidth * bandwidth;
    const double top = terms.maxCoeff();
    return top + std::log((terms - top).max(-50.0).exp().sum());
  }
};

/// Equation 3's double sum is one, and equation 9's maximum does not depend on the current expert.
/// The backward pass therefore picks each frame's heaviest expert, which is known at once.
class PaperFilter {
 public:
  using Pose = ExpertPose<double>;

  /// The models' arrays must outlive the filter.
  PaperFilter(const PoseDynamics<double>& dynamics, const PaperFilterModel& model)
      : dynamics_(dynamics), model_(&model) {}

  template <class Emit>
  void push(GpPrediction<double> prediction, Emit emit) {
    if (!second_last_.experts.empty()) {
      for (int p = 0; p < dynamics_.outputs(); ++p) {
        if (dynamics_.varies(p)) multiply_by_dynamics(prediction, p);
      }
      for (Pose& pose : prediction.experts) pose.log_weight += model_->log_prior(pose.mean);
      normalise_log_weights(prediction.experts, &Pose::log_weight);
    }
    Pose best = *std::ranges::max_element(prediction.experts, {}, &Pose::log_weight);
    for (double& variance : best.variance) variance *= model_->variance_scale;
    emit(std::as_const(best));
    second_last_ = std::exchange(last_, std::move(prediction));
  }

  template <class Emit>
  void finish(Emit /*emit*/) {
    last_ = second_last_ = {};
  }

 private:
  /// Equation 2, with the sum over pairs of earlier experts reduced to its mean and variance.
  void multiply_by_dynamics(GpPrediction<double>& prediction, int p) const {
    const auto moments = [&](const GpPrediction<double>& frame) {
      double mean = 0;
      double squares = 0;
      for (const Pose& pose : frame.experts) {
        const double offset = pose.mean[p] - dynamics_.mean[p];
        mean += std::exp(pose.log_weight) * offset;
        squares += std::exp(pose.log_weight) * offset * offset;
      }
      return std::pair(mean, std::max(squares - mean * mean, 0.0));
    };
    const auto [one, one_spread] = moments(last_);
    const auto [two, two_spread] = moments(second_last_);
    const double a = dynamics_.first[p];
    const double c = dynamics_.second[p];
    const Eigen::Map<const Eigen::Matrix3d> doubt(&model_->weight_covariances[9 * p]);
    const Eigen::Vector3d input(one, two, 1);
    const double mean = a * one + c * two + (a + c) * dynamics_.mean[p] + dynamics_.offset[p];
    const double variance = dynamics_.noise[p] + input.dot(doubt * input) +
                            (a * a + doubt(0, 0)) * one_spread + (c * c + doubt(1, 1)) * two_spread;
    for (Pose& pose : prediction.experts) {
      const double gain = variance / (variance + pose.variance[p]);
      pose.mean[p] = mean + gain * (pose.mean[p] - mean);
      pose.variance[p] *= gain;
    }
  }

  PoseDynamics<double> dynamics_;
  const PaperFilterModel* model_;
  GpPrediction<double> last_, second_last_;
};

}  // namespace hypersample
