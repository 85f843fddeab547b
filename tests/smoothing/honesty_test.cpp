// What `tracked`, `sd` and the evidence say when views lack, contradict or rescale their keypoints.
#include "hypersample/inference/detail/challengers.hpp"
#include "hypersample/likelihood/sum.hpp"
#include "hypersample/pipeline/angles.hpp"
#include "hypersample/pipeline/smoother.hpp"
#include "simulation/take.hpp"
#include "subjects/any_tracker.hpp"
#include "test.hpp"

namespace honesty_test {

using simulation::Keypoints;
using simulation::Take;
using Estimate = hs::Estimate<float>;

const hs::Body<float>& human() {
  static const auto body = hs::human_body<float, hs::BodySize{}>();
  return body;
}

float* point(Keypoints& frame, int view, std::string_view name) {
  return &frame[view][3 * hs::halpe26.find(name)];
}

/// Calls `check(estimate, truth)` on the spoilt frames 30 to 90, online and then smoothed.
void each_spoilt(const Take& take, auto spoil, auto check) {
  hs::Smoother smoother(test::any_tracker(human(), take.cameras(), hs::halpe26));
  for (int frame = 0; frame < 100; ++frame) {
    Keypoints keypoints = take.keypoints(frame);
    const bool spoilt = frame >= 30 && frame < 90;
    if (spoilt) spoil(keypoints, frame);
    const Estimate& estimate = smoother.update(take.time(frame), keypoints);
    CAPTURE(frame);
    if (spoilt) check(estimate, take.joints(frame));
  }
  const auto& smoothed = smoother.smooth();
  for (int frame = 30; frame < 90; ++frame) {
    CAPTURE(frame, "smoothed");
    check(smoothed[frame], take.joints(frame));
  }
}

void never_confidently_wrong(const Estimate& estimate, const simulation::Joints& truth) {
  for (int k = 0; k < estimate.joints.size(); ++k) {
    CAPTURE(k);
    REQUIRE((estimate.joints[k] - truth[k]).norm() < std::max(0.1F, 3 * estimate.deviation(k)));
  }
}

TEST_CASE("angles lie within two deviations of the truth, online and smoothed") {
  const Take take({.cameras = GENERATE(2, 4), .seed = 3, .keypoint_noise = {.swap_chance = 0}});
  hs::JointAngles found(human().skeleton(), {0, 1, 0});
  hs::JointAngles truth = found;
  std::vector<double> errors;  // in deviations
  each_spoilt(
      take, [](Keypoints& /*frame*/, int /*number*/) {},
      [&](const Estimate& estimate, const simulation::Joints& /*joints*/) {
        Estimate exact = estimate;
        exact.pose.assign(take.pose(static_cast<int>(std::lround(60 * estimate.time))));
        truth.measure(exact);
        for (const hs::JointAngle& angle : found.measure(estimate)) {
          const double error = hs::wrapped(angle.value - truth[angle.name].value);
          if (!std::isnan(error)) errors.push_back(std::abs(error) / angle.deviation);
        }
      });
  REQUIRE(errors.size() > 100 * found.angles().size());
  std::ranges::sort(errors);
  CHECK(errors[errors.size() * 95 / 100] < 2);
  CHECK(errors[errors.size() * 95 / 100] > 0.7);
}

TEST_CASE("a limb that too few views see has a deviation to match") {
  const Take take({.seed = GENERATE(1U, 2U), .keypoint_noise = {.swap_chance = 0}});
  const int views = GENERATE(0, 1);
  const auto limb = GENERATE(std::vector{"LElbow", "LWrist"},
                             std::vector{"RKnee", "RAnkle", "RHeel", "RBigToe", "RSmallToe"});
  const int joint = human().skeleton().find_landmark(limb[1]);
  CAPTURE(views, limb[1]);
  each_spoilt(
      take,
      [&](Keypoints& frame, int /*number*/) {
        for (int view = views; view < 3; ++view) {
          for (const char* name : limb) point(frame, view, name)[2] = 0;
        }
      },
      [&](const Estimate& estimate, const auto& truth) {
        REQUIRE(estimate.status == hs::Status::tracked);
        REQUIRE(estimate.evidence[joint].views <= views);
        never_confidently_wrong(estimate, truth);
      });
}

TEST_CASE("a body that only one of the cameras still sees is not tracked for long") {
  const Take take;
  const int kept = GENERATE(0, 2);
  each_spoilt(
      take,
      [&](Keypoints& frame, int /*number*/) {
        for (int view = 0; view < 3; ++view) {
          if (view != kept) frame[view].clear();
        }
      },
      [&](const Estimate& estimate, const auto& truth) {
        const bool inside = estimate.time > take.time(36) && estimate.time < take.time(83);
        REQUIRE((!inside || estimate.status == hs::Status::predicted));
        REQUIRE(std::isnan(estimate.misfit(1)));
        REQUIRE(estimate.misfit(kept) < 15);
        never_confidently_wrong(estimate, truth);
      });
}

TEST_CASE("a joint that two views guess alike is in doubt while the third disagrees") {
  const Take take({.keypoint_noise = {.outlier_chance = 0, .gap_chance = 0, .swap_chance = 0}});
  const int wrist = human().skeleton().find_landmark("LWrist");
  int doubted = 0;
  each_spoilt(
      take,
      [&](Keypoints& frame, int number) {
        const Eigen::Vector3f guess = take.joints(number)[wrist] + Eigen::Vector3f(0, 0.25F, 0);
        for (const int view : {1, 2}) {
          Eigen::Vector2f::Map(point(frame, view, "LWrist")) = take.cameras()[view].project(guess);
        }
      },
      [&](const Estimate& estimate, const auto& truth) {
        doubted += estimate.deviation(wrist) > 0.08F ? 1 : 0;
        REQUIRE(estimate.evidence[wrist].residual > 0.07F);
        never_confidently_wrong(estimate, truth);
      });
  CHECK(doubted > 105);
}

/// Holds every landmark's distance along one axis to 2 cm, as a depth camera would.
struct DepthTerm {
  hs::Vec3<float> axis;

