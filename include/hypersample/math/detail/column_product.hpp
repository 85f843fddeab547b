// The product of a matrix and a vector, for matrices that do not fit the first cache.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "hypersample/math/lanes.hpp"

namespace hypersample {

namespace detail {

template <int Count, class S>
void add_columns(const S* matrix, std::ptrdiff_t stride, const S* factors, S* sums,
                 std::ptrdiff_t rows) {
  using L = NativeLanes<S>;
  std::array<S, Count> own;  // NOLINT(*-member-init): a copy, which `sums` cannot alias
  std::memcpy(own.data(), factors, sizeof(own));
  const auto add = [=]<class T>(std::ptrdiff_t row, const T& before) {
    T sum = own[0] * load_lanes<T>(matrix + row);
#pragma GCC unroll 8
    for (int k = 1; k < Count; ++k) sum += own[k] * load_lanes<T>(matrix + k * stride + row);
    store_lanes(sums + row, before + sum);  // last, so that few rows do not wait for the last call
  };
  std::ptrdiff_t row = 0;
  for (; row + lane_count<L> <= rows; row += lane_count<L>) add(row, load_lanes<L>(sums + row));
  for (; row < rows; ++row) add(row, sums[row]);
}

}  // namespace detail

/// `sums += matrix * factors`, for columns that lie `stride` apart. It reads them in order, a few
/// at a time, and its result does not depend on any address.
template <class S>
void add_product(const S* matrix, std::ptrdiff_t stride, std::span<const S> factors,
                 std::span<S> sums) {
  constexpr int group = 8;
  std::ptrdiff_t k = 0;
  for (; k + group <= std::ssize(factors); k += group) {
    detail::add_columns<group>(matrix + k * stride, stride, &factors[k], sums.data(),
                               std::ssize(sums));
  }
  if (k + group / 2 <= std::ssize(factors)) {
    detail::add_columns<group / 2>(matrix + k * stride, stride, &factors[k], sums.data(),
                                   std::ssize(sums));
    k += group / 2;
  }
  for (; k < std::ssize(factors); ++k) {
    detail::add_columns<1>(matrix + k * stride, stride, &factors[k], sums.data(), std::ssize(sums));
  }
}

}  // namespace hypersample
