// One expert during training: its points, and the inverse that lets them come and go.
#pragma once

#include <Eigen/Cholesky>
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

/// The population variance of each row; exactly zero for a constant one.
inline Eigen::VectorXd row_variances(Eigen::MatrixXd values) {
  values.colwise() -= Eigen::VectorXd(values.col(0));
  values.colwise() -= Eigen::VectorXd(values.rowwise().mean());
  return values.rowwise().squaredNorm() / static_cast<double>(values.cols());
}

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
      : points(support.parameters.scales.asDiagonal() * select_columns(data.inputs, support.rows)) {
    const Eigen::Index size = points.cols();
    Eigen::MatrixXd kernel = points.transpose() * points;
    const Eigen::VectorXd norms = kernel.diagonal();
    for (Eigen::Index j = 0; j < size; ++j) {
      kernel.col(j).array() = norms.array() + norms[j] - 2 * kernel.col(j).array();
    }
    apply_kernel(data.kernel, Eigen::Map<Eigen::ArrayXd>(kernel.data(), kernel.size()));
    kernel.diagonal().array() += support.parameters.noise;
    whitener.setIdentity(size, size);
    kernel.llt().matrixL().solveInPlace(whitener);

    Eigen::MatrixXd targets = select_columns(data.outputs, support.rows);
    mean = targets.col(0);  // averaging offsets keeps a constant output exact
    mean += Eigen::VectorXd((targets.colwise() - mean).rowwise().mean());
    targets.colwise() -= mean;
    const Eigen::MatrixXd whitened = targets * whitener.transpose();
    weights = whitened * whitener;
    amplitudes = (whitened.rowwise().squaredNorm() / static_cast<double>(size))
                     .cwiseMax(1e-4 * data.variances);
  }
};

/// Predicts a row from the expert's other rows, and adds or removes one, each in O(N^2). The mean
/// and the amplitudes stay as they were at the start.
class MovableExpert {
 public:
  /// A row's prediction error, and its variance over the amplitude.
  struct Fit {
    Eigen::VectorXd residual;
    double spread = 0;
    Eigen::VectorXd solved;  ///< (K + noise I)^-1 k, for a row of another expert
  };

  MovableExpert() = default;
  /// `data` and `support` must outlive it; moves change the support's rows.
  MovableExpert(const GpData& data, ExpertSupport& support)
      : data_(&data), support_(&support), expert_(data, support) {
    inverse_ = expert_.whitener.transpose() * expert_.whitener;
    expert_.whitener.resize(0, 0);
    precisions_.setZero(expert_.amplitudes.size());
    for (Eigen::Index p = 0; p < precisions_.size(); ++p) {
      if (expert_.amplitudes[p] == 0) continue;
      precisions_[p] = 1 / expert_.amplitudes[p];
      log_amplitudes_ += std::log(expert_.amplitudes[p]);
      ++varying_;
    }
  }

  [[nodiscard]] int size() const { return static_cast<int>(support_->rows.size()); }

  [[nodiscard]] Fit fit(int row) const {
    if (const int at = place(row); at < size()) {
      return {expert_.weights.col(at) / inverse_(at, at), 1 / inverse_(at, at), {}};
    }
    const Eigen::VectorXd point = scaled(row);
    Eigen::VectorXd kernel(size());
    for (int i = 0; i < size(); ++i) kernel[i] = (expert_.points.col(i) - point).squaredNorm();
    apply_kernel(data_->kernel, Eigen::Map<Eigen::ArrayXd>(kernel.data(), kernel.size()));
    Fit fit{data_->outputs.col(row) - expert_.mean, 0, inverse_ * kernel};
    fit.residual.noalias() -= expert_.weights * kernel;
    fit.spread = std::max(1 - kernel.dot(fit.solved), 0.0) + support_->parameters.noise;
    return fit;
  }

  /// Up to a constant that all experts share.
  [[nodiscard]] double log_likelihood(const Fit& fit) const {
    return -(fit.residual.cwiseAbs2().dot(precisions_) / fit.spread + log_amplitudes_ +
             varying_ * std::log(fit.spread)) /
           2;
  }

  void add(int row, const Fit& fit) {
    const int last = size();
    resize(last + 1);
    inverse_.row(last).setZero();
    inverse_.col(last).setZero();
    expert_.weights.col(last).setZero();
    expert_.points.col(last) = scaled(row);
    Eigen::VectorXd direction = -Eigen::VectorXd::Ones(last + 1);
    direction.head(last) = fit.solved;
    update(direction, -fit.residual, 1 / fit.spread);
    support_->rows.push_back(row);
  }

  void remove(int row) {
    const int at = place(row);
    const int last = size() - 1;
    update(inverse_.col(at), expert_.weights.col(at), -1 / inverse_(at, at));
    inverse_.col(at) = inverse_.col(last);
    inverse_.row(at) = inverse_.row(last);
    expert_.weights.col(at) = expert_.weights.col(last);
    expert_.points.col(at) = expert_.points.col(last);
    support_->rows[at] = support_->rows[last];
    support_->rows.pop_back();
    resize(last);
  }

 private:
  [[nodiscard]] int place(int row) const {
    return static_cast<int>(std::ranges::find(support_->rows, row) - support_->rows.begin());
  }
  [[nodiscard]] Eigen::VectorXd scaled(int row) const {
    return support_->parameters.scales.cwiseProduct(data_->inputs.col(row));
  }
  void update(const Eigen::VectorXd& direction, const Eigen::VectorXd& residual, double factor) {
    for (Eigen::Index j = 0; j < direction.size(); ++j) {
      inverse_.col(j) += factor * direction[j] * direction;
      expert_.weights.col(j) += factor * direction[j] * residual;
    }
  }
  void resize(int count) {
    inverse_.conservativeResize(count, count);
    expert_.weights.conservativeResize(expert_.weights.rows(), count);
    expert_.points.conservativeResize(expert_.points.rows(), count);
  }

  const GpData* data_ = nullptr;
  ExpertSupport* support_ = nullptr;
  SolvedExpert expert_;
  Eigen::MatrixXd inverse_;
  Eigen::VectorXd precisions_;
  double log_amplitudes_ = 0;
  int varying_ = 0;
};

}  // namespace hypersample
