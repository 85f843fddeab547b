// Starts and rescues a tracker from masks alone: a starter policy, as starters.hpp describes them.
#pragma once

#include "hypersample/camera/up_axis.hpp"
#include "hypersample/likelihood/detail/silhouette/floor_shadows.hpp"
#include "hypersample/pipeline/detail/tracker/heading_check.hpp"
#include "hypersample/pipeline/detector_masks.hpp"
#include "hypersample/pipeline/starters.hpp"

namespace hypersample {

/// For `human_body()`. With two cameras or more it needs no floor; with one it takes the floor to
/// pass through the origin. Its first search allocates.
class DetectorStarter {
 public:
  static constexpr bool automatic = true;

  /// Without `up`, the cameras are taken to be upright.
  template <std::ranges::range Cameras>
  explicit DetectorStarter(const Cameras& cameras, const std::optional<Vec3<float>>& up = {},
                           const AnyExecutor& executor = {})
      : rig_(cameras),
        ground_{up.value_or(up_from_cameras(cameras))},
        detector_(MaskCue(cameras), {.ground = ground_, .most_people = 3, .executor = executor}),
        least_views_(std::min(2.0F, static_cast<float>(std::ranges::size(cameras)))) {}

  template <class Likelihood, MaskRange Masks>
  const HumanPose* operator()(Subject<HumanBody>& subject, Likelihood& likelihood,
                              const Masks& masks, const StartRequest<float>& request) {
    // A search costs as much as tracking hundreds of frames, and the next frame is much the same.
    if (request.last.known() && doubted_for_ < pause) {
      doubted_for_ += request.step.interval;
      return nullptr;
    }
    doubted_for_ = 0;
    if (detector_.detect(erase_shadows_(ground_, rig_, masks), people_) || people_.empty())
      return nullptr;
    const Detection& found = *std::ranges::min_element(people_, {}, [&](const Detection& person) {
      return request.last.known() ? norm(person.pose.position - request.last.frames[0].pivot) : 0;
    });
    if (found.support.observed < least_views_) return nullptr;
    pose_ = found.pose;
    if (!tracked_ && !subject.bones_fitted) {
      subject.rescale(found.hypotheses[0].scale);
    }
    const Skeleton<float> skeleton = subject.body.skeleton();
    const PlacedPose<float> placed = kinematics_.place(skeleton, pose_);
    const Support<float> fit = support(bind_frame(likelihood, masks, placed), placed);
    return fit.explained > request.least_explained ? &pose_ : nullptr;
  }

  template <class Likelihood, MaskRange Masks>
    requires ResidualScorer<typename Likelihood::Scorer, float>
  const HumanPose* rival(Likelihood& likelihood, const Masks& masks, const PlacedPose<float>& pose,
                         const Step& step) {
    if (!heading_.due(step.interval)) return nullptr;
    return heading_.rival(pose, bind_frame(likelihood, masks, pose), step.random);
  }

  void confirm(auto& /*likelihood*/) { tracked_ = true; }

  Detector<MaskCue>& detector() { return detector_; }

 private:
  static constexpr double pause = 0.25;  // seconds of doubt between searches

  Rig<float> rig_;
  Ground ground_;
  HeadingCheck<HumanBody> heading_;
  ShadowEraser erase_shadows_;
  Detector<MaskCue> detector_;
  std::vector<Detection> people_;
  float least_views_;
  HumanPose pose_;
  Kinematics<float, human_size> kinematics_;
  double doubted_for_ = 0;
  bool tracked_ = false;  // once it has been, the tracker knows the size better
};

}  // namespace hypersample
