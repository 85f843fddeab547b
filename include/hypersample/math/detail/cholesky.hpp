// The Cholesky factor of a small Eigen matrix, of fixed or dynamic size.
#pragma once

#include <limits>

#include "hypersample/math/lanes.hpp"

namespace hypersample {

/// The lower triangular C with m = C C'. As in `Cholesky3`, and unlike in `Eigen::LLT`, a singular
/// matrix gives finite results: a refit from a few points often is one.
template <class Matrix>
Matrix cholesky_factor(Matrix m) {
  using S = typename Matrix::Scalar;
  using Limits = std::numeric_limits<S>;
  for (int j = 0; j < m.rows(); ++j) {
    const S floor = max(Limits::epsilon() * m(j, j), Limits::min());
    for (int i = j; i < m.rows(); ++i) {
      S rest = m(i, j);
      for (int k = 0; k < j; ++k) rest -= m(i, k) * m(j, k);
      m(j, i) = 0;
      m(i, j) = i == j ? sqrt(max(rest, floor)) : rest / m(j, j);
    }
  }
  return m;
}

/// Replaces the vector at `values` by the inverse of `lower` times it.
template <class Matrix>
void solve_lower(const Matrix& lower, typename Matrix::Scalar* values) {
  for (int i = 0; i < lower.rows(); ++i) {
    for (int k = 0; k < i; ++k) values[i] -= lower(i, k) * values[k];
    values[i] /= lower(i, i);
  }
}

}  // namespace hypersample
