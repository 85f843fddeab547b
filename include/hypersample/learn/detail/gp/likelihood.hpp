// The marginal likelihood of a Gaussian process with many outputs, and its gradient.
#pragma once

#include <Eigen/Core>
#include <cmath>
#include <numbers>
#include <vector>

#include "hypersample/density/gp_expert_mixture_model.hpp"
#include "hypersample/math/detail/dense.hpp"

namespace hypersample {

struct GpHyperparameters {
  Eigen::VectorXd scales;  ///< reciprocal length scales, one per input
  double noise = 0.1;      ///< a variance, relative to the amplitude
};

/// Between the columns of `points`, in the lower triangle.
inline Eigen::MatrixXd squared_distances(const Eigen::MatrixXd& points) {
  Eigen::MatrixXd distances = dense::zeros(points.cols(), points.cols());
  dense::add_lower_product(distances, 1, dense::transposed(points), points);
  Eigen::VectorXd norms(points.cols());
  for (Eigen::Index j = 0; j < points.cols(); ++j) norms[j] = distances(j, j);
  for (Eigen::Index j = 0; j < points.cols(); ++j) {
    const auto expand = [own = norms[j]](auto product, auto norm) {
      return max(own + norm - 2 * product, 0.0);
    };
    update_each(distances.col(j), expand, norms);
  }
  return distances;
}

/// The outputs share one kernel matrix. Each has its sample mean, and the amplitude that is best in
/// closed form; one that does not vary is left out.
class GpLikelihood {
 public:
  /// One column per point.
  GpLikelihood(Eigen::MatrixXd inputs, Eigen::MatrixXd outputs, GpKernel kernel)
      : kernel_(kernel), points_(std::move(inputs)), gradient_(points_.rows() + 1) {
    dense::centre_columns(points_);
    inputs_ = dense::transposed(points_);
    dense::centre_columns(outputs);
    const Eigen::VectorXd variances = dense::mean_row_products(outputs, outputs);
    std::vector<int> varying;
    for (int p = 0; p < outputs.rows(); ++p) {
      if (variances[p] > 0) varying.push_back(p);
    }
    outputs_ = dense::select_columns(dense::transposed(outputs), varying);
  }

  /// Minus the log likelihood.
  double operator()(const GpHyperparameters& parameters) {
    const auto size = static_cast<double>(points_.cols());
    const auto outputs = static_cast<double>(outputs_.cols());
    Eigen::MatrixXd slopes = squared_distances(dense::scale_rows(points_, parameters.scales));
    Eigen::MatrixXd matrix = slopes;
    apply_kernel(kernel_, matrix);
    const auto slope = [this](auto distance, auto value) {  // by the squared distance
      return kernel_ == GpKernel::rbf ? -0.5 * value : -1.5 * value / (1 + sqrt(3 * distance));
    };
    update_each(slopes, slope, matrix);
    dense::add_to_diagonal(matrix, parameters.noise);
    matrix = dense::whitener(std::move(matrix));
    double sum = outputs * (dense::log_determinant_from(matrix) +
                            size * (1 + std::log(2 * std::numbers::pi)));

    matrix = dense::inverse_from(matrix);
    Eigen::MatrixXd solved = dense::product(matrix, outputs_);
    for (Eigen::Index p = 0; p < solved.cols(); ++p) {
      const double amplitude = dense::dot(solved.col(p), outputs_.col(p)) / size;
      sum += size * std::log(amplitude);
      update_each(solved.col(p), [scale = 1 / sqrt(amplitude)](auto x) { return scale * x; });
    }
    matrix *= outputs;
    dense::add_lower_product(matrix, -1, solved, dense::transposed(solved));
    differentiate(std::move(matrix), slopes, parameters);
    return sum / 2;
  }

  /// Of the last value, by the logarithm of each scale and then by that of the noise.
  [[nodiscard]] const Eigen::VectorXd& gradient() const { return gradient_; }

 private:
  /// `m` is twice the derivative by the kernel matrix, in the lower triangle. With M = m o slopes,
  /// the derivative for input d is the sum of M_ij (z_id - z_jd)^2: -2 z' M z, once each row's sum
  /// is off the diagonal.
  void differentiate(Eigen::MatrixXd m, const Eigen::MatrixXd& slopes,
                     const GpHyperparameters& parameters) {
    double trace = 0;
    for (Eigen::Index i = 0; i < m.rows(); ++i) trace += m(i, i);
    gradient_[inputs_.cols()] = trace * parameters.noise / 2;
    update_each(m, std::multiplies{}, slopes);
    dense::mirror(m);
    Eigen::VectorXd sums = Eigen::VectorXd::Zero(m.rows());
    for (Eigen::Index j = 0; j < m.cols(); ++j) update_each(sums, std::plus{}, m.col(j));
    for (Eigen::Index i = 0; i < m.rows(); ++i) m(i, i) -= sums[i];
    const Eigen::MatrixXd moved = dense::product(m, inputs_);
    for (Eigen::Index d = 0; d < inputs_.cols(); ++d) {
      gradient_[d] = -2 * square(parameters.scales[d]) * dense::dot(moved.col(d), inputs_.col(d));
    }
  }

  GpKernel kernel_;
  Eigen::MatrixXd points_;            // centred, a column each
  Eigen::MatrixXd inputs_, outputs_;  // centred, a row per point
  Eigen::VectorXd gradient_;
};

}  // namespace hypersample
