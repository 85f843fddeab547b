#include "hypersample/io/armature.hpp"
#include "hypersample/io/estimates.hpp"
#include "hypersample/likelihood/keypoints.hpp"
#include "hypersample/pipeline/smoother.hpp"
#include "simulation/take.hpp"
#include "test.hpp"

namespace give_test {

/// Somebody who shrugs, swings their pelvis, and has a left shin that is 25 mm longer.
struct Supple {
  static constexpr int frames = 90;

  Supple(int cameras, const simulation::KeypointNoise& noise) : take({.cameras = cameras}) {
    hs::Skeleton<float> skeleton = take.body().skeleton();
    const std::vector rest(skeleton.sites.begin(), skeleton.sites.end());
    for (int frame = 0; frame < frames; ++frame) {
      std::vector sites = rest;
      const auto height = [&](std::string_view name) -> float& {
        return sites[skeleton.landmarks[skeleton.find_landmark(name)].site].position.y;
      };
      const float swing = std::sin(static_cast<float>(frame) / 5);
      height("RShoulder") += 0.04F * swing;
      height("LAnkle") -= 0.025F;
      skeleton.sites = sites;
      simulation::HumanPose pose = take.pose(frame);
      const auto turn = hs::turn_about<float>({0, 0, 1}, 0.1F * swing);
      hs::Pose<float> swung;
      swung.assign(pose);
      hs::set_root(skeleton, {pose.position, pose.rotations[0] * turn}, swung);
      pelvis.push_back(swung.rotations[0]);
      hs::Kinematics<float> kinematics;
      const hs::PlacedPose<float> placed = kinematics.place(skeleton, swung);
      auto& joints = truth.emplace_back();
      for (int k = 0; k < skeleton.landmark_count(); ++k)
        joints.push_back(to_eigen(placed.landmark(k)));
      auto& views = keypoints.emplace_back(cameras);
      for (int view = 0; view < cameras; ++view) {
        simulation::detect_person(take.cameras()[view], placed, hs::halpe26, noise,
                                  hs::Random(frame).fork(view), views[view]);
      }
    }
  }

  [[nodiscard]] auto smoothed(const hs::SmoothingOptions& options = {}) const {
    hs::Smoother smoother(hs::make_tracker(hs::human_body<float, hs::BodySize{}>(),
                                           hs::KeypointLikelihood{take.cameras(), hs::halpe26}),
                          options);
    for (int frame = 0; frame < frames; ++frame)
      smoother.update(take.time(frame), keypoints[frame]);
    smoother.smooth();
    return smoother;
  }

  /// The mean over the keypoints, in millimetres.
  [[nodiscard]] double error(const hs::TakeSmoother<float>& result) const {
    double sum = 0;
    for (int frame = 0; frame < frames; ++frame) {
      for (const std::string_view name : hs::halpe26.points) {
        const int k = take.body().skeleton().find_landmark(name);
        sum += double{(result[frame].joints[k] - truth[frame][k]).norm()};
      }
    }
    return 1000 * sum / (frames * hs::halpe26.size());
  }

  simulation::Take take;
  std::vector<hs::Quat<float>> pelvis;
  std::vector<simulation::Joints> truth;
  std::vector<simulation::Keypoints> keypoints;
};

TEST_CASE("clean keypoints keep what the rigid body lacks, in the pose and the armature too") {
  const Supple subject(3, simulation::KeypointNoise::none());
  auto smoother = subject.smoothed();
  const hs::TakeSmoother<float>& result = smoother.take();
  CHECK(subject.error(result) < 0.5);

  std::vector<hs::io::PoseRecord> records;
  records.reserve(Supple::frames);
  for (int frame = 0; frame < Supple::frames; ++frame) {
    records.push_back(hs::io::to_record(result[frame], frame));
  }
  const hs::io::Armature armature(smoother.skeleton());
  const hs::Motion motion = armature.animate(records, {.up = {0, 1, 0}}, 60);
  for (int frame = 0; frame < Supple::frames; ++frame) {
    CAPTURE(frame);
    const hs::Vec3<float> across{1, 0, 0};
    REQUIRE(norm(result[frame].pose.rotations[0] * across - subject.pelvis[frame] * across) <
            0.015F);
    const auto placed = motion.world(frame);
    for (int k = 0; k < std::ssize(armature.landmarks); ++k) {
      const hs::Vec3<double> joint = placed[motion.find(armature.landmarks[k])].position;
      REQUIRE(norm(joint - records[frame].joints[k].position) < 1e-4);
    }
  }
}

TEST_CASE("the fitted body has the longer shin, through an ordinary detector's noise") {
  const auto smoother = Supple(3, {}).smoothed();
  const hs::Skeleton<float> skeleton = smoother.skeleton();
  const auto shin = [&](std::string_view ankle) {
    return norm(skeleton.sites[skeleton.landmarks[skeleton.find_landmark(ankle)].site].position);
  };
  // A second and a half tells only a part of the 25 mm.
  CHECK(shin("LAnkle") - shin("RAnkle") > 0.002F);
}

TEST_CASE("giving is no worse than a rigid body at any noise, with outliers, gaps and swaps") {
  const int cameras = GENERATE(2, 3);
  const auto [deviation, share] =
      GENERATE(std::pair{0.001F, 0.6}, std::pair{0.005F, 1.0}, std::pair{0.015F, 1.02});
  CAPTURE(cameras, deviation);
  const Supple subject(cameras, {.deviation = deviation});
  auto rigid = subject.smoothed({.rigid = true});
  CHECK_FALSE(rigid.take()[0].loose);
  CHECK(subject.error(subject.smoothed().take()) < share * subject.error(rigid.take()));
}

}  // namespace give_test