  template <class L>
  L linearise(const hs::PlacedPose<L>& pose, const auto& /*stage*/, auto& sink) const {
    for (const hs::Landmark& landmark : pose.skeleton->landmarks) {
      sink(hs::PointTerm<L>{landmark.site, hs::Sym3<L>::outer(2500 * axis, axis), {}});
    }
    return 0;
  }
};

TEST_CASE("a depth term beside one camera counts as depth, and a term across the view does not") {
  const Take take({.cameras = 1, .shape_spread = 0});
  const hs::Skeleton<float> skeleton = human().skeleton();
  hs::Estimate<float> estimate;
  estimate.pose.assign(take.pose(0));
  estimate.covariances.assign(skeleton.landmark_count(), Eigen::Matrix3f::Zero());
  hs::Kinematics<float> kinematics;
  const hs::PlacedPose<float> pose = kinematics.place(skeleton, estimate.pose);
  const hs::Vec3<float> sight = normalised(estimate.pose.position - take.cameras()[0].position());
  const bool along = GENERATE(true, false);
  const DepthTerm term{along ? sight : normalised(cross(sight, hs::Vec3<float>{0, 1, 0}))};
  hs::KeypointLikelihood keypoints(take.cameras(), hs::halpe26);
  const hs::SumScorer<decltype(keypoints)::Scorer, DepthTerm> sum{
      {keypoints.bind(take.keypoints(0), pose), term}, {1, 1}};
  const hs::Standards<float> standards;
  hs::Judge<float>()(sum, pose, standards, estimate);
  CHECK(estimate.has_depth == along);
  CHECK(standards.vouch_for(estimate, 1) == along);
}

TEST_CASE("the scale of the scores changes nothing") {
  const Take take;
  const float scale = GENERATE(0.125F, 64.F);
  auto plain = test::any_tracker(human(), take.cameras(), hs::halpe26);
  auto scaled = plain;
  for (int frame = 0; frame < 20; ++frame) {
    Keypoints keypoints = take.keypoints(frame);
    const Estimate& expected = plain.update(take.time(frame), keypoints);
    for (auto& view : keypoints) {
      for (std::size_t i = 2; i < view.size(); i += 3) view[i] *= scale;
    }
    const Estimate& estimate = scaled.update(take.time(frame), keypoints);
    REQUIRE(estimate.status == hs::Status::tracked);
    REQUIRE(std::ranges::equal(estimate.joints, expected.joints));
  }
}

TEST_CASE("a limb's other depth looks the same along the line of sight") {
  hs::Random random(GENERATE(range(0, 12)));
  const hs::Skeleton<float> skeleton = human().skeleton();
  const int top = skeleton.find_part(GENERATE("LUpperArm", "RThigh"));
  const unsigned bones = GENERATE(1U, 2U, 3U);
  auto pose = hs::Pose<float>::typical(skeleton);
  const auto rotation = [&](int part) -> hs::Quat<float>& { return pose.rotations[part]; };
  hs::redraw(skeleton, 1, random, rotation);
  hs::redraw(skeleton, top, random, rotation);
  const hs::Vec3<float> sight = normalised(random.normal3<float>());
  std::array<hs::Kinematics<float>, 2> kinematics;
  const auto before = kinematics[0].place(skeleton, pose);
  hs::reverse_depth(skeleton, top, sight, bones, rotation);
  const auto after = kinematics[1].place(skeleton, pose);
  unsigned bit = 1;
  hs::each_below(skeleton, top, [&](int i) {
    const auto bone = [&](const auto& placed) {
      return placed.part(i).tip() - placed.part(i).pivot();
    };
    const float sign = (bones & std::exchange(bit, 2 * bit)) != 0 ? -1 : 1;
    CHECK(norm(cross(bone(after) - bone(before), sight)) < 1e-4F);
    CHECK(dot(bone(after), sight) == Approx(sign * dot(bone(before), sight)).margin(1e-4));
  });
}

}  // namespace honesty_test
