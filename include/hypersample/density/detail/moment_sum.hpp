// Weighted means and covariances, one term at a time, so that no points need storing.
#pragma once

#include "hypersample/density/density.hpp"
#include "hypersample/math/detail/log_weights.hpp"

namespace hypersample {

/// Works in the chart around `origin`, which should lie among the terms. The update is West's,
/// which keeps the covariance positive semi-definite. A NaN log weight counts as no weight.
template <StateSpace Space>
class MomentSum {
 public:
  using Scalar = typename Space::Scalar;
  using Point = typename Space::Point;

  MomentSum() = default;
  explicit MomentSum(const Point& origin) : origin_(origin) {}  // NOLINT(*-pass-by-value)

  /// Returns the new term's share of the weight so far.
  Scalar add_tangent(const Tangent<Space>& tangent, Scalar log_weight) {
    if (!(log_weight > log_zero<Scalar>)) return 0;
    Scalar weight = 1;
    if (log_weight > top_) {
      total_ *= std::exp(top_ - log_weight);
      top_ = log_weight;
    } else if (log_weight < top_) {
      weight = std::exp(log_weight - top_);
    }
    const Scalar kept = total_ / (total_ + weight);
    total_ += weight;
    const Scalar share = weight / total_;
    const Tangent<Space> offset = tangent - mean_;
    mean_ += share * offset;
    covariance_ = kept * (covariance_ + share * offset.lazyProduct(offset.transpose()));
    return share;
  }
  void add(const Point& point, Scalar log_weight) {
    add_tangent(Space::local(origin_, point), log_weight);
  }
  void add(const Gaussian<Space>& gaussian, Scalar log_weight) {
    const Scalar share = add_tangent(Space::local(origin_, gaussian.mean), log_weight);
    covariance_ += share * gaussian.covariance;
  }

  [[nodiscard]] bool empty() const { return total_ == 0; }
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
