// Expectation maximisation for a mixture of Gaussians. A log density is linear in a point's
// monomials up to the second degree, so each half of an iteration is one matrix product.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <numbers>
#include <utility>
#include <vector>

#include "hypersample/learn/detail/fit/kmeans.hpp"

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
      : options_(options), size_(points.cols()) {
    Eigen::MatrixXd centred = dense::transposed(points);
    centre_ = dense::centre_columns(centred);
    for (Eigen::Index i = 0; i < size_; ++i) {
      for (Eigen::Index j = options.diagonal ? i : 0; j <= i; ++j) pairs_.emplace_back(i, j);
    }
    monomials_.resize(1 + size_ + std::ssize(pairs_), points.rows());
    fit_.responsibilities = dense::zeros(points.rows(), options.components);
    const Clusters seeded = kmeans(centred, options.components, Random(options.seed), 0);
    for (Eigen::Index n = 0; n < points.rows(); ++n) {
      fit_.responsibilities(n, seeded.labels[n]) = 1;
      monomials_(0, n) = 1;
      double* next = std::copy_n(&centred(0, n), size_, &monomials_(1, n));
      for (const auto& [i, j] : pairs_) *next++ = centred(i, n) * centred(j, n);
    }
    by_point_ = dense::transposed(monomials_);
  }

  FittedMixture run() {
    moments_ = dense::product(monomials_, fit_.responsibilities);
    fit_.weights.resize(options_.components);
    fit_.means.resize(options_.components, size_);
    fit_.covariances.assign(options_.components, dense::zeros(size_, size_));
    coefficients_.resize(monomials_.rows(), options_.components);
    for (int iteration = 0; iteration < options_.iterations; ++iteration) {
      for (int k = 0; k < options_.components; ++k) maximise(k);
      expect();
    }
    return std::move(fit_);
  }

 private:
  void maximise(int k) {
    const double count = moments_(0, k) + 1e-12;
    fit_.weights[k] = count / static_cast<double>(monomials_.cols());
    Eigen::VectorXd mean(size_);
    for (Eigen::Index i = 0; i < size_; ++i) {
      mean[i] = moments_(1 + i, k) / count;
      fit_.means(k, i) = centre_[i] + mean[i];
    }
    Eigen::MatrixXd& covariance = fit_.covariances[k];
    for (Eigen::Index row = 1 + size_; const auto& [i, j] : pairs_) {
      covariance(i, j) = covariance(j, i) = moments_(row++, k) / count - mean[i] * mean[j];
    }
    dense::add_to_diagonal(covariance, options_.least_variance);
    const Eigen::MatrixXd whitener = dense::whitener(covariance);
    const Eigen::MatrixXd precision = dense::inverse_from(whitener);
    const Eigen::MatrixXd pull = dense::product(precision, mean);
    coefficients_(0, k) = std::log(fit_.weights[k]) -
                          (dense::log_determinant_from(whitener) + dense::dot(pull, mean) +
                           static_cast<double>(size_) * std::log(2 * std::numbers::pi)) /
                              2;
    double* next = std::copy_n(pull.data(), size_, &coefficients_(1, k));
    for (const auto& [i, j] : pairs_) *next++ = (i == j ? -0.5 : -1.0) * precision(i, j);
  }

  /// Also sums the next iteration's moments, while a block of points is in the cache.
  void expect() {
    constexpr Eigen::Index block = 256;
    const Eigen::Index points = monomials_.cols();
    const Eigen::Index terms = monomials_.rows();
    moments_.setZero();
    fit_.log_likelihood = 0;
    for (Eigen::Index first = 0; first < points; first += block) {
      const Eigen::Index count = std::min(block, points - first);
      Eigen::MatrixXd shares =
          dense::product(by_point_.block(first, 0, count, terms), coefficients_);
      fit_.log_likelihood += dense::softmax_rows(shares).sum() / static_cast<double>(points);
      dense::add_product(moments_, 1, monomials_.block(0, first, terms, count), shares);
      fit_.responsibilities.block(first, 0, count, shares.cols()) = shares;
    }
  }

  MixtureFitOptions options_;
  Eigen::VectorXd centre_;
  Eigen::Index size_;
  std::vector<std::pair<Eigen::Index, Eigen::Index>> pairs_;  // of the quadratic monomials
  Eigen::MatrixXd monomials_, by_point_;  // a column per point, and its transpose
  Eigen::MatrixXd moments_, coefficients_;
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
