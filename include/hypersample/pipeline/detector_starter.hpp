// Starts and rescues a tracker from masks alone: a starter policy, as starters.hpp describes them.
#pragma once

#include "hypersample/camera/up_axis.hpp"
#include "hypersample/likelihood/detail/silhouette/floor_shadows.hpp"
#include "hypersample/pipeline/detail/tracker/rival_search.hpp"
#include "hypersample/pipeline/detector_masks.hpp"
#include "hypersample/pipeline/starters.hpp"

namespace hypersample {

/// For a body of the human preset's form, at any capacity: see `as_human`. The floor serves to
/// leave out shadows, and gives a lone camera the subject's size. Its first search allocates.
template <class TheBody>
class DetectorStarterFor {
 public:
  using ThePose = Pose<float, TheBody::size.parts>;
  static constexpr bool automatic = true;

  /// Takes the cameras to be upright, and the floor to pass through the origin.
  template <std::ranges::range Cameras>
  explicit DetectorStarterFor(const Cameras& cameras)
      : DetectorStarterFor(cameras, Ground{up_from_cameras(cameras)}) {}
  /// Takes the floor to pass through the origin.
  template <std::ranges::range Cameras>
  DetectorStarterFor(const Cameras& cameras, const AnyVec3<float>& up,
                     const AnyExecutor& executor = {})
      : DetectorStarterFor(cameras, Ground{up}, executor) {}
  template <std::ranges::range Cameras>
  DetectorStarterFor(const Cameras& cameras, const Ground& ground, const AnyExecutor& executor = {})
      : rig_(cameras),
        ground_(ground),
        detector_(MaskCue(cameras), {.ground = ground_, .most_people = 3, .executor = executor}),
        least_views_(std::min(2.0F, static_cast<float>(std::ranges::size(cameras)))) {}

  template <class Likelihood, MaskRange Masks>
  const ThePose* operator()(Subject<TheBody>& subject, Likelihood& likelihood, const Masks& masks,
                            const StartRequest<float>& request) {
    // A pose that still holds is only replaced by a rival, which is measured against it.
    if (request.last.known() || !due_when_lost(masks, request.step)) return nullptr;
    if (const Error error = detect(masks)) return request.fail(error.message);
    const std::string_view nobody = area_ > least_area ? no_person_found : "";
    const Detection* found = subject_at(request.last);
    if (found == nullptr) return request.fail(nobody);
    pose_.assign(found->pose);
    if (!tracked_ && !subject.bones_fitted) subject.rescale(found->hypotheses[0].scale);
    const Skeleton<float> skeleton = subject.body.skeleton();
    const PlacedPose<float> placed = kinematics_.place(skeleton, pose_);
    const Support<float> fit = support(bind_frame(likelihood, masks, placed), placed);
    return fit.explained > request.least_explained ? &pose_ : request.fail(nobody);
  }

  /// The body turned around; and, if the pose fits poorly, the detector's pose facing either way.
  template <class Likelihood, MaskRange Masks>
    requires ResidualScorer<typename Likelihood::Scorer, float>
  const ThePose* rival(Likelihood& likelihood, const Masks& masks, const PlacedPose<float>& pose,
                       const Support<float>& fit, const Step& step) {
    const bool poor = rivals_.slipped(fit.misfit / max(fit.observed, 1.0F)) ||
                      fit.explained < 0.92F * fit.observed;
    // A given pose that is not this frame's must go before the body's shape is bent to it.
    if (!rivals_.due(step.interval, poor && !searched_)) return nullptr;
    const auto scorer = bind_frame(likelihood, masks, pose);
    // A given pose that has fitted all along knows the heading better than silhouettes do.
    IgnoreTerms ignore;
    rivals_.begin((searched_ ? 0.92F : 0.6F) * scorer.linearise(pose, {}, ignore));
    rivals_.enter(pose, true, scorer, step.random);
    if (const Detection* found = poor && !detect(masks) ? subject_at(pose) : nullptr) {
      pose_.assign(found->pose);
      const PlacedPose<float> detected = kinematics_.place(*pose.skeleton, pose_);
      for (const bool turned : {false, true}) rivals_.enter(detected, turned, scorer, step.random);
    }
    return rivals_.winner();
  }

  void confirm(auto& /*likelihood*/) {
    tracked_ = true;
    wait_ = 0;
    grace_ = longest_glitch;
  }

  Error move_cameras(const auto& cameras) {
    const Error error = rig_.move_to(cameras);
    return error ? error : detector_.cue().move_cameras(cameras);
  }

  Detector<MaskCue>& detector() { return detector_; }

 private:
  // A search costs as much as tracking hundreds of frames, and the next frame is much the same.
  static constexpr double pause = 0.25;  // seconds between searches, at most
  // Seconds. A pose that fails for less is likelier to come back than a search is to find the same
  // person.
  static constexpr double longest_glitch = 0.12;
  static constexpr float least_area = 0.005F;  // of the images; any less may be noise
  static constexpr std::string_view no_person_found =
      "the masks show something, but no person is found in them: the calibration must be in "
      "metres, and take the world to the camera";

  Error detect(const MaskRange auto& masks) {
    searched_ = true;
    return detector_.detect(erase_shadows_(ground_, rig_, masks), people_);
  }

  /// Whoever was detected at that pose, or the most prominent person if it is not known.
  [[nodiscard]] const Detection* subject_at(const PlacedPose<float>& pose) const {
    const auto distance = [&](const Detection& person) {
      return pose.known() ? norm(person.pose.position - pose.frames[0].pivot) : 0;
    };
    const auto found = std::ranges::min_element(people_, {}, distance);
    const bool good = found != people_.end() && found->support.observed >= least_views_ &&
                      (rig_.size() == 1 || distance(*found) < 0.4F * pose.skeleton->scale);
    return good ? &*found : nullptr;
  }

  /// At once when the foreground has grown or shrunk, as when somebody comes in; else at intervals
  /// that double.
  bool due_when_lost(const MaskRange auto& masks, const Step& step) {
    grace_ -= step.interval;
    if (grace_ > 0) return false;
    float area = 0;
    for (const MaskView mask : masks)
      area += foreground_share(mask) / static_cast<float>(rig_.size());
    if (abs(area - area_) > (area_ + least_area) / 10) wait_ = 0;
    waited_ += step.interval;
    if (wait_ > 0 && waited_ < wait_) return false;
    wait_ = clamp(2 * wait_, 0.01, pause);
    waited_ = 0;
    area_ = area;
    return true;
  }

  static float foreground_share(const MaskView& mask) {
    constexpr int pitch = 4;
    if (mask.empty()) return 0;
    int count = 0;
    for (int y = 0; y < mask.height; y += pitch) {
      for (int x = 0; x < mask.width; x += pitch) count += mask(x, y) != 0 ? 1 : 0;
    }
    return static_cast<float>(square(pitch) * count) / static_cast<float>(mask.width * mask.height);
  }

  Rig<float> rig_;
  Ground ground_;
  RivalSearch<TheBody> rivals_;
  ShadowEraser erase_shadows_;
  Detector<MaskCue> detector_;
  std::vector<Detection> people_;
  float least_views_;
  ThePose pose_;
  Kinematics<float, TheBody::size> kinematics_;
  double grace_ = 0, wait_ = 0, waited_ = 0;  // seconds
  float area_ = 0;  // the foreground's share at the last search for a lost subject
  bool searched_ = false;
  bool tracked_ = false;  // once it has been, the tracker knows the size better
};

using DetectorStarter = DetectorStarterFor<HumanBody>;

}  // namespace hypersample
