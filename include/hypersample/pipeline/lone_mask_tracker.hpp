// Motion from one camera's masks, where a `Tracker` holds on to whichever wrong depth it meets.
// The detector proposes poses ten times a second, the dynamics weigh the paths through them, and
// each frame's outline refines the result.
#pragma once

#include <algorithm>
#include <deque>
#include <limits>
#include <optional>
#include <vector>

#include "hypersample/body/as_human.hpp"
#include "hypersample/pipeline/detail/lone_mask/hypothesis_chain.hpp"
#include "hypersample/pipeline/detail/smoother/take_smoother.hpp"
#include "hypersample/pipeline/detector_masks.hpp"
#include "hypersample/pipeline/tracker.hpp"

namespace hypersample {

/// Has the calls of a `Smoother`, and allocates as that does. The body has the human preset's form:
/// see `as_human`. No frame is `tracked`, since none measures depth.
template <class TheBody>
class LoneMaskTracker {
 public:
  /// `cameras` holds one. The ground's level gives the subject's size and distance, and its `up` is
  /// needed in any case.
  template <std::ranges::range Cameras>
  LoneMaskTracker(const TheBody& body, const Cameras& cameras, const Ground& ground,
                  std::uint64_t seed = 0, const AnyExecutor& executor = {})
      : subject_(body),
        contours_(cameras),
        detector_(MaskCue(cameras),
                  {.ground = ground, .most_people = 3, .seed = seed, .executor = executor}),
        chain_(ground) {
    // Too thin a body fills a silhouette with its arms and by turning, which misleads more than too
    // stout a one does. And the path needs the rivals that one frame would discard.
    detector_.cue().alone.girth = 0.2F;
    detector_.cue().alone.search.temper = 0.15F;
    settings_error_ = contours_.validate();
    if (!settings_error_) settings_error_ = ground.validate();
    if (contours_.rig().size() > 1) settings_error_ = {"there is more than one camera"};
    if (!as_human(body)) settings_error_ = {"the body lacks the human preset's form"};
  }

  /// Fits the bones to the joints in the next frame, and takes them as its only hypothesis.
  Error start(std::span<const Eigen::Vector3f> joints) {
    if (settings_error_) return settings_error_;
    const auto pose = fit_to_joints(subject_, joints);
    if (!pose) return pose.error();
    given_.emplace().pose.assign(*pose);
    return {};
  }

  Error move_cameras(const auto& cameras) {
    camera_error_ = contours_.move_cameras(cameras);
    if (!camera_error_) camera_error_ = detector_.cue().move_cameras(cameras);
    return camera_error_;
  }

  /// Returns the online estimate. `time` is in seconds and must rise.
  const Estimate<float>& update(double time, const MaskRange auto& masks) {
    estimate_.status = Status::lost;
    estimate_.error = check(time, masks);
    if (estimate_.error) return estimate_;
    started_ = true;
    estimate_.time = time;
    if (given_ || time - searched_ > 0.95 * period) search(time, masks);
    Record record{time, {}, {}};
    if (guide_ && time - guide_->time <= patience) {
      const Skeleton<float> view = skeleton();
      const PlacedPose<float> last = kinematics_.place(view, estimate_.pose);
      record.contours = contours_.bind(masks, last).kept(record.keeper);
      const FrameEvidence<float> evidence(GuidedContours{*record.contours, guide_->aged(time)});
      refine(evidence, estimate_);
      evidence.judge(judge_, kinematics_.placed(view), standards(), estimate_);
    }
    take_.add(estimate_, {}, false);
    if (keeps_evidence_) records_.push_back(std::move(record));
    return estimate_;
  }

  /// One estimate per frame so far, by all the frames.
  const TakeSmoother<float>& smooth(const AnyExecutor& executor = {}) {
    if (!keeps_evidence_) return take_;
    resize(chain_.scale(records_.size()));
    const std::vector<Guide> guides = chain_.smoothed(skeleton().scale);
    take_ = {SmoothingOptions{}, outline_tuning};
    Estimate<float> estimate;
    for (const auto& [time, keeper, contours] : records_) {
      estimate.time = time;
      estimate.status = Status::lost;
      FrameEvidence<float> evidence;
      if (contours) {
        const auto next = std::ranges::upper_bound(guides, time, {}, &Guide::time);
        const Guide& last = *std::prev(next);
        const bool between = next != guides.end() && next->time - last.time <= 2 * patience;
        const Guide guide = between ? last.towards(*next, time) : last.aged(time);
        if (between || time == last.time) estimate.pose.assign(guide.pose);
        evidence = FrameEvidence<float>(GuidedContours{*contours, guide});
        refine(evidence, estimate);
      }
      take_.add(estimate, evidence, false);
    }
    take_.smooth(skeleton(), standards(), executor);
    return take_;
  }

