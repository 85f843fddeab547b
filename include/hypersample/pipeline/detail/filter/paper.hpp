// The filter as Fergie and Galata print it, in equations 2 to 12.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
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
    using Point = Eigen::Map<const Eigen::VectorXd>;
    const Point point(pose.data(), std::ssize(pose));
    const double factor = -1 / (2 * square(bandwidth));
    std::vector<double> terms(poses.size() / pose.size());
    for (std::size_t i = 0; i < terms.size(); ++i) {
      terms[i] = factor * (Point(&poses[i * pose.size()], point.size()) - point).squaredNorm();
    }
    const double top = std::ranges::max(terms);
    update_each(terms, [top](auto term) { return exp(max(term - top, -50.0)); });
    return top + std::log(std::reduce(terms.begin(), terms.end()));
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

  /// The pose of the sequence's next frame.
  Pose next(GpPrediction<double> prediction) {
    if (!second_last_.experts.empty()) {
      for (int p = 0; p < dynamics_.outputs(); ++p) {
        if (dynamics_.varies(p)) multiply_by_dynamics(prediction, p);
      }
      for (Pose& pose : prediction.experts) pose.log_weight += model_->log_prior(pose.mean);
      normalise_log_weights(prediction.experts, &Pose::log_weight);
    }
    Pose best = *std::ranges::max_element(prediction.experts, {}, &Pose::log_weight);
    for (double& variance : best.variance) variance *= model_->variance_scale;
    second_last_ = std::exchange(last_, std::move(prediction));
    return best;
  }

 private:
  /// Equation 2, with the sum over pairs of earlier experts reduced to its mean and variance.
  [[gnu::flatten]] void multiply_by_dynamics(GpPrediction<double>& prediction, int p) const {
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
    const double* doubt = &model_->weight_covariances[9 * p];
    const std::array input{one, two, 1.0};
    const double mean = a * one + c * two + (a + c) * dynamics_.mean[p] + dynamics_.offset[p];
    double variance =
        dynamics_.noise[p] + (a * a + doubt[0]) * one_spread + (c * c + doubt[4]) * two_spread;
    for (int i = 0; i < 9; ++i) variance += doubt[i] * input[i % 3] * input[i / 3];
    for (Pose& pose : prediction.experts) {
      auto state = dynamics_.state_of(pose.mean[p], 0, pose.variance[p], 0, 0);
      state.multiply(dynamics_.measurement(mean, variance));
      pose.mean[p] = state.mean[0];
      pose.variance[p] = state.covariance(0, 0);
    }
  }

  PoseDynamics<double> dynamics_;
  const PaperFilterModel* model_;
  GpPrediction<double> last_, second_last_;
};

}  // namespace hypersample
