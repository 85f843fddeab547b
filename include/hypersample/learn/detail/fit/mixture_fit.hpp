// Expectation maximisation for a mixture of Gaussians. A log density is linear in a point's
// monomials up to the second degree, so each half of an iteration is one matrix product.
#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <numbers>
#include <utility>
#include <vector>

#include "hypersample/math/random.hpp"

namespace hypersample {

struct MixtureFitOptions {
  int components = 8;
  int iterations = 60;
  bool diagonal = false;
  double least_variance = 1e-6;  ///< added to every variance
  std::uint64_t seed = 0;
};

struct FittedMixture {
  Eigen::VectorXd weights;
  Eigen::MatrixXd means;  ///< a row per component
  std::vector<Eigen::MatrixXd> covariances;
  Eigen::MatrixXd responsibilities;  ///< a row per point, a column per component
  double log_likelihood = 0;         ///< per point
};

namespace detail {

class MixtureFitter {
 public:
  MixtureFitter(const Eigen::MatrixXd& points, const MixtureFitOptions& options)
      : options_(options), centre_(points.colwise().mean()), size_(points.cols()) {
    for (Eigen::Index i = 0; i < size_; ++i) {
      for (Eigen::Index j = options.diagonal ? i : 0; j <= i; ++j) pairs_.emplace_back(i, j);
    }
    monomials_.resize(points.rows(), 1 + size_ + std::ssize(pairs_));
    monomials_.col(0).setOnes();
    monomials_.middleCols(1, size_) = points.rowwise() - centre_;
    for (Eigen::Index column = 1 + size_; const auto& [i, j] : pairs_) {
      monomials_.col(column++) = monomials_.col(1 + i).cwiseProduct(monomials_.col(1 + j));
    }
  }

  FittedMixture run() {
    assign_to_seeds();
    moments_.noalias() = monomials_.transpose() * fit_.responsibilities;
    for (int iteration = 0; iteration < options_.iterations; ++iteration) {
      maximise();
      expect();
    }
    fit_.means.rowwise() += centre_;
    return std::move(fit_);
  }

 private:
  /// k-means++: each seed is drawn by its squared distance from those before.
  void assign_to_seeds() {
    const auto points = monomials_.middleCols(1, size_);
    Random random(options_.seed);
    Eigen::ArrayXd nearest = Eigen::ArrayXd::Constant(points.rows(), 1e100);
    Eigen::ArrayXi owners = Eigen::ArrayXi::Zero(points.rows());
    for (int k = 0; k < options_.components; ++k) {
      double rest = random.uniform<double>() * nearest.sum();
      Eigen::Index seed = 0;
      for (; seed + 1 < points.rows() && rest > nearest[seed]; ++seed) rest -= nearest[seed];
      const Eigen::ArrayXd squared = (points.rowwise() - points.row(seed)).rowwise().squaredNorm();
      owners = (squared < nearest).select(k, owners);
      nearest = nearest.min(squared);
    }
    fit_.responsibilities.setZero(points.rows(), options_.components);
    for (Eigen::Index i = 0; i < points.rows(); ++i) fit_.responsibilities(i, owners[i]) = 1;
  }

  void maximise() {
    const Eigen::ArrayXd counts = moments_.row(0).array() + 1e-12;
    fit_.weights = counts / counts.sum();
    fit_.means = moments_.middleRows(1, size_).transpose().array().colwise() / counts;
    fit_.covariances.assign(options_.components, Eigen::MatrixXd::Zero(size_, size_));
    coefficients_.resize(monomials_.cols(), options_.components);
    for (int k = 0; k < options_.components; ++k) {
      const Eigen::VectorXd mean = fit_.means.row(k);
      Eigen::MatrixXd& covariance = fit_.covariances[k];
      for (Eigen::Index row = 1 + size_; const auto& [i, j] : pairs_) {
        covariance(i, j) = covariance(j, i) = moments_(row++, k) / counts[k] - mean[i] * mean[j];
      }
      covariance.diagonal().array() += options_.least_variance;
      const Eigen::LLT<Eigen::MatrixXd> factor(covariance);
      const Eigen::MatrixXd precision = factor.solve(Eigen::MatrixXd::Identity(size_, size_));
      const Eigen::VectorXd pull = precision.lazyProduct(mean);
      coefficients_(0, k) =
          std::log(fit_.weights[k]) - factor.matrixLLT().diagonal().array().log().sum() -
          (pull.dot(mean) + static_cast<double>(size_) * std::log(2 * std::numbers::pi)) / 2;
      coefficients_.col(k).segment(1, size_) = pull;
      for (Eigen::Index row = 1 + size_; const auto& [i, j] : pairs_) {
        coefficients_(row++, k) = (i == j ? -0.5 : -1.0) * precision(i, j);
      }
    }
  }

  /// Also sums the next iteration's moments, while a block of points is in the cache.
  void expect() {
    constexpr Eigen::Index block = 256;
    constexpr double negligible = -60;  // keeps slow subnormal numbers out
    const Eigen::Index count = monomials_.rows();
    moments_.setZero();
    fit_.log_likelihood = 0;
    Eigen::MatrixXd shares;
    Eigen::ArrayXd top;
    Eigen::ArrayXd total;
    for (Eigen::Index first = 0; first < count; first += block) {
      const auto rows = monomials_.middleRows(first, std::min(block, count - first));
      shares.noalias() = rows * coefficients_;
      top = shares.rowwise().maxCoeff();
      for (auto column : shares.colwise()) column = (column.array() - top).max(negligible).exp();
      total = shares.rowwise().sum();
      fit_.log_likelihood += (top + total.log()).sum() / static_cast<double>(count);
      total = total.inverse();
      shares.array().colwise() *= total;
      moments_.noalias() += rows.transpose() * shares;
      fit_.responsibilities.middleRows(first, rows.rows()) = shares;
    }
  }

  MixtureFitOptions options_;
  Eigen::RowVectorXd centre_;
  Eigen::Index size_;
  std::vector<std::pair<Eigen::Index, Eigen::Index>> pairs_;  // of the quadratic monomials
  Eigen::MatrixXd monomials_, moments_, coefficients_;
  FittedMixture fit_;
};

}  // namespace detail

/// `points` has a row per point.
inline Result<FittedMixture> fit_mixture(const Eigen::MatrixXd& points,
                                         const MixtureFitOptions& options = {}) {
  if (options.components < 1 || options.iterations < 1 || !(options.least_variance > 0)) {
    return Error{"a mixture option is not positive"};
  }
  if (points.rows() < options.components) return Error{"there are fewer points than components"};
  if (!points.allFinite()) return Error{"a point is not finite"};
  return detail::MixtureFitter(points, options).run();
}

}  // namespace hypersample
