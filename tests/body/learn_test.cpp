#include "hypersample/io/bvh.hpp"
#include "hypersample/learn/retarget.hpp"
#include "hypersample/math/detail/cholesky3.hpp"
#include "random_body.hpp"
#include "test.hpp"

namespace learn_test {

hs::Body<double> two_parts() {
  hs::Body<double> body;
  body.add_part(hs::Name("arm"), body.add_site(0, {0, 1, 0}));
  return body;
}

/// `pose_at(time, pose)` changes a pose that is at rest.
template <class Function>
std::vector<hs::PoseClip> clip_of(int frames, double frame_time, Function pose_at) {
  hs::PoseClip clip{frame_time, {}};
  for (int frame = 0; frame < frames; ++frame) {
    hs::Pose<double>& pose = clip.poses.emplace_back();
    pose.rotations.resize(2);
    pose_at(frame * frame_time, pose);
  }
  return {clip};
}

hs::Result<hs::LearnedPrior> learn(const std::vector<hs::PoseClip>& clips) {
  return hs::learn_prior(two_parts().skeleton(), clips, {.symmetric = false});
}

TEST_CASE("learning recovers a joint's mean and covariance, however far it is turned") {
  hs::Random random(GENERATE(range(0, 3)));
  const auto mean =
      hs::turn_about(normalised(random.normal3<double>()), GENERATE(0.0, 1.0, 2.8, 3.14159));
  const hs::Sym3<double> spread = 0.02 * test::random_matrix(random);
  const auto prior = learn(clip_of(4000, 1.0 / 60, [&](double /*time*/, hs::Pose<double>& pose) {
    pose.rotations[1] = retract(mean, hs::Cholesky3(spread).colour(random.normal3<double>()));
  }));
  REQUIRE(prior);
  const hs::JointPrior<double>& joint = prior->joints[1];
  const hs::Sym3<double> loosened = spread + hs::Sym3<double>::isotropic(0.05 * 0.05);
  CHECK(norm(local(mean, joint.mean)) < 0.015);
  CHECK(to_eigen(joint.covariance).isApprox(to_eigen(loosened), 0.08));
  const Eigen::Array3d deviations = to_eigen(spread).diagonal().cwiseSqrt();
  CHECK((to_eigen(joint.upper).array() > 3 * deviations).all());
  CHECK((to_eigen(joint.lower).array() < -3 * deviations).all());
}

TEST_CASE("learning recovers the steps of a walk and of a glide at any frame rate") {
  const double frame_time = 1.0 / GENERATE(30, 60, 120);
  CAPTURE(frame_time);
  hs::Random random(1);
  hs::Pose<double> last{{}, hs::Storage<hs::Quat<double>>(2)};
  const auto walk = learn(clip_of(6000, frame_time, [&](double /*time*/, hs::Pose<double>& pose) {
    const double scale = std::sqrt(60 * frame_time);
    last.position += 0.01 * scale * random.normal3<double>();
    last.rotations[1] = retract(last.rotations[1], 0.02 * scale * random.normal3<double>());
    pose = last;
  }));
  CHECK(walk->motion.exponent == Approx(1).margin(0.06));
  CHECK(walk->motion.step == Approx(0.01 * 0.01).epsilon(0.08));
  CHECK(trace(walk->joints[1].step) == Approx(3 * 0.02 * 0.02).epsilon(0.08));

  const auto glide = learn(clip_of(120, frame_time, [](double time, hs::Pose<double>& pose) {
    pose.position = {3 * time, 0, 0};
    pose.rotations[1] = hs::turn_about<double>({0, 0, 1}, 1.2 * time);
  }));
  CHECK(glide->motion.exponent == Approx(2).margin(0.03));
  CHECK(glide->motion.step == Approx(0.05 * 0.05 / 3).epsilon(0.03));
  CHECK(glide->joints[1].step.zz == Approx(0.02 * 0.02).epsilon(0.03));
}

TEST_CASE("a still clip gives a usable prior, and a bad one an error") {
  auto clips = clip_of(30, 1.0 / 60, [](double /*time*/, hs::Pose<double>& /*pose*/) {});
  const auto still = learn(clips);
  CHECK(still->motion.growth(0.1) > 1);
  CHECK(to_eigen(still->joints[1].covariance).determinant() > 0);
  CHECK(to_eigen(still->joints[1].step).determinant() > 0);
  CHECK(still->joints[1].upper.x > 0);

  SECTION("too short") { clips[0].poses.resize(3); }
  SECTION("none") { clips.clear(); }
  SECTION("no frame time") { clips[0].frame_time = 0; }
  SECTION("an endless frame time") { clips[0].frame_time = INFINITY; }
  SECTION("another body") { clips[0].poses[7].rotations.resize(3); }
  SECTION("an unknown position") { clips[0].poses[7].position.y = NAN; }
  SECTION("an unknown rotation") { clips[0].poses[7].rotations[1].v.x = NAN; }
  CHECK(learn(clips).error());
}

/// The names of a rig's shoulder, elbow, wrist, hip, knee and ankle, with `?` for the side.
struct RigNames {
  std::string file, left, right;
  std::array<std::string, 6> joints;
};

TEST_CASE("retargeted limbs point as the capture's do", "[data]") {
  SKIP_WITHOUT_SHARED();
  const std::array<std::string, 6> usual{"?Arm", "?ForeArm", "?Hand", "?UpLeg", "?Leg", "?Foot"};
  const auto rig = GENERATE_COPY(
      RigNames{"cmu/02_01", "Left", "Right", usual}, RigNames{"cmu/05_02", "Left", "Right", usual},
      RigNames{"formats/bvh/blender_walk01", "Left", "Right", usual},
      RigNames{"formats/bvh/brekel_kinect", "Left", "Right", usual},
      RigNames{"formats/bvh/cgspeed_motionbuilder_05_20", "Left", "Right", usual},
      RigNames{"formats/bvh/pymo_walk", "Left", "Right", usual},
      RigNames{"formats/bvh/mixamo_rig_freebvh", "mixamorig:Left", "mixamorig:Right", usual},
      RigNames{"formats/bvh/cgspeed_daz_10_03",
               "l",
               "r",
               {"?Shldr", "?ForeArm", "?Hand", "?Thigh", "?Shin", "?Foot"}},
      RigNames{"formats/bvh/makehuman_walk1",
               "L",
               "R",
               {"UpArm_?", "LoArm_?", "Hand_?", "UpLeg_?", "LoLeg_?", "Foot_?"}});
  CAPTURE(rig.file);
  const hs::Motion motion = hs::io::read_bvh(test::shared_path("data") / (rig.file + ".bvh"));
  const auto clip = hs::retarget_to_human(motion, 1);
  REQUIRE(clip.error().message.empty());
  REQUIRE(std::ssize(clip->poses) == motion.frame_count() - 1);

  const auto body = hs::human_body<double, hs::BodySize{}>();
  const hs::Skeleton<double> skeleton = body.skeleton();
  const std::array<std::string, 6> names{"Shoulder", "Elbow", "Wrist", "Hip", "Knee", "Ankle"};
  hs::Kinematics<double> kinematics;
  double worst = 0;
  double least_facing = 1;
  for (int frame = 1; frame < motion.frame_count(); frame += 5) {
    const auto placed = kinematics.place(skeleton, clip->poses[frame - 1]);
    const auto world = motion.world(frame);
    const auto ours = [&](bool left, int k) {
      return placed.landmark(skeleton.find_landmark((left ? "L" : "R") + names[k]));
    };
    const auto theirs = [&](bool left, int k) {
      std::string name = rig.joints[k];
      name.replace(name.find('?'), 1, left ? rig.left : rig.right);
      return world.at(motion.find(name)).position;
    };
    for (const bool left : {true, false}) {
      for (const int k : {0, 1, 3, 4}) {
        worst = std::max(worst, norm(normalised(ours(left, k + 1) - ours(left, k)) -
                                     normalised(theirs(left, k + 1) - theirs(left, k))));
      }
    }
    least_facing = std::min(least_facing, dot(normalised(ours(true, 3) - ours(false, 3)),
                                              normalised(theirs(true, 3) - theirs(false, 3))));
  }
  CHECK(worst < 1e-3);
  CHECK(least_facing > 0.95);
}

TEST_CASE("retargeting refuses a rig that is not a person's") {
  hs::Motion motion;
  CHECK(hs::retarget_to_human(motion).error());
  motion.joints = {{"base", -1, {}}, {"LeftForeArm", 0, {1, 0, 0}}, {"Head", 0, {0, 1, 0}}};
  CHECK(hs::retarget_to_human(motion).error());
}

}  // namespace learn_test
