#include "hypersample/pipeline/smoother.hpp"
#include "hypersample/likelihood/keypoints.hpp"
#include "simulation/joint_error.hpp"
#include "simulation/take.hpp"
#include "test.hpp"

namespace smoother_test {

using simulation::Take;

auto tracker_for(const Take& take, const hs::TrackerOptions& options = {}) {
  return hs::make_tracker(hs::human_body<float, hs::BodySize{}>(),
                          hs::KeypointLikelihood{take.cameras(), hs::halpe26}, hs::JointMethod<>{},
                          options);
}

float worst_joint(const hs::Estimate<float>& estimate, const simulation::Joints& truth) {
  float worst = 0;
  for (int k = 0; k < estimate.joints.size(); ++k) {
    worst = std::max(worst, (estimate.joints[k] - truth[k]).norm());
  }
  return worst;
}

double coverage(const hs::Estimate<float>& estimate, const simulation::Joints& truth) {
  double inside = 0;
  for (int k = 0; k < estimate.joints.size(); ++k) {
    inside += (estimate.joints[k] - truth[k]).norm() <= 1.7F * estimate.deviation(k) ? 1 : 0;
  }
  return inside / estimate.joints.size();
}

struct BackwardExecutor {
  static int workers() { return 2; }
  void operator()(int count, const auto& body) const {
    while (count-- > 0) body(count, count % 2);
  }
};

TEST_CASE("smoothing beats tracking, across windows and uneven times, with constant bones") {
  const Take take;
  hs::Smoother smoother(tracker_for(take));
  simulation::JointError online;
  std::vector<int> frames;
  for (int frame = 0; frame < 450; ++frame) {
    if (frame % 7 == 3 || frame % 50 > 46) continue;
    frames.push_back(frame);
    online.add(smoother.update(take.time(frame), take.keypoints(frame)), take.joints(frame));
  }
  CHECK(smoother.update(0, take.keypoints(0)).error);

  hs::TakeSmoother<float> backwards = smoother.take();
  backwards.smooth(smoother.skeleton(), smoother.tracker().standards(),
                   hs::AnyExecutor(BackwardExecutor{}));
  const auto& smoothed = smoother.smooth();
  REQUIRE(smoothed.size() == std::ssize(frames));
  const auto shin = [&, skeleton = smoother.skeleton()](int i) {
    const auto& joints = smoothed[i].joints;
    return (joints[skeleton.find_landmark("LKnee")] - joints[skeleton.find_landmark("LAnkle")])
        .norm();
  };
  simulation::JointError error;
  for (int i = 0; i < smoothed.size(); ++i) {
    CAPTURE(i);
    error.add(smoothed[i], take.joints(frames[i]));
    REQUIRE(smoothed[i].time == take.time(frames[i]));
    REQUIRE(std::ranges::equal(backwards[i].joints, smoothed[i].joints));
    REQUIRE(shin(i) == Approx(shin(0)).margin(1e-5));
    REQUIRE(worst_joint(smoothed[i], take.joints(frames[i])) < 0.06F);
  }
  CHECK(error.millimetres() < 0.75 * online.millimetres());
}

TEST_CASE("draining gives every frame once, holds few, and is as good as the whole take") {
  const Take take;
  hs::Smoother whole(tracker_for(take));
  hs::Smoother drained(tracker_for(take), {.stretch = 100});
  std::vector<hs::Estimate<float>> results;
  const auto emit = [&](const hs::Estimate<float>& estimate) { results.push_back(estimate); };
  for (int frame = 0; frame < 330; ++frame) {
    const auto views =
        frame >= 170 && frame < 210 ? simulation::Keypoints(3) : take.keypoints(frame);
    whole.update(take.time(frame), views);
    drained.update(take.time(frame), views);
    drained.drain(emit);
    REQUIRE(drained.take().size() < 200);
  }
  drained.flush(emit);
  const auto& smoothed = whole.smooth();
  REQUIRE(std::ssize(results) == smoothed.size());
  hs::Kinematics<float> kinematics;
  const hs::Skeleton<float> skeleton = drained.skeleton();
  for (int frame = 0; frame < smoothed.size(); ++frame) {
    CAPTURE(frame);
    const hs::Estimate<float>& own = results[frame];
    REQUIRE(own.time == take.time(frame));
    REQUIRE(own.status == smoothed[frame].status);
    if (own.status != hs::Status::tracked) continue;
    const hs::PlacedPose<float> pose = kinematics.place(skeleton, own.pose);
    for (int k = 0; k < own.joints.size(); ++k) {
      REQUIRE((own.joints[k] - to_eigen(pose.landmark(k))).norm() < 1e-5F);
      REQUIRE((own.joints[k] - smoothed[frame].joints[k]).norm() < 0.01F);
    }
  }
}

TEST_CASE("smoothing settles though the body is too short for the subject") {
  const Take take;
  auto body = hs::human_body<float, hs::BodySize{}>();
  const auto shape = take.body().skeleton().shape;
  body.reshape([&](int k) { return shape[k].value - (k == 0 ? 0.1F : 0); });
  body.set_fitted(true);
  const hs::JointMethod<> unshaped{.tuning = hs::Tuning{.shape_rate = 0}};
  const hs::KeypointLikelihood likelihood{take.cameras(), hs::halpe26};
  hs::Smoother smoother(hs::make_tracker(body, likelihood, unshaped), {.iterations = 10});
  simulation::JointError online;
  simulation::JointError error;
  for (int frame = 0; frame < 60; ++frame) {
    online.add_joints(smoother.update(take.time(frame), take.keypoints(frame)).joints,
                      take.joints(frame));
  }
  const auto& smoothed = smoother.smooth();
  for (int frame = 0; frame < 60; ++frame)
    error.add_joints(smoothed[frame].joints, take.joints(frame));
  CHECK(error.millimetres() < online.millimetres() + 1);
}

TEST_CASE("a fixed lag gives every frame once, in order, and beats tracking") {
  const Take take;
  const int lag = GENERATE(0, 6);
  hs::FixedLagSmoother smoother(tracker_for(take), lag);
  auto tracker = tracker_for(take);
  simulation::JointError online;
  simulation::JointError error;
  int emitted = 0;
  const auto emit = [&](const hs::Estimate<float>& estimate) {
    REQUIRE(estimate.time == take.time(emitted));
    error.add(estimate, take.joints(emitted++));
  };
  for (int frame = 0; frame < 90; ++frame) {
    online.add(tracker.update(take.time(frame), take.keypoints(frame)), take.joints(frame));
    REQUIRE_FALSE(smoother.update(take.time(frame), take.keypoints(frame), emit));
    REQUIRE(emitted == std::max(frame + 1 - lag, 0));
  }
  smoother.flush(emit);
  CHECK(emitted == 90);
  CHECK(error.millimetres() < (lag == 0 ? 1.1 : 0.85) * online.millimetres());
}

TEST_CASE("smoothing does not reach across a jump or a loss, and widens in a gap") {
  const Take take;
  hs::Smoother smoother(tracker_for(take));
  const auto shown = [](int frame) { return frame < 30 ? frame : frame + 150; };
  const auto hidden = [](int frame) {
    return (frame >= 45 && frame < 50) || (frame >= 70 && frame < 100);
  };
  for (int frame = 0; frame < 120; ++frame) {
    smoother.update(take.time(frame),
                    hidden(frame) ? simulation::Keypoints(3) : take.keypoints(shown(frame)));
  }
  const auto& smoothed = smoother.smooth();
  int tracked = 0;
  for (int frame = 0; frame < 120; ++frame) {
    CAPTURE(frame);
    if (smoothed[frame].status != hs::Status::tracked) continue;
    ++tracked;
    REQUIRE_FALSE(hidden(frame));
    REQUIRE(worst_joint(smoothed[frame], take.joints(shown(frame))) < 0.08F);
  }
  CHECK(tracked >= 82);
  CHECK(smoothed[95].status == hs::Status::lost);
  CHECK(smoothed[47].status == hs::Status::predicted);
  CHECK(worst_joint(smoothed[47], take.joints(shown(47))) < 0.06F);
  const int wrist = smoother.skeleton().find_landmark("LWrist");
  CHECK(smoothed[47].deviation(wrist) > smoothed[58].deviation(wrist));
}

TEST_CASE("frames before a restart are mended from it") {
  const Take take;
  auto tracker = tracker_for(take);
  hs::TakeSmoother<float> smoother({}, {});
  const int left = tracker.skeleton().find_part("LThigh");
  const int right = tracker.skeleton().find_part("RThigh");
  for (int frame = 0; frame < 40; ++frame) {
    hs::FrameEvidence<float> evidence;
    hs::Estimate<float> estimate = tracker.update(
        take.time(frame), take.keypoints(frame), [&](const auto& scorer, const hs::Step& /*step*/) {
          evidence = hs::FrameEvidence<float>(scorer);
        });
    if (frame < 20) {  // facing backwards, which no local solve undoes
      estimate.pose.rotations[0] = estimate.pose.rotations[0] * hs::Quat<float>{0, {0, 1, 0}};
      std::swap(estimate.pose.rotations[left], estimate.pose.rotations[right]);
    }
    smoother.add(estimate, evidence, frame == 0 || frame == 20);
  }
  smoother.smooth(tracker.skeleton(), tracker.standards());
  for (int frame = 0; frame < 40; ++frame) {
    CAPTURE(frame);
    CHECK(worst_joint(smoother[frame], take.joints(frame)) < 0.06F);
  }
}

TEST_CASE("one camera gives a pose, and says that its depth is uncertain") {
  const Take take({.cameras = 1});
  const bool floor = GENERATE(false, true);
  auto tracker = tracker_for(
      take, floor ? hs::TrackerOptions{.ground = {.up = {0, 1, 0}}} : hs::TrackerOptions{});
  const hs::Camera<float>& camera = take.cameras()[0];
  double covered = 0;
  double pixels = 0;
  constexpr int frames = 90;
  for (int frame = 0; frame < frames; ++frame) {
    const auto& estimate = tracker.update(take.time(frame), take.keypoints(frame));
    REQUIRE(estimate.status == hs::Status::predicted);
    const simulation::Joints truth = take.joints(frame);
    covered += coverage(estimate, truth) / frames;
    const int k = frame % estimate.joints.size();
    pixels += (camera.project(estimate.joints[k]) - camera.project(truth[k])).norm() / frames;
    const Eigen::Vector3f ray = (estimate.joints[k] - to_eigen(camera.position())).normalized();
    // A joint whose keypoint is missing or wild is uncertain across the ray too.
    if (estimate.evidence[k].views == 0 || estimate.evidence[k].dissent > 0) continue;
    REQUIRE(ray.dot(estimate.covariances[k] * ray) > 0.7F * estimate.covariances[k].trace());
  }
  CAPTURE(floor, tracker.skeleton().scale, take.body().skeleton().scale);
  CHECK(covered > 0.85);
  CHECK(pixels < 5);
}

}  // namespace smoother_test
