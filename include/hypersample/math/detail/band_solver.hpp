// Banded normal equations in groups of three unknowns, solved in time linear in their number.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <vector>

#include "hypersample/math/detail/cholesky3.hpp"

namespace hypersample {

/// Cholesky's method from left to right, as the matrix is given. It works in double on the last few
/// columns, which stay in the cache, and keeps the factor in `S` for the way back: a factor's
/// condition number is only the root of the matrix's.
/// Use: `reset`; for each group, any `add` and then `eliminate`; then `substitute`.
template <class S>
class BandSolver {
 public:
  /// No group is tied to one more than `reach` groups after it.
  void reset(int groups, int reach) {
    reach_ = 3L * reach;
    // An odd number of vectors spreads the columns over the cache's sets.
    stride_ = width * (((reach_ + width) / width + 5) | 1);
    ring_ = static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(reach_ + 3)));
    kept_ = (reach_ + lane_count<Narrow> - 1) & -lane_count<Narrow>;
    columns_.resize(ring_ * stride_);
    pulls_.assign(3L * groups + stride_, 0);
    steps_.assign(3L * groups + kept_, 0);
    factor_.resize(3 * kept_ * groups);
    pivots_.resize(groups);
    squared_step_ = 0;
    open(0);
  }

  /// Adds to the block `below` groups under the diagonal, in the present group's columns.
  [[gnu::always_inline]] void add(int below, const Mat3<double>& block) {
    for (Index k = first_; const Vec3<double>& values : {block.x, block.y, block.z}) {
      double* entry = at(first_ + 3L * below, k++);
      entry[0] += values.x;
      entry[1] += values.y;
      entry[2] += values.z;
    }
  }

  [[gnu::flatten, gnu::noinline]] void eliminate(const Vec3<double>& gradient) {
    const Index top = first_ & -width;
    const Index end = first_ + reach_ + 3;
    subtract_earlier(top);
    const double* x = at(first_, first_);
    const double* y = at(first_, first_ + 1);
    const Cholesky3<double> pivot({x[0], x[1], x[2], y[1], y[2], at(first_, first_ + 2)[2]});
    const double* pull = &pulls_[first_];
    const Vec3<double> own = pivot.whiten(gradient + Vec3<double>{pull[0], pull[1], pull[2]});
    squared_step_ += dot(own, own);
    const Mat3<double> whitener = pivot.whitener();
    pivots_[first_ / 3] = {cast<S>(transposed(whitener)), cast<S>(own)};
    for (Index row = top + 3 * width; row < end; row += 3 * width) subtract_earlier(row);

    const Mat3<Wide> scale = cast<Wide>(whitener);
    const Vec3<Wide> spread = cast<Wide>(own);
    const std::array to{at(top, first_), at(top, first_ + 1), at(top, first_ + 2)};
    double* pulls = &pulls_[top];
    for (Index i = 0; i < end - top; i += width) {
      const Vec3<Wide> rows = scale * Vec3<Wide>{load(to[0] + i), load(to[1] + i), load(to[2] + i)};
      store_lanes(to[0] + i, rows.x);
      store_lanes(to[1] + i, rows.y);
      store_lanes(to[2] + i, rows.z);
      store_lanes(pulls + i, load(pulls + i) - dot(rows, spread));
    }
    for (Index k = first_; k < first_ + 3; ++k) {
      const double* from = at(first_ + 3, k);
      std::transform(from, from + kept_, &factor_[k * kept_],
                     [](double value) { return static_cast<S>(value); });
    }
    open(first_ + 3);
  }

  /// Minus the inverse of the matrix times the gradient. It holds until the next `reset`.
  [[gnu::flatten, gnu::noinline]] std::span<const S> substitute() {
    for (Index k = first_ - 3; k >= 0; k -= 3) {
      const S* below = &factor_[k * kept_];
      S* step = &steps_[k];
      Vec3<Narrow> sum;
      // Far rows first: the near ones have only just been written.
      for (Index i = kept_ - lane_count<Narrow>; i >= 0; i -= lane_count<Narrow>) {
        const auto column = [&](Index c) { return load_lanes<Narrow>(below + c * kept_ + i); };
        sum += load_lanes<Narrow>(step + 3 + i) * Vec3<Narrow>{column(0), column(1), column(2)};
      }
      const auto& [inverse, pull] = pivots_[k / 3];
      const Vec3<S> own =
          inverse * (pull + Vec3<S>{sum_lanes(sum.x), sum_lanes(sum.y), sum_lanes(sum.z)});
      step[0] = -own.x;
      step[1] = -own.y;
      step[2] = -own.z;
    }
    return std::span(steps_).first(first_);
  }

  /// The step's squared length in the matrix's own measure: in deviations, if it is an information.
  [[nodiscard]] double squared_step() const { return squared_step_; }

 private:
  using Index = Eigen::Index;
  using Narrow = NativeLanes<S>;
#ifdef __AVX512F__
  using Wide = Lanes<double, 8>;
#else
  using Wide = NativeLanes<double>;
#endif
  static constexpr Index width = lane_count<Wide>;

  struct Pivot {
    Mat3<S> inverse;  // of the factor's diagonal block, transposed
    Vec3<S> pull;
  };

  static Wide load(const double* values) { return load_lanes<Wide>(values); }

  /// Rows that are multiples of `width` are aligned. What lies above the diagonal means nothing,
  /// and what lies below the band is zero.
  [[gnu::always_inline]] double* at(Index row, Index column) {
    const Index slot = (column & (ring_ - 1)) * stride_;
    return columns_.data() + (slot + row - ((column - 2) & -width));
  }

  void open(Index first) {
    first_ = first;
    for (Index k = first; k < first + 3; ++k) {
      double* slot = columns_.data() + (k & (ring_ - 1)) * stride_;
      for (Index i = 0; i < stride_; i += width) store_lanes(slot + i, Wide(0));
    }
  }

  /// Takes what the earlier columns explain from three vectors of rows of the present group's.
  void subtract_earlier(Index row) {
    std::array<Vec3<Wide>, 3> sums{};
    for (Index k = std::max(std::max(row / 3 * 3, first_) - reach_, Index{0}); k < first_; ++k) {
      const double* own = at(first_, k);
      const double* rows = at(row, k);
      const Vec3<Wide> factors{own[0], own[1], own[2]};
      sums[0] += load(rows) * factors;
      sums[1] += load(rows + width) * factors;
      sums[2] += load(rows + 2 * width) * factors;
    }
    const auto subtract = [&](Index column, Wide Vec3<Wide>::* entry) {
      double* rows = at(row, column);
      store_lanes(rows, load(rows) - sums[0].*entry);
      store_lanes(rows + width, load(rows + width) - sums[1].*entry);
      store_lanes(rows + 2 * width, load(rows + 2 * width) - sums[2].*entry);
    };
    subtract(first_, &Vec3<Wide>::x);
    subtract(first_ + 1, &Vec3<Wide>::y);
    subtract(first_ + 2, &Vec3<Wide>::z);
  }

  Index reach_ = 0, stride_ = 0, ring_ = 0, kept_ = 0;
  Index first_ = 0;  // the present group's first column
  double squared_step_ = 0;
  std::vector<double, Eigen::aligned_allocator<double>> columns_, pulls_;
  std::vector<S> factor_, steps_;
  std::vector<Pivot> pivots_;
};

}  // namespace hypersample
