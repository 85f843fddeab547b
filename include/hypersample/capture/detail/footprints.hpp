// The plane in which people's ankles lie when their feet are planted.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "hypersample/math/detail/cholesky3.hpp"

namespace hypersample::detail {

/// The projection that removes the unit vector `direction`.
inline Sym3<double> across(const Vec3<double>& direction) {
  return Sym3<double>::isotropic(1) - Sym3<double>::outer(direction, direction);
}

/// One step of inverse iteration, towards the unit vector that `form` makes least.
inline Vec3<double> least_direction(const Sym3<double>& form, const Vec3<double>& start) {
  return normalised(Ldl3<double>(form + Sym3<double>::isotropic(1e-9 * trace(form))).inverse() *
                    start);
}

class Footprints {
 public:
  /// `noise` is of a footprint's height, as a share of the leg.
  explicit Footprints(double noise) : noise_(noise) {}

  /// `leg` is the length from hip to ankle.
  void add(double time, const Vec3<double>& left, const Vec3<double>& right, double leg) {
    if (strides_.empty()) origin_ = left;
    strides_.push_back({time, {cast<float>(left - origin_), cast<float>(right - origin_)}});
    leg_ += (leg - leg_) / static_cast<double>(strides_.size());
  }

  /// The plane's normal, and the information on it. Along a direction in which the feet did not
  /// spread, the normal follows `prior`, which is least at `lean`. Stairs, or a stool's
  /// rungs, are too steep for a floor and say nothing.
  [[nodiscard]] std::pair<Vec3<double>, Sym3<double>> plane(const Vec3<double>& lean,
                                                            const Sym3<double>& prior) const {
    if (strides_.empty()) return {lean, {}};
    Vec3<double> up = lean;
    Sym3<double> scatter;
    // The loss starts wide, since a lean of a few degrees puts far footprints well off the plane.
    for (const double width : {8, 4, 2, 1, 1}) {
      const std::vector<Print> prints = footprints(up);
      for (int iteration = 0; iteration < 4; ++iteration) {
        scatter = fit(prints, up, width * noise_ * leg_);
        up = least_direction(scatter + prior, up);
      }
    }
    if (!(dot(up, lean) > std::cos(0.35))) return {lean, {}};
    // No floor is quite level, however many steps are taken on it.
    constexpr double unevenness = 0.01;  // rad
    const Sym3<double> blurred =
        congruence(across(up).full(), scatter) + Sym3<double>::isotropic(1e-3);
    const Sym3<double> covariance =
        Ldl3<double>(blurred).inverse() + Sym3<double>::isotropic(square(unevenness));
    return {up, congruence(across(up).full(), Ldl3<double>(covariance).inverse())};
  }

  /// Of the soles, along `up`.
  [[nodiscard]] std::optional<double> level(const Vec3<double>& up) const {
    if (strides_.empty()) return std::nullopt;
    constexpr double ankle_height = 0.1;  // of the leg
    return dot(up, origin_) + usual_height(footprints(up), up) - ankle_height * leg_;
  }

 private:
  static constexpr double step = 0.4;  // seconds within which even a runner touches the floor

  struct Stride {
    double time;
    std::array<Vec3<float>, 2> ankles;  // from `origin_`
  };
  struct Print {
    Vec3<double> point;
    double weight;
  };

  /// One for each `step`. Those in one place share their errors, and so their weight.
  [[nodiscard]] std::vector<Print> footprints(const Vec3<double>& up) const {
    const auto height = [&](const Vec3<float>& point) { return dot(up, cast<double>(point)); };
    std::vector<Print> prints;
    std::vector<Vec3<float>> lower;
    for (std::size_t first = 0, end = 0; first < strides_.size(); first = end) {
      lower.clear();
      do {
        lower.push_back(std::ranges::min(strides_[end].ankles, {}, height));
      } while (++end < strides_.size() && abs(strides_[end].time - strides_[first].time) < step);
      const auto low = lower.begin() + std::ssize(lower) / 5;
      std::ranges::nth_element(lower, low, {}, height);
      prints.push_back({cast<double>(*low), 1});
    }
    const auto place = [&](const Print& print) {
      const Vec3<double> cell = (2 / leg_) * print.point;
      return std::array{std::round(cell.x), std::round(cell.y), std::round(cell.z)};
    };
    std::map<std::array<double, 3>, double> counts;
    for (const Print& print : prints) ++counts[place(print)];
    for (Print& print : prints) print.weight = 1 / counts[place(print)];
    return prints;
  }

  /// Below the median, since a foot can be off the floor on one side only.
  static double usual_height(std::vector<Print> prints, const Vec3<double>& up) {
    const auto height = [&](const Print& print) { return dot(up, print.point); };
    const auto usual = prints.begin() + std::ssize(prints) / 3;
    std::ranges::nth_element(prints, usual, {}, height);
    return height(*usual);
  }

  /// The prints' scatter in squared deviations, without those further than `width` off the floor.
  [[nodiscard]] Sym3<double> fit(const std::vector<Print>& prints, const Vec3<double>& up,
                                 double width) const {
    const double floor = usual_height(prints, up);
    Sym3<double> squares;
    Vec3<double> sum;
    double total = 0;
    for (const auto& [point, share] : prints) {
      const double weight = share / square(1 + square((dot(up, point) - floor) / (2 * width)));
      squares += Sym3<double>::outer(weight * point, point);
      sum += weight * point;
      total += weight;
    }
    return (1 / square(noise_ * leg_)) * (squares - Sym3<double>::outer((1 / total) * sum, sum));
  }

  double noise_;
  std::vector<Stride> strides_;
  Vec3<double> origin_;
  double leg_ = 0;
};

}  // namespace hypersample::detail
