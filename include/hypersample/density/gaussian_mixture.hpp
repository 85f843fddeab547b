// A weighted sum of Gaussians, each in the chart around its own mean.
#pragma once

#include <algorithm>
#include <span>

#include "hypersample/density/gaussian.hpp"
#include "hypersample/math/storage.hpp"

namespace hypersample {

/// Up to `Capacity` components whose weights sum to one. A default mixture has none, and must be
/// given some before use.
template <StateSpace TheSpace, int Capacity = dynamic>
struct GaussianMixture {
  using Space = TheSpace;
  using Scalar = typename Space::Scalar;
  using Point = typename Space::Point;

  static constexpr int capacity = Capacity;

  struct Component {
    Scalar log_weight = 0;
    Gaussian<Space> gaussian;
  };
  Storage<Component, Capacity> components;

  static GaussianMixture from(const Gaussian<Space>& gaussian) {
    GaussianMixture mixture;
    mixture.components.push_back({0, gaussian});
    return mixture;
  }

  Point draw(Random& random) const {
    auto rest = random.uniform<Scalar>();
    for (const Component& candidate : components) {
      rest -= std::exp(candidate.log_weight);
      if (rest < 0) return candidate.gaussian.draw(random);
    }
    return components[heaviest()].gaussian.draw(random);  // rounding left the sum short
  }
  [[nodiscard]] Scalar log_density(const Point& point) const {
    return log_sum_exp(components, [&](const Component& c) { return log_joint(c, point); });
  }
  [[nodiscard]] const Point& centre() const { return components[heaviest()].gaussian.mean; }
  [[nodiscard]] Gaussian<Space> moments() const {
    MomentSum<Space> sum(centre());
    for (const Component& c : components) sum.add(c.gaussian, sum.weight_of(c.log_weight));
    return sum.moments();
  }

  void diffuse(const Noise<Space>& noise, Random& random) {
    for (Component& c : components) c.gaussian.diffuse(noise, random);
  }
  /// `factor` is a `Gaussian` or a `LinearMeasurement`.
  template <class Factor>
  Scalar multiply(const Factor& factor) {
    return reweigh([&](int k) { return component(k).multiply(factor); });
  }

  /// One step of expectation maximisation. With `dynamic` capacity it allocates.
  void refit(std::span<const WeightedPoint<Space>> points) {
    Storage<MomentSum<Space>, Capacity> sums;
    for (const Component& c : components) sums.push_back(MomentSum<Space>(c.gaussian.mean));
    for (const auto& [point, log_weight] : points) {
      const Scalar scale = log_weight - log_density(point);
      for (int k = 0; k < sums.size(); ++k) {
        sums[k].add(point, sums[k].weight_of(scale + log_joint(components[k], point)));
      }
    }
    if (std::ranges::all_of(sums, &MomentSum<Space>::empty)) return;
    for (int k = 0; k < sums.size(); ++k) {
      components[k] = {sums[k].log_total(), sums[k].empty() ? component(k) : sums[k].moments()};
    }
    normalise_log_weights(components, &Component::log_weight);
  }

  [[nodiscard]] int component_count() const { return components.size(); }
  Gaussian<Space>& component(int index) { return components[index].gaussian; }
  template <class Function>
  Scalar reweigh(Function log_factor_of) {
    for (int k = 0; k < components.size(); ++k) components[k].log_weight += log_factor_of(k);
    return normalise_log_weights(components, &Component::log_weight);
  }

  /// Drops the components lighter than `least_weight`, then splits the heaviest in two until there
  /// are `count`, or as many as fit. Without this a filter soon has one live component.
  void renew(int count, Scalar least_weight, Random& random) {
    const Scalar least = min(std::log(least_weight), components[heaviest()].log_weight);
    const auto light = std::ranges::remove_if(
        components, [least](const Component& c) { return c.log_weight < least; });
    components.resize(components.size() - static_cast<int>(light.size()));
    if (!light.empty()) normalise_log_weights(components, &Component::log_weight);
    while (components.size() < count && !components.full()) split(heaviest(), random);
  }

 private:
  [[nodiscard]] int heaviest() const {
    require(!components.empty(), "the mixture has no components");
    return static_cast<int>(std::ranges::max_element(components, {}, &Component::log_weight) -
                            components.begin());
  }
  static Scalar log_joint(const Component& c, const Point& point) {
    return c.log_weight + c.gaussian.log_density(point);
  }

  /// Along a random direction, keeping the mixture's mean and covariance.
  void split(int index, Random& random) {
    constexpr auto separation = Scalar(0.7);  // deviations from the old mean
    Component half = components[index];
    const Point mean = half.gaussian.mean;
    const Tangent<Space> offset =
        separation * FactorOf<Space>(half.gaussian.covariance)
                         .colour(standard_normal<Scalar, Space::dimension>(random).normalized());
    half.log_weight -= std::numbers::ln2_v<Scalar>;
    half.gaussian.covariance -= offset.lazyProduct(offset.transpose());
    half.gaussian.mean = Space::retract(mean, offset);
    components[index] = half;
    half.gaussian.mean = Space::retract(mean, -offset);
    components.push_back(half);
  }
};

}  // namespace hypersample
