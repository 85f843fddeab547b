// Algebra on matrices of doubles whose size is known at run time. Every new shape of Eigen
// expression costs the compiler about a tenth of a second, and a product over a second, so training
// and smoothing go through these few functions. A vector is a matrix of one column.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <functional>
#include <span>
#include <type_traits>

#include "hypersample/math/detail/cholesky.hpp"
#include "hypersample/math/detail/update_each.hpp"

namespace hypersample::dense {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using In = const Eigen::Ref<const MatrixXd>&;
using Out = Eigen::Ref<MatrixXd>;

inline MatrixXd zeros(Index rows, Index columns) {
  MatrixXd a(rows, columns);
  std::fill_n(a.data(), a.size(), 0.0);  // a `memset`, which `Zero` is not always
  return a;
}
inline void add_scaled(Out sum, double factor, In a) { sum += factor * a; }
inline double dot(In a, In b) { return a.cwiseProduct(b).sum(); }
inline double squared_distance(In a, In b) { return (a - b).squaredNorm(); }
inline MatrixXd transposed(In a) { return a.transpose(); }

/// `sum` must not overlap `a` or `b`.
inline void add_product(Out sum, double factor, In a, In b) { sum.noalias() += factor * a * b; }
inline MatrixXd product(In a, In b) {
  MatrixXd sum = zeros(a.rows(), b.cols());
  add_product(sum, 1, a, b);
  return sum;
}

/// a' b, for comparing the columns of `a` with those of `b`. Descriptors are compared in `float`,
/// which takes half the time.
template <class S>
Eigen::MatrixX<S> column_products(const Eigen::MatrixX<S>& a,
                                  const Eigen::Ref<const Eigen::MatrixX<S>>& b) {
  if constexpr (std::is_same_v<S, double>) {
    return product(transposed(a), b);
  } else {
    return a.transpose() * b;
  }
}

/// `add_product` on and below the diagonal that ends at the last entry. Above it, `sum` is spoilt.
inline void add_lower_product(Out sum, double factor, In a, In b) {
  const Index panel = sum.rows() > 400 ? 96 : 48;  // whole blocks of Eigen's kernel
  for (Index first = 0; first < sum.rows(); first += panel) {
    const Index count = std::min(panel, sum.rows() - first);
    const Index width = sum.cols() - sum.rows() + first + count;
    add_product(sum.block(first, 0, count, width), factor, a.block(first, 0, count, a.cols()),
                b.block(0, 0, b.rows(), width));
  }
}
/// Copies the lower triangle over the upper.
inline void mirror(MatrixXd& a) {
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < j; ++i) a(i, j) = a(j, i);
  }
}

inline void add_to_diagonal(MatrixXd& a, double amount) {
  for (Index i = 0; i < a.rows(); ++i) a(i, i) += amount;
}
/// `value` times the identity.
inline MatrixXd isotropic(Index size, double value) {
  MatrixXd a = zeros(size, size);
  add_to_diagonal(a, value);
  return a;
}

inline MatrixXd select_columns(const MatrixXd& a, std::span<const int> columns) {
  MatrixXd selected(a.rows(), std::ssize(columns));
  for (Index j = 0; const int column : columns) {
    std::copy_n(a.col(column).data(), a.rows(), selected.col(j++).data());
  }
  return selected;
}

inline MatrixXd scale_rows(MatrixXd a, const VectorXd& scales) {
  for (Index j = 0; j < a.cols(); ++j) update_each(a.col(j), std::multiplies{}, scales);
  return a;
}

inline void subtract_from_columns(MatrixXd& a, const VectorXd& centre) {
  for (Index j = 0; j < a.cols(); ++j) update_each(a.col(j), std::minus{}, centre);
}

/// Subtracts the mean column, and returns it. A constant row becomes exactly zero.
inline VectorXd centre_columns(MatrixXd& a) {
  VectorXd mean = VectorXd::Zero(a.rows());
  for (Index j = 0; j < a.cols(); ++j) {
    const double share = 1 / static_cast<double>(j + 1);
    update_each(mean, [share](auto own, auto x) { return own + share * (x - own); }, a.col(j));
  }
  subtract_from_columns(a, mean);
  return mean;
}

