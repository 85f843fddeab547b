// Experts on a person's pose from one view's keypoints: what binds a `GpExpertMixture` to each
// frame of a tracker or a detector. learn/view_experts.hpp trains them.
#pragma once

#include <array>
#include <span>
#include <tuple>

#include "hypersample/body/human.hpp"
#include "hypersample/inference/regressed.hpp"
#include "hypersample/multiview/level_view.hpp"
#include "hypersample/multiview/sighting.hpp"

namespace hypersample {

/// A model's inputs are the limbs' joints in a `LevelView`. Its outputs are the root's x and y axes
/// in that view, then each other part's turn from its prior's mean. With the `Sizes` of an
/// exported model, it never touches the heap.
template <class S = double, RegressorSizes Sizes = RegressorSizes{}>
class ViewExperts {
 public:
  static constexpr int inputs = 2 * LevelView::limb_points, root_outputs = 6;
  static constexpr int outputs = root_outputs + 3 * (human_size.parts - 1);

  /// The model's arrays must outlive the experts.
  explicit ViewExperts(const GpExpertModel<S>& model) : predictor_(model) {
    require(model.inputs == inputs && model.outputs == outputs,
            "the model is not from train_view_experts");
  }

  /// The view's axes in the world.
  static Mat3<float> axes_of(const LevelView& view, const Vec3<float>& up) {
    const Vec3<float> right = normalised(cross(view.sight, up));
    return {right, cross(right, view.sight), -view.sight};
  }

  /// See `ExpertsFor`. It reads the first view that shows the person, taking its image as upright.
  template <class Scorer>
    requires requires(const Scorer& scorer) { scorer.views[0].sightings; }
  std::span<const RotationExperts<float>> operator()(const Skeleton<float>& skeleton,
                                                     const Scorer& scorer) {
    return scorer.views.empty() ? std::span<const RotationExperts<float>>{}
                                : read(skeleton, scorer.views[0]);
  }
  /// The scorer within another, and the first term of a sum.
  template <class Scorer>
  auto operator()(const Skeleton<float>& skeleton, const Scorer& outer)
      -> decltype((*this)(skeleton, outer.scorer)) {
    return (*this)(skeleton, outer.scorer);
  }
  template <class Scorer>
  auto operator()(const Skeleton<float>& skeleton, const Scorer& sum)
      -> decltype((*this)(skeleton, std::get<0>(sum.scorers))) {
    return (*this)(skeleton, std::get<0>(sum.scorers));
  }

  /// Multiplies the experts' variances, for errors that last from frame to frame.
  float doubt = 2;

 private:
  using Density = RotationExperts<float>;
  static constexpr float stranger = 0.02F;  // the chance that no expert knows the pose

  std::span<const Density> read(const Skeleton<float>& skeleton, const SightedView<float>& seen) {
    require(skeleton.part_count() == human_size.parts, "these experts are of the human preset");
    LevelView::Rays rays;
    for (int k = 0; k < LevelView::limb_points; ++k) {
      const int landmark = skeleton.find_landmark(view_points[k]);
      if (landmark >= 0 && seen.sightings[landmark].precision > 0) {
        rays[k] = seen.sightings[landmark].direction;
      }
    }
    const Vec3<float> up = transposed(seen.optics->rotation) * Vec3<float>{0, -1, 0};
    const auto view = LevelView::of(rays, up, false);
    if (!view) return {};
    std::array<S, inputs> features{};
    std::copy_n(view->features().begin(), inputs, features.begin());
    // A search asks again in every round.
    if (features != features_ && predictor_.predict(features, prediction_)) return {};
    features_ = features;
    prediction_.experts.resize(std::min(prediction_.experts.size(), leading_experts - 1));

    parts_[0] = root_of(axes_of(*view, up));
    for (int part = 1; part < human_size.parts; ++part) {
      parts_[part] = Density::bound(prediction_, root_outputs + 3 * (part - 1),
                                    skeleton.parts[part].prior.mean);
    }
    for (int part = 0; part < human_size.parts; ++part) {
      edit_gaussians(parts_[part], [&](auto& expert) { expert.covariance *= doubt; });
      const JointPrior<float> prior =
          part == 0 ? JointPrior<float>{.covariance = Sym3<float>::isotropic(4)}
                    : skeleton.parts[part].prior;
      parts_[part].components.push_back(
          {std::log(stranger), {prior.mean, doubt * to_eigen(prior.covariance)}});
      normalise_log_weights(parts_[part].components, &Density::Component::log_weight);
    }
    return parts_;
  }

  [[nodiscard]] Density root_of(const Mat3<float>& axes) const {
    Density root;
    for (const auto& expert : prediction_.experts) {
      const auto axis = [&](const auto& values, int first) {
        return cast<float>(Vec3<S>{values[first], values[first + 1], values[first + 2]});
      };
      const Vec3<float> y = normalised(axes * axis(expert.mean, 3));
      const Vec3<float> z = normalised(cross(axes * axis(expert.mean, 0), y));
      const Eigen::Matrix3f rotation = to_eigen(Mat3<float>{cross(y, z), y, z});
      const float heading = dot(axis(expert.variance, 0), {1, 1, 1});
      const float tilt = dot(axis(expert.variance, 3), {1, 1, 1}) / 2;
      root.components.push_back({static_cast<float>(expert.log_weight),
                                 {from_eigen(Eigen::Quaternionf(rotation)),
                                  Eigen::Vector3f(tilt, heading, tilt).asDiagonal()}});
    }
    normalise_log_weights(root.components, &Density::Component::log_weight);
    return root;
  }

  GpPredictor<S, Sizes> predictor_;
  std::array<S, inputs> features_{};  // of the prediction
  GpPrediction<S, Sizes.outputs> prediction_;
  std::array<Density, human_size.parts> parts_;
};

}  // namespace hypersample