  /// As a `Smoother`'s, but only online frames go before the end.
  void drain(const TakeSmoother<float>::Emit& emit, const AnyExecutor& /*executor*/ = {}) {
    if (!keeps_evidence_) take_.release(emit);
  }
  void flush(const TakeSmoother<float>::Emit& emit, const AnyExecutor& executor = {}) {
    smooth(executor);
    take_.release(emit);
  }

  /// From now on frames keep their online estimates, and no evidence.
  void stay_online() { keeps_evidence_ = false; }

  [[nodiscard]] const TheBody& body() const { return subject_.body; }
  [[nodiscard]] Skeleton<float> skeleton() const { return subject_.body.skeleton(); }
  TakeSmoother<float>& take() { return take_; }

 private:
  static constexpr double period = 0.1;       // seconds between searches
  static constexpr double patience = 0.25;    // and from the last that found somebody, to a loss
  static constexpr std::size_t recent = 100;  // searches, which give the size online
  static Standards<float> standards() { return {.bias = 0.03F, .generic_bones = true}; }

  struct Record {
    double time = 0;
    Keeper keeper;
    std::optional<ContourLikelihood<float>::Scorer> contours;  // none if the subject is lost
  };

  [[nodiscard]] Error check(double time, const MaskRange auto& masks) const {
    if (settings_error_) return settings_error_;
    if (camera_error_) return camera_error_;
    if (!std::isfinite(time)) return {"the time is not a finite number"};
    if (started_ && time <= estimate_.time) return {"the time is not after the last frame's"};
    return contours_.check(masks);
  }

  void search(double time, const MaskRange auto& masks) {
    searched_ = time;
    const Vec3<float> viewpoint = contours_.rig()[0].position();
    HypothesisChain::Hypotheses found;
    if (given_) {
      const Skeleton<float> view = skeleton();
      estimate_.pose.assign(given_->pose);
      found.push_back(
          {given_->pose, view.scale, joints_of(kinematics_.place(view, estimate_.pose)), 1});
      given_.reset();
    } else {
      const Error error = detector_.detect(masks, people_);
      if (error || people_.empty()) return;
      // The first, which is the most prominent, unless somebody has been followed.
      const auto apart = [&](const Detection& person) {
        return guide_ ? norm(person.pose.position - guide_->pose.position) : 0;
      };
      found = std::ranges::min_element(people_, {}, apart)->hypotheses;
    }
    chain_.add(time, viewpoint, found);
    if (!keeps_evidence_) chain_.keep_last(recent);
    resize(chain_.scale(recent));
    guide_ = chain_.latest(skeleton().scale);
    estimate_.pose.assign(guide_->pose);
  }

  void resize(float scale) {
    if (!subject_.bones_fitted) subject_.rescale(scale);
  }

  /// Moves the estimate's pose to the nearest optimum, and leaves it placed.
  void refine(const FrameEvidence<float>& evidence, Estimate<float>& estimate) {
    const Skeleton<float> view = skeleton();
    write_pose(estimate.pose, 0.05F * view.scale, 0.2F, sample_);
    solver_.prepare(view, 1, 1);
    solver_(view, evidence, std::span(&sample_, 1), Task{});
    read_pose(sample_, estimate.pose);
    const PlacedPose<float> placed = kinematics_.place(view, estimate.pose);
    estimate.status = Status::predicted;
    estimate.joints.clear();
    for (const Vec3<float>& joint : joints_of(placed)) estimate.joints.push_back(to_eigen(joint));
    estimate.covariances.assign(view.landmark_count(), Eigen::Matrix3f::Zero());
  }

  Subject<TheBody> subject_;
  ContourLikelihood<float> contours_;
  Detector<MaskCue> detector_;
  HypothesisChain chain_;
  GaussNewton<float> solver_{{.iterations = 4, .widening = 2}};
  TakeSmoother<float> take_{SmoothingOptions{}, outline_tuning};
  std::deque<Record> records_;
  std::vector<Detection> people_;
  std::optional<Hypothesis> given_;
  std::optional<Guide> guide_;
  JointSample<float> sample_;
  Kinematics<float> kinematics_;
  Judge<float> judge_;
  Estimate<float> estimate_;
  Error settings_error_, camera_error_;
  double searched_ = -std::numeric_limits<double>::infinity();
  bool started_ = false, keeps_evidence_ = true;
};

}  // namespace hypersample