/// The mean over each row of the products of `a` and `b`.
inline VectorXd mean_row_products(const MatrixXd& a, const MatrixXd& b) {
  VectorXd means = VectorXd::Zero(a.rows());
  const double share = 1 / static_cast<double>(a.cols());
  const auto add = [share](auto sum, auto x, auto y) { return sum + share * x * y; };
  for (Index j = 0; j < a.cols(); ++j) update_each(means, add, a.col(j), b.col(j));
  return means;
}

/// The population variance of each row; exactly zero for a constant one.
inline VectorXd row_variances(MatrixXd a) {
  centre_columns(a);
  return mean_row_products(a, a);
}

/// Turns each row of log weights into shares that sum to one. Returns the log of each row's total.
inline VectorXd softmax_rows(MatrixXd& a) {
  constexpr double negligible = -50;  // keeps slow subnormal numbers out
  VectorXd top = a.col(0);
  VectorXd total = VectorXd::Zero(a.rows());
  for (Index j = 1; j < a.cols(); ++j) {
    update_each(top, [](auto own, auto x) { return max(own, x); }, a.col(j));
  }
  for (Index j = 0; j < a.cols(); ++j) {
    update_each(a.col(j), [](auto x, auto most) { return exp(max(x - most, +negligible)); }, top);
    update_each(total, std::plus{}, a.col(j));
  }
  for (Index i = 0; i < a.rows(); ++i) {
    top[i] += std::log(total[i]);
    total[i] = 1 / total[i];
  }
  a = scale_rows(std::move(a), total);
  return top;
}

/// The lower triangular W with W a W' = I, for a positive definite `a` whose lower triangle is
/// read: the inverse of its Cholesky factor. It eliminates a panel of rows at a time, with W
/// growing where `a` has been cleared. `Eigen::LLT` and a triangular solve take half as long again,
/// and a second more to compile.
inline MatrixXd whitener(MatrixXd a) {
  const Index size = a.rows();
  const Index panel = size > 64 ? 32 : 8;
  if (size <= panel) {
    const MatrixXd lower = cholesky_factor(std::move(a));
    a = isotropic(size, 1);
    for (Index j = 0; j < size; ++j) solve_lower(lower, &a(0, j));
    return a;
  }
  for (Index first = 0; first < size; first += panel) {
    const Index count = std::min(panel, size - first);
    const Index end = first + count;
    const MatrixXd pivot = whitener(a.block(first, first, count, count));
    for (Index j = end; j < size; ++j) {
      for (Index i = first; i < end; ++i) a(i, j) = a(j, i);
    }
    a.block(first, first, size - first, count).setZero();
    for (Index i = first; i < end; ++i) a(i, i) = 1;
    const MatrixXd rows = product(pivot, a.block(first, 0, count, size));
    add_lower_product(a.block(end, 0, size - end, size), -1,
                      transposed(rows.block(0, end, count, size - end)), rows);
    a.block(first, 0, count, size).setZero();
    add_scaled(a.block(first, 0, count, end), 1, rows.block(0, 0, count, end));
  }
  return a;
}

/// What is known of a positive definite matrix from its `whitener`.
inline double log_determinant_from(const MatrixXd& whitener) {
  double sum = 0;
  for (Index i = 0; i < whitener.rows(); ++i) sum -= 2 * std::log(whitener(i, i));
  return sum;
}
inline MatrixXd inverse_from(const MatrixXd& whitener) {
  constexpr Index panel = 32;  // W' W by panels of rows, which leaves out most of the zeros
  MatrixXd sum = zeros(whitener.rows(), whitener.rows());
  for (Index first = 0; first < sum.rows(); first += panel) {
    const Index end = std::min(first + panel, sum.rows());
    const auto rows = whitener.block(first, 0, end - first, end);
    add_lower_product(sum.block(0, 0, end, end), 1, transposed(rows), rows);
  }
  mirror(sum);
  return sum;
}

/// Of a positive definite matrix.
inline MatrixXd inverse(MatrixXd a) { return inverse_from(whitener(std::move(a))); }

}  // namespace hypersample::dense
