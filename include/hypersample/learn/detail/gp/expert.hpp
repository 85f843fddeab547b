// One expert during training: its points, and the inverse that lets them come and go.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <utility>
#include <vector>

#include "hypersample/learn/detail/gp/hyperparameters.hpp"

namespace hypersample {

/// A column per row of the training set.
struct GpData {
  Eigen::MatrixXd inputs, outputs;  ///< the inputs are centred
  GpKernel kernel = GpKernel::matern32;
  Eigen::VectorXd variances;  ///< of each output; exactly zero for a constant one
};

struct ExpertSupport {
  std::vector<int> rows;
  GpHyperparameters parameters;
};

/// An expert's posterior given its rows.
struct SolvedExpert {
  Eigen::MatrixXd points;    ///< scaled, one per column
  Eigen::MatrixXd whitener;  ///< the inverse Cholesky factor of K + noise I
  Eigen::MatrixXd weights;   ///< outputs x points
  Eigen::VectorXd mean, amplitudes;

  SolvedExpert() = default;
  SolvedExpert(const GpData& data, const ExpertSupport& support)
      : points(dense::scale_rows(dense::select_columns(data.inputs, support.rows),
                                 support.parameters.scales)),
        whitener(squared_distances(points)) {
    apply_kernel(data.kernel, whitener);
    dense::add_to_diagonal(whitener, support.parameters.noise);
    whitener = dense::whitener(std::move(whitener));

    Eigen::MatrixXd targets = dense::select_columns(data.outputs, support.rows);
    mean = dense::centre_columns(targets);
    const Eigen::MatrixXd whitened =
        dense::transposed(dense::product(whitener, dense::transposed(targets)));
    weights = dense::product(whitened, whitener);
    amplitudes = dense::mean_row_products(whitened, whitened);
    update_each(
        amplitudes, [](auto own, auto all) { return max(own, 1e-4 * all); }, data.variances);
  }
};

/// Predicts a row from the expert's other rows, and adds or removes one, each in O(N^2). The mean
/// and the amplitudes stay as they were at the start.
class MovableExpert {
 public:
  /// A row's prediction error, and its variance over the amplitude.
  struct Fit {
    Eigen::MatrixXd residual;
    double spread = 0;
    Eigen::MatrixXd solved;  ///< (K + noise I)^-1 k, for a row of another expert
  };

  MovableExpert() = default;
  /// `data` and `support` must outlive it; moves change the support's rows.
  MovableExpert(const GpData& data, ExpertSupport& support)
      : data_(&data),
        support_(&support),
        expert_(data, support),
        inverse_(dense::inverse_from(std::exchange(expert_.whitener, {}))) {}

  [[nodiscard]] int size() const { return static_cast<int>(support_->rows.size()); }

  [[nodiscard]] Fit fit(int row) const {
    if (const int at = place(row); at < size()) {
      Fit fit{expert_.weights.col(at), 1 / inverse_(at, at), {}};
      fit.residual *= fit.spread;
      return fit;
    }
    const Eigen::MatrixXd point = scaled(row);
    Eigen::MatrixXd kernel(size(), 1);
    for (int i = 0; i < size(); ++i)
      kernel(i) = dense::squared_distance(expert_.points.col(i), point);
    apply_kernel(data_->kernel, kernel);
    Fit fit{data_->outputs.col(row), 0, dense::product(inverse_, kernel)};
    dense::subtract_from_columns(fit.residual, expert_.mean);
    dense::add_product(fit.residual, -1, expert_.weights, kernel);
    fit.spread = std::max(1 - dense::dot(kernel, fit.solved), 0.0) + support_->parameters.noise;
    return fit;
  }

  /// Up to a constant that all experts share.
  [[nodiscard]] double log_likelihood(const Fit& fit) const {
    double sum = 0;
    for (Eigen::Index p = 0; p < fit.residual.size(); ++p) {
      const double variance = fit.spread * expert_.amplitudes[p];
      if (variance > 0) sum += square(fit.residual(p)) / variance + std::log(variance);
    }
    return -sum / 2;
  }

  void add(int row, const Fit& fit) {
    const int last = size();
    resize(last + 1);
    dense::add_scaled(expert_.points.col(last), 1, scaled(row));
    Eigen::MatrixXd direction = resized(fit.solved, last + 1, 1);
    direction(last) = -1;
    update(direction, 1 / fit.spread, fit.residual, -1 / fit.spread);
    support_->rows.push_back(row);
  }

  void remove(int row) {
    const int at = place(row);
    const double factor = -1 / inverse_(at, at);
    update(inverse_.col(at), factor, expert_.weights.col(at), factor);
    const int last = size() - 1;
    for (Eigen::MatrixXd* matrix : {&inverse_, &expert_.weights, &expert_.points}) {
      for (Eigen::Index i = 0; i < matrix->rows(); ++i) (*matrix)(i, at) = (*matrix)(i, last);
    }
    for (int j = 0; j < last; ++j) inverse_(at, j) = inverse_(last, j);
    support_->rows[at] = support_->rows[last];
    support_->rows.pop_back();
    resize(last);
  }

 private:
  /// Cut, or padded with zeros.
  static Eigen::MatrixXd resized(const Eigen::MatrixXd& matrix, Eigen::Index rows, int columns) {
    Eigen::MatrixXd result = dense::zeros(rows, columns);
    for (int j = 0; j < columns && j < matrix.cols(); ++j) {
      std::copy_n(matrix.col(j).data(), std::min(rows, matrix.rows()), result.col(j).data());
    }
    return result;
  }

  [[nodiscard]] int place(int row) const {
    return static_cast<int>(std::ranges::find(support_->rows, row) - support_->rows.begin());
  }
  [[nodiscard]] Eigen::MatrixXd scaled(int row) const {
    return dense::scale_rows(data_->inputs.col(row), support_->parameters.scales);
  }
  void update(const Eigen::MatrixXd& direction, double factor, const Eigen::MatrixXd& residual,
              double residual_factor) {
    for (Eigen::Index j = 0; j < direction.size(); ++j) {
      dense::add_scaled(inverse_.col(j), factor * direction(j), direction);
      dense::add_scaled(expert_.weights.col(j), residual_factor * direction(j), residual);
    }
  }
  void resize(int count) {
    inverse_ = resized(inverse_, count, count);
    expert_.weights = resized(expert_.weights, expert_.weights.rows(), count);
    expert_.points = resized(expert_.points, expert_.points.rows(), count);
  }

  const GpData* data_ = nullptr;
  ExpertSupport* support_ = nullptr;
  SolvedExpert expert_;
  Eigen::MatrixXd inverse_;
};

}  // namespace hypersample
