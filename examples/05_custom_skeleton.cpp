// A skeleton of your own: an excavator, tracked from keypoints. Every size is fixed at compile
// time, so the tracker never touches the heap.
#include <array>
#include <cmath>
#include <hypersample/likelihood/keypoints.hpp>
#include <hypersample/pipeline/tracker.hpp>
#include <iostream>
#include <string_view>
#include <type_traits>
#include <vector>

#include "simulation/keypoints.hpp"

namespace {

constexpr hs::BodySize size{
    .parts = 4, .sites = 7, .landmarks = 7, .capsules = 0, .shape = 1, .modes = 0};

// Keypoints meet landmarks by name.
constexpr auto names =
    std::to_array<std::string_view>({"Roof", "Tail", "Step", "Foot", "Knuckle", "Wrist", "Teeth"});
constexpr hs::KeypointLayout layout{"excavator", names};

hs::Body<float, size> excavator() {
  hs::Body<float, size> body(hs::Name("Cab"));
  const auto mark = [&](std::string_view name, int part, const hs::Vec3<float>& position) {
    const int site = body.add_site(part, position);
    body.add_landmark(hs::Name(name), site);
    return site;
  };
  mark("Roof", 0, {0.3F, 0.8F, 0});
  mark("Tail", 0, {0, 0.2F, -0.7F});
  mark("Step", 0, {-0.5F, 0, 0});
  const int foot = mark("Foot", 0, {0, 0.2F, 0.4F});

  // A hinge is a joint whose prior leaves it free about one axis only: here x.
  const hs::JointPrior<float> hinge{.mean = {}, .covariance = {.xx = 1, .yy = 1e-4F, .zz = 1e-4F}};
  const int knuckle =
      mark("Knuckle", body.add_part(hs::Name("Boom"), foot, hinge), {0, 0.8F, 0.7F});
  const int wrist =
      mark("Wrist", body.add_part(hs::Name("Stick"), knuckle, hinge), {0, -0.4F, 0.6F});
  mark("Teeth", body.add_part(hs::Name("Bucket"), wrist, hinge), {0, -0.35F, 0});
  return body;
}

hs::Pose<float, size.parts> digging(const hs::Skeleton<float>& skeleton, float time) {
  auto pose = hs::Pose<float, size.parts>::typical(skeleton);
  pose.rotations[0] = hs::turn_about<float>({0, 1, 0}, 0.5F * time);
  for (int part = 1; part < size.parts; ++part) {
    const float angle = 0.4F * std::sin(1.5F * time + static_cast<float>(part));
    pose.rotations[part] = hs::turn_about<float>({1, 0, 0}, angle);
  }
  return pose;
}

}  // namespace

int main() {
  const auto camera_at = [](float x, float z) {
    return hs::Camera<float>::looking_at({x, 2, z}, {0, 0.5F, 0}, {0, 1, 0}, 640, 480, 600);
  };
  const std::array cameras{camera_at(0, 6), camera_at(6, 0), camera_at(-4, -4)};
  const auto body = excavator();
  const hs::Skeleton<float> skeleton = body.skeleton();

  auto tracker = hs::make_tracker(body, hs::KeypointLikelihood{cameras, layout});
  static_assert(std::is_trivially_destructible_v<decltype(tracker)>, "it has no memory to free");

  constexpr int frames = 150;
  hs::Kinematics<float, size> kinematics;
  float error = 0;
  for (int frame = 0; frame < frames; ++frame) {
    const float time = static_cast<float>(frame) / 30;
    const hs::PlacedPose<float> truth = kinematics.place(skeleton, digging(skeleton, time));
    std::array<std::vector<float>, 3> detections;
    for (int view = 0; view < 3; ++view) {
      simulation::detect_person(cameras[view], truth, layout, {}, hs::Random(frame).fork(view),
                                detections[view]);
    }

    const auto& estimate = tracker.update(time, detections);
    if (estimate.status == hs::Status::lost) {
      std::cerr << "lost in frame " << frame << '\n';
      return 1;
    }
    for (int k = 0; k < size.landmarks; ++k) {
      error += (estimate.joints[k] - to_eigen(truth.landmark(k))).norm();
    }
  }

  const float millimetres = 1000 * error / (frames * size.landmarks);
  std::cout << "mean landmark error: " << millimetres << " mm in a tracker of " << sizeof tracker
            << " bytes\n";
  return millimetres <= 20 ? 0 : 1;
}
