// Weighted means and covariances, one term at a time, so that no points need storing.
#pragma once

#include <utility>

#include "hypersample/density/density.hpp"
#include "hypersample/math/detail/log_weights.hpp"

namespace hypersample {

/// Works in the chart around `origin`, which should lie among the terms. The update is West's,
/// which keeps the covariance positive semi-definite. A NaN weight counts as none.
template <StateSpace Space>
class MomentSum {
 public:
  using Scalar = typename Space::Scalar;
  using Point = typename Space::Point;

  MomentSum() = default;
  explicit MomentSum(const Point& origin) : origin_(origin) {}  // NOLINT(*-pass-by-value)

  /// The weight to add next, for sums whose weights are all known as logarithms of any size. It may
  /// rescale those added so far.
  Scalar weight_of(Scalar log_weight) {
    if (!(log_weight > log_zero<Scalar>)) return 0;
    if (log_weight > top_) total_ *= std::exp(std::exchange(top_, log_weight) - log_weight);
    return log_weight < top_ ? std::exp(log_weight - top_) : 1;
  }

  /// Returns the new term's share of the weight so far.
  Scalar add_tangent(const Tangent<Space>& tangent, Scalar weight) {
    if (!(weight > 0)) return 0;
    const Scalar kept = total_ / (total_ + weight);
    total_ += weight;
    const Scalar share = weight / total_;
    const Tangent<Space> offset = tangent - mean_;
    mean_ += share * offset;
    covariance_ = kept * (covariance_ + share * offset.lazyProduct(offset.transpose()));
    return share;
  }
  void add(const Point& point, Scalar weight = 1) {
    add_tangent(Space::local(origin_, point), weight);
  }
  void add(const Gaussian<Space>& gaussian, Scalar weight) {
    const Scalar share = add_tangent(Space::local(origin_, gaussian.mean), weight);
    // By columns, as they were just stored: a wider load would stall.
    for (int j = 0; j < Space::dimension; ++j)
      covariance_.col(j) += share * gaussian.covariance.col(j);
  }

  [[nodiscard]] bool empty() const { return total_ == 0; }
  /// Of the logarithms that `weight_of` was given.
  [[nodiscard]] Scalar log_total() const { return top_ + std::log(total_); }
  [[nodiscard]] Gaussian<Space> moments() const {
    return {Space::retract(origin_, mean_), covariance_};
  }

 private:
  Point origin_ = Space::origin();
  Tangent<Space> mean_ = Tangent<Space>::Zero();
  Covariance<Space> covariance_ = Covariance<Space>::Zero();
  Scalar top_ = log_zero<Scalar>, total_ = 0;  // the weights sum to exp(top_) total_
};

}  // namespace hypersample
