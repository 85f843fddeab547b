// A fitted mixture of Gaussian process experts, as flat arrays that it owns or only views.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "hypersample/math/detail/update_each.hpp"
#include "hypersample/math/storage.hpp"

namespace hypersample {

/// How a model holds its arrays: training and files give the first, inference takes the second.
template <class T>
using OwnedArray = std::vector<T>;
template <class T>
using ViewedArray = std::span<const T>;

/// A view of a model's arrays, valid while the model lives and is not resized.
template <template <class, template <class> class> class Model, class S>
Model<S, ViewedArray> view_of(const Model<S, OwnedArray>& model) {
  Model<S, ViewedArray> view;
  view.for_each_field([](const char*, auto& to, const auto& from) { to = from; }, view, model);
  return view;
}

/// Capacities. With all of them fixed, nothing that they size touches the heap.
struct RegressorSizes {
  int inputs = dynamic, outputs = dynamic, experts = dynamic;
  int points = dynamic;  ///< of the largest expert
};

/// Features and poses beyond this magnitude are refused, so that their squares fit a `float`.
inline constexpr double greatest_regression_value = 1e15;

enum class GpKernel : std::uint8_t { matern32, rbf };

/// Replaces squared distances, in length scales, by the kernel's values.
template <class Values>
void apply_kernel(GpKernel kernel, Values& values) {
  update_each(values, [kernel]<class L>(const L& distance) {
    if (kernel == GpKernel::rbf) return exp(clamp(distance, 0, 100) * L(-0.5));
    const L reach = sqrt(3 * clamp(distance, 0, 900));
    return (1 + reach) * exp(-reach);
  });
}

/// Equation 13 of Fergie and Galata. An expert's covariance for output p is
/// amplitude_p (K + noise I). Matrices are stored column by column, expert after expert.
template <class S, template <class> class Array = ViewedArray>
struct GpExpertModel {
  static constexpr int strip = 8;  ///< rows of a whitener that are stored together

  int inputs = 0, outputs = 0;
  int groups = 1;  ///< the gate picks a group, then an expert in it
  GpKernel kernel = GpKernel::matern32;
  bool square_root = false;  ///< features are replaced by their signed roots before all else
  Array<S> centre;           ///< subtracted from the features
  Array<S> gate;             ///< (experts + groups) x (inputs + 1), the intercepts last
  Array<int> group;          ///< per expert
  Array<int> size;           ///< per expert, its number of training points
  Array<S> noise;            ///< per expert, relative to the amplitude
  Array<S> scales;           ///< inputs x experts: reciprocal length scales
  Array<S> means;            ///< outputs x experts
  Array<S> amplitudes;       ///< outputs x experts; zero for an output that never varies
  Array<S> points;           ///< per expert, size x (inputs + 1): scaled inputs, then squared norms
  Array<S> weights;          ///< per expert, outputs x size: ((K + noise I)^-1 (Y - mean))'
  Array<S> whiteners;  ///< per expert, the inverse Cholesky factor's strips up to the diagonal

  template <class Visit, class... Models>
  static constexpr void for_each_field(Visit visit, Models&... models) {
    visit("inputs", models.inputs...);
    visit("outputs", models.outputs...);
    visit("groups", models.groups...);
    visit("kernel", models.kernel...);
    visit("square_root", models.square_root...);
    visit("centre", models.centre...);
    visit("gate", models.gate...);
    visit("group", models.group...);
    visit("size", models.size...);
    visit("noise", models.noise...);
    visit("scales", models.scales...);
    visit("means", models.means...);
    visit("amplitudes", models.amplitudes...);
    visit("points", models.points...);
    visit("weights", models.weights...);
    visit("whiteners", models.whiteners...);
  }

  [[nodiscard]] constexpr int experts() const { return static_cast<int>(size.size()); }
  [[nodiscard]] constexpr RegressorSizes sizes() const {
    return {inputs, outputs, experts(), std::ranges::max(size)};
  }

  static constexpr std::size_t whitener_size(std::size_t count) {
    const std::size_t whole = count / strip;
    return strip * (strip * whole * (whole + 1) / 2 + (count % strip == 0 ? 0 : count));
  }

  [[nodiscard]] constexpr Error validate() const {
    const std::size_t count = size.size();
    const auto is_group = [this](int index) { return index >= 0 && index < groups; };
    if (inputs < 1 || outputs < 1 || count == 0 || groups > experts() || kernel > GpKernel::rbf ||
        std::ranges::min(size) < 1 || !std::ranges::all_of(group, is_group)) {
      return {"the mixture's counts are out of range"};
    }
    std::size_t total = 0;
    std::size_t whitening = 0;
    for (const int n : size) {
      total += n;
      whitening += whitener_size(n);
    }
    const std::size_t in = inputs;
    const bool fits = centre.size() == in && gate.size() == (count + groups) * (in + 1) &&
                      group.size() == count && noise.size() == count &&
                      scales.size() == count * in && means.size() == count * outputs &&
                      amplitudes.size() == means.size() && points.size() == total * (in + 1) &&
                      weights.size() == total * outputs && whiteners.size() == whitening;
    return fits ? Error{} : Error{"the mixture's arrays do not match its counts"};
  }
};

}  // namespace hypersample
