// The robust loss of every residual.
#pragma once

#include "hypersample/math/lanes.hpp"

namespace hypersample {

/// Student's t loss on a residual of `Dimension` entries, given its squared length in deviations.
template <class S, int Dimension>
struct StudentLoss {
  S freedom = 4;

  /// The cost is `gain()` times the logarithm of this.
  template <class L>
  [[nodiscard]] L base(const L& squared) const {
    return L(1) + squared * (1 / freedom);
  }
  [[nodiscard]] S gain() const { return (freedom + Dimension) / 2; }
  template <class L>
  [[nodiscard]] L cost(const L& squared) const {
    return gain() * log(base(squared));
  }
  /// Twice the cost's derivative: the weight of iteratively reweighted least squares.
  template <class L>
  [[nodiscard]] L weight(const L& squared) const {
    return L(freedom + Dimension) / (freedom + squared);
  }

  /// The same for a loss that levels off beyond `clutter` squared deviations, which must exceed the
  /// freedom. Without that, a limb would gain by leaving its own points to lie halfway to others.
  template <class L>
  [[nodiscard]] L base(const L& squared, S clutter) const {
    return base(squared) / (L(1) + squared * (1 / clutter));
  }
  template <class L>
  [[nodiscard]] L weight(const L& squared, S clutter) const {
    return L(2 * gain() * (clutter - freedom)) / ((freedom + squared) * (clutter + squared));
  }
};

/// Sums logarithms of values from a millionth to a million, taking one logarithm per six values.
template <class L>
class LogSum {
 public:
  void add(const L& value) {
    product_ *= clamp(value, L(1e-6F), L(1e6F));
    if (++pending_ == 6) *this = LogSum(total());
  }
  [[nodiscard]] L total() const { return pending_ == 0 ? sum_ : sum_ + log(product_); }

  LogSum() = default;

 private:
  explicit LogSum(const L& sum) : sum_(sum) {}

  L sum_{0}, product_{1};
  int pending_ = 0;
};

}  // namespace hypersample
