// Trains the network that gives one camera a person's depths.
#pragma once

#include <string>
#include <vector>

#include "hypersample/learn/detail/fit/network.hpp"
#include "hypersample/learn/training_views.hpp"
#include "hypersample/multiview/lifter.hpp"

namespace hypersample {

struct LifterTraining {
  int width = 256, depth = 3;  ///< of the hidden layers
  int steps = 100'000;
  std::uint64_t seed = 0;
};

/// Owns what a `PackedNetwork` refers to.
class LearnedLifter {
 public:
  explicit LearnedLifter(const Network& network) {
    for (const Network::Layer& layer : network.layers) {
      const auto inputs = static_cast<std::size_t>(layer.weights.cols());
      std::vector<char>& text = texts_.emplace_back(layer.weights.size());
      std::vector<PackedUnit>& units = units_.emplace_back();
      for (Eigen::Index i = 0; i < layer.weights.rows(); ++i) {
        const float scale =
            max(layer.weights.row(i).cwiseAbs().maxCoeff(), 1e-6F) / PackedUnit::levels;
        const std::span<char> row = std::span(text).subspan(i * inputs, inputs);
        for (Eigen::Index j = 0; char& weight : row) {
          weight = static_cast<char>(PackedUnit::zero + std::lround(layer.weights(i, j++) / scale));
        }
        units.push_back({scale, layer.biases[i], {row.data(), inputs}});
      }
      layers_.emplace_back(units);
    }
  }
  LearnedLifter(const LearnedLifter&) = delete;
  LearnedLifter(LearnedLifter&&) = default;

  [[nodiscard]] PackedNetwork network() const { return {layers_}; }

 private:
  std::vector<std::vector<char>> texts_;
  std::vector<std::vector<PackedUnit>> units_;
  std::vector<std::span<const PackedUnit>> layers_;
};

/// What `lift` should give for a training view.
inline Lift true_lift(const TrainingView& example) {
  static const auto parts = [] {
    const auto body = human_body();
    std::array<int, Lift::parts> found{};
    for (int i = 0; i < Lift::parts; ++i) found[i] = body.skeleton().find_part(lifted_parts[i]);
    return found;
  }();
  const Vec3<float>& sight = example.view.sight;
  Lift truth;
  auto next = truth.values.begin();
  for (const int part : parts) {
    const Vec3<float> tilt = inverse(example.turns[part]) * sight;
    for (const float value : {tilt.x, tilt.y, tilt.z}) *next++ = value;
  }
  for (const Vec3<float>& point : example.points) {
    *next++ = dot(point - example.pose.position, sight) / Lift::depth_unit;
  }
  *next = dot(example.pose.position, sight) * example.view.spread / Lift::depth_unit;
  return truth;
}

namespace detail {

/// The absolute error of each value, and Laplace's likelihood for the size of that error. Fitting
/// both by the likelihood would neglect the hard views, which make most of the mean error.
inline void lift_loss(std::span<const float> outputs, std::span<const float> targets,
                      std::span<float> gradient) {
  using Array = Eigen::Array<float, Lift::size, 1>;
  constexpr float rounding = 0.05F, share_of_errors = 0.15F;
  const Array miss =
      Eigen::Map<const Array>(outputs.data()) - Eigen::Map<const Array>(targets.data());
  const Array precision = (-Eigen::Map<const Array>(&outputs[Lift::size])).exp();
  Eigen::Map<Array>(gradient.data()) = miss / (miss.square() + square(rounding)).sqrt();
  Eigen::Map<Array>(gradient.subspan(Lift::size).data()) =
      share_of_errors * (1 - (miss.abs() * precision).min(8));
}

}  // namespace detail

/// The clips are poses of `human_body()`. `progress()` is called once per step.
inline Result<LearnedLifter> learn_lifter(
    std::span<const PoseClip> clips, const LifterTraining& training = {},
    const std::function<void()>& progress = [] {}) {
  if (std::ranges::all_of(clips, [](auto& clip) { return clip.poses.empty(); })) {
    return Error{"the clips have no frames"};
  }
  if (training.width < 1 || training.width > PackedNetwork::widest || training.depth < 1 ||
      training.steps < 1) {
    return Error{"the network's width is not from 1 to 512, or its depth or steps are below 1"};
  }
  TrainingViews views(clips);
  long drawn = 0;
  const auto draw = [&](Random& random, std::span<float> inputs, std::span<float> targets) {
    const TrainingView example = views(random);
    std::ranges::copy(example.view.features(), inputs.begin());
    std::ranges::copy(true_lift(example).values, targets.begin());
    if (++drawn % Descent::batch == 0) progress();
  };
  Descent descent{std::vector(training.depth, training.width), training.steps, 3e-3F, 0.05F,
                  training.seed};
  descent.widths.push_back(2 * Lift::size);
  return LearnedLifter(
      descend({LevelView::feature_count, Lift::size, draw}, descent, detail::lift_loss));
}

}  // namespace hypersample
