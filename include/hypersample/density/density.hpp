// The part-density concept.
#pragma once

#include <concepts>
#include <span>

#include "hypersample/density/detail/covariance_factor.hpp"
#include "hypersample/density/spaces.hpp"

namespace hypersample {

template <StateSpace TheSpace>
struct Gaussian;

template <class Space>
using FactorOf = CovarianceFactor<typename Space::Scalar, Space::dimension>;

/// Zero-mean Gaussian noise in the chart around a point, factorised once for many densities.
template <StateSpace Space>
class Noise {
 public:
  Noise() : Noise(Covariance<Space>::Zero()) {}
  explicit Noise(const Covariance<Space>& covariance)
      : covariance_(covariance), factor_(covariance) {}

  [[nodiscard]] const Covariance<Space>& covariance() const { return covariance_; }
  Tangent<Space> draw(Random& random) const {
    return factor_.colour(standard_normal<typename Space::Scalar, Space::dimension>(random));
  }

 private:
  Covariance<Space> covariance_;
  FactorOf<Space> factor_;
};

template <StateSpace Space>
struct WeightedPoint {
  typename Space::Point point = Space::origin();
  typename Space::Scalar log_weight = 0;
};

/// How the uncertainty of one node is stored. density/laws.hpp checks a model of it.
///   from(gaussian)          the nearest density of this type
///   draw(random)            a point
///   log_density(point)      in the density's own chart
///   centre()                the mean of the heaviest component: one point that stands for it
///   moments()               the Gaussian of the same mean and covariance
///   diffuse(noise, random)  convolves it with the noise, exactly or by a draw
///   multiply(gaussian)      makes it the normalised product, and returns the log normaliser
///   refit(points)           moves it to weighted points; without any weight, leaves it as it is
template <class Density, class Space = typename Density::Space>
concept PartDensityOver =
    StateSpace<Space> && std::semiregular<Density> &&
    requires(Density& density, const Density& fixed, const typename Space::Point& point,
             const Gaussian<Space>& gaussian, const Noise<Space>& noise,
             std::span<const WeightedPoint<Space>> points, Random& random) {
      { Density::from(gaussian) } -> std::same_as<Density>;
      { fixed.draw(random) } -> std::convertible_to<typename Space::Point>;
      { fixed.log_density(point) } -> std::same_as<typename Space::Scalar>;
      { fixed.centre() } -> std::convertible_to<typename Space::Point>;
      { fixed.moments() } -> std::convertible_to<Gaussian<Space>>;
      density.diffuse(noise, random);
      { density.multiply(gaussian) } -> std::same_as<typename Space::Scalar>;
      density.refit(points);
    };

template <class Density>
concept PartDensity = PartDensityOver<Density>;

/// A density with a spread that a proposal can explore, one Gaussian component at a time.
/// `reweigh(log_factor_of)` multiplies the weight of component k by `exp(log_factor_of(k))`,
/// normalises, and returns the log of the total.
template <class Density>
concept MadeOfGaussians =
    PartDensity<Density> &&
    requires(Density& density, typename Density::Space::Scalar (*log_factor_of)(int)) {
      { density.component_count() } -> std::convertible_to<int>;
      { density.component(0) } -> std::same_as<Gaussian<typename Density::Space>&>;
      { density.reweigh(log_factor_of) } -> std::same_as<typename Density::Space::Scalar>;
    };

/// A density with all its mass at `centre()`.
template <class Density>
concept PointMass = PartDensity<Density> && Density::is_point_mass;

}  // namespace hypersample
