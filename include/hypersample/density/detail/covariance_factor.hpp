// The Cholesky factor of a covariance of any fixed size.
#pragma once

#include <Eigen/Core>
#include <numbers>

#include "hypersample/math/detail/cholesky.hpp"
#include "hypersample/math/detail/cholesky3.hpp"
#include "hypersample/math/random.hpp"

namespace hypersample {

/// m = C C' with C lower triangular. A singular matrix gives finite results.
template <class S, int Dimension>
class CovarianceFactor {
 public:
  using Vector = Eigen::Vector<S, Dimension>;
  using Matrix = Eigen::Matrix<S, Dimension, Dimension>;

  CovarianceFactor() = default;
  explicit CovarianceFactor(const Matrix& m) : lower_(cholesky_factor(m)) {}

  /// C^-1 v.
  [[nodiscard]] Vector whiten(Vector v) const {
    solve_lower(lower_, v.data());
    return v;
  }
  /// C v.
  [[nodiscard]] Vector colour(const Vector& v) const { return lower_.lazyProduct(v); }
  [[nodiscard]] S log_determinant() const {
    S sum = 0;
    for (int i = 0; i < Dimension; ++i) sum += 2 * log(lower_(i, i));
    return sum;
  }

 private:
  Matrix lower_ = Matrix::Zero();
};

template <class S>
class CovarianceFactor<S, 3> {
 public:
  using Vector = Eigen::Vector3<S>;

  CovarianceFactor() = default;
  explicit CovarianceFactor(const Eigen::Matrix3<S>& m) : factor_(Sym3<S>::upper(from_eigen(m))) {}

  [[nodiscard]] Vector whiten(const Vector& v) const {
    return to_eigen(factor_.whiten(from_eigen(v)));
  }
  [[nodiscard]] Vector colour(const Vector& v) const {
    return to_eigen(factor_.colour(from_eigen(v)));
  }
  [[nodiscard]] S log_determinant() const { return factor_.log_determinant(); }

 private:
  Cholesky3<S> factor_;
};

/// The log density at `offset` of the zero-mean Gaussian with this factor.
template <class S, int Dimension>
S log_normal(const CovarianceFactor<S, Dimension>& factor,
             const typename CovarianceFactor<S, Dimension>::Vector& offset) {
  const S constant = Dimension * std::log(2 * std::numbers::pi_v<S>);
  return -(factor.whiten(offset).squaredNorm() + factor.log_determinant() + constant) / 2;
}

template <class S, int Dimension>
Eigen::Vector<S, Dimension> standard_normal(Random& random) {
  Eigen::Vector<S, Dimension> draw;
  for (int i = 0; i < Dimension; ++i) draw[i] = random.normal<S>();
  return draw;
}

}  // namespace hypersample
