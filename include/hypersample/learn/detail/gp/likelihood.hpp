// The marginal likelihood of a Gaussian process with many outputs, and its gradient.
#pragma once

#include <Eigen/Core>
#include <cmath>
#include <numbers>

#include "hypersample/density/gp_expert_mixture_model.hpp"
#include "hypersample/learn/detail/gp/block_matrix.hpp"

namespace hypersample {

struct GpHyperparameters {
  Eigen::VectorXd scales;  ///< reciprocal length scales, one per input
  double noise = 0.1;      ///< a variance, relative to the amplitude
};

/// The outputs share one kernel matrix. Each has its sample mean, and the amplitude that is best in
/// closed form; one that does not vary is left out.
class GpLikelihood {
 public:
  /// One column per point. An evaluation allocates nothing.
  GpLikelihood(const Eigen::MatrixXd& inputs, const Eigen::MatrixXd& outputs, GpKernel kernel)
      : kernel_(kernel),
        size_(static_cast<int>(inputs.cols())),
        inputs_(static_cast<int>(inputs.rows())) {
    const Eigen::MatrixXd centred = inputs.colwise() - inputs.rowwise().mean();
    Eigen::MatrixXd targets(outputs.rows(), size_);
    for (const auto& row : outputs.rowwise()) {
      if (row.maxCoeff() > row.minCoeff()) targets.row(outputs_++) = row.array() - row.mean();
    }
    targets.conservativeResize(outputs_, size_);
    x_transposed_ = BlockMatrix(centred);
    x_ = z_ = BlockMatrix(centred.transpose());
    y_transposed_ = BlockMatrix(targets);
    y_ = solved_ = BlockMatrix(targets.transpose());
    matrix_ = slopes_ = BlockMatrix(size_, size_);
    panel_ = BlockMatrix(size_, 1);
    norms_.resize(width, x_.rows());
    sums_.resize(width, x_.rows());
    gradient_.resize(inputs_ + 1);
  }

  /// Minus the log likelihood.
  double operator()(const GpHyperparameters& parameters) {
    fill_kernel(parameters);
    const double log_determinant = detail::sweep(matrix_, panel_);
    const double log_amplitudes = solve();
    differentiate(parameters);
    const double constant = size_ * (1 + std::log(2 * std::numbers::pi));
    return (size_ * log_amplitudes + outputs_ * (log_determinant + constant)) / 2;
  }

  /// Of the last value, by the logarithm of each scale and then by that of the noise.
  [[nodiscard]] const Eigen::VectorXd& gradient() const { return gradient_; }

 private:
  using Block = detail::Block;
  using BlockColumn = detail::BlockColumn;
  using BlockMatrix = detail::BlockMatrix;
  static constexpr int width = detail::block_size;

  static Eigen::Map<BlockColumn> column(BlockMatrix& matrix, int strip, int index) {
    return Eigen::Map<BlockColumn>(matrix.strip(strip) + index * width);
  }

  /// The kernel matrix, padded with the identity, and its slope by the squared distance.
  void fill_kernel(const GpHyperparameters& parameters) {
    for (int i = 0; i < x_.rows(); ++i) {
      BlockColumn norms = BlockColumn::Zero();
      for (int d = 0; d < inputs_; ++d) {
        column(z_, i, d) = column(x_, i, d) * parameters.scales[d];
        norms += column(z_, i, d).square();
      }
      norms_.col(i) = norms;
      for (int j = 0; j <= i; ++j) {
        Block distances = -2 * detail::block_product(z_.strip(i), z_.strip(j), inputs_);
        for (int c = 0; c < width; ++c) distances.col(c).array() += norms + norms_(c, j);
        kernel_block(distances, matrix_(i, j), slopes_(i, j));
        for (int padding = size_ - i * width; padding < width; ++padding) {
          matrix_(i, j).row(padding).setZero();
          slopes_(i, j).row(padding).setZero();
          if (j < i) continue;
          matrix_(i, j).col(padding).setZero();
          slopes_(i, j).col(padding).setZero();
        }
      }
      for (int c = 0; c < width; ++c) {
        matrix_(i, i)(c, c) = i * width + c < size_ ? 1 + parameters.noise : 1;
      }
    }
  }

  [[gnu::flatten]] void kernel_block(const Block& distances, Eigen::Map<Block> values,
                                     Eigen::Map<Block> slopes) const {
    values = distances;
    apply_kernel(kernel_, Eigen::Map<Eigen::ArrayXd>(values.data(), values.size()));
    if (kernel_ == GpKernel::rbf) {
      slopes = -0.5 * values;
    } else {
      slopes = -1.5 * values.array() / (1 + (3 * distances.array().max(0.0)).sqrt());
    }
  }

  /// Leaves -K^-1 Y, each output over the root of its amplitude. Returns the sum of their logs.
  double solve() {
    for (int i = 0; i < y_.rows(); ++i) {
      for (int j = 0; j < y_.columns(); ++j) {
        solved_(i, j) = detail::block_product(matrix_.strip(i), y_transposed_.strip(j), size_);
      }
    }
    double log_amplitudes = 0;
    for (int p = 0; p < outputs_; ++p) {
      BlockColumn sum = BlockColumn::Zero();
      for (int i = 0; i < y_.rows(); ++i) sum -= column(solved_, i, p) * column(y_, i, p);
      const double amplitude = sum.sum() / size_;
      log_amplitudes += std::log(amplitude);
      for (int i = 0; i < y_.rows(); ++i) column(solved_, i, p) *= 1 / std::sqrt(amplitude);
    }
    return log_amplitudes;
  }

  /// With M = (P K^-1 - A A') o slope, the derivative for input d is the sum of M_ij (z_id -
  /// z_jd)^2, which expands into products with the lower half of M.
  void differentiate(const GpHyperparameters& parameters) {
    gradient_.setZero();
    sums_.setZero();
    for (int i = 0; i < x_.rows(); ++i) {
      for (int j = 0; j <= i; ++j) {
        Block m = -outputs_ * matrix_(i, j);
        detail::add_product<-1>(solved_.strip(i), solved_.strip(j), outputs_, m.data());
        if (j == i) {
          gradient_[inputs_] += m.diagonal().head(std::min(width, size_ - i * width)).sum();
          m.diagonal().setZero();
          m /= 2;
        }
        slopes_(i, j).array() *= m.array();
        sums_.col(i) += slopes_(i, j).array().rowwise().sum();
        sums_.col(j) += slopes_(i, j).array().colwise().sum().transpose();
      }
    }
    for (int i = 0; i < x_.rows(); ++i) {
      for (int j = 0; j < x_.columns(); ++j) {
        const Block product =
            detail::block_product(slopes_.strip(i), x_transposed_.strip(j), (i + 1) * width);
        for (int d = j * width; d < std::min(inputs_, (j + 1) * width); ++d) {
          const auto x = column(x_, i, d);
          gradient_[d] += (x * (x * sums_.col(i) - 2 * product.col(d % width).array())).sum();
        }
      }
    }
    gradient_.head(inputs_).array() *= 2 * parameters.scales.array().square();
    gradient_[inputs_] *= parameters.noise / 2;
  }

  GpKernel kernel_;
  int size_, inputs_, outputs_ = 0;
  BlockMatrix x_, x_transposed_, z_, y_, y_transposed_, solved_, matrix_, slopes_, panel_;
  Eigen::Array<double, width, Eigen::Dynamic> norms_, sums_;  // a column per strip
  Eigen::VectorXd gradient_;
};

}  // namespace hypersample
