// The default tracker with sizes chosen at run time: many samples, and many parts.
#include <cmath>
#include <numbers>
#include <string>

#include "hypersample/likelihood/contour.hpp"
#include "hypersample/likelihood/keypoints.hpp"
#include "scaling.hpp"

namespace bench {
namespace {

/// A root with nine waving arms of 0.6 m. Each part has a landmark, and a length to be fitted.
struct Starfish {
  static constexpr int arms = 9;

  hs::Body<float> body;
  std::vector<std::string> names;

  explicit Starfish(int parts) {
    const float length = 0.6F * arms / static_cast<float>(parts - 1);
    std::vector<int> ends;
    const auto add_end = [&](int part, const hs::Vec3<float>& bone) {
      ends.push_back(body.add_site(part, bone));
      body.add_landmark(hs::Name(names.emplace_back(std::to_string(ends.size()))), ends.back());
    };
    const auto direction = [](int arm) {
      const float angle = 2 * std::numbers::pi_v<float> * static_cast<float>(arm) / arms;
      return hs::Vec3<float>{0.9F * std::cos(angle), 0.9F * std::sin(angle),
                             arm % 2 == 0 ? 0.4F : -0.4F};
    };
    for (int part = 1; part < parts; ++part) {
      const hs::Vec3<float> along = direction((part - 1) % arms);
      const int pivot = part <= arms ? body.add_site(0, 0.2F * along) : ends[part - 1 - arms];
      add_end(body.add_part(hs::Name(std::to_string(part)), pivot), length * along);
      body.add_shape_mode({ends.back(), body.add_shape_parameter(0.05F * length, true), along, 0});
    }
  }

  [[nodiscard]] hs::Pose<float> pose(int frame) const {
    const float wave = std::sin(static_cast<float>(frame) / 15);
    auto result = hs::Pose<float>::typical(body.skeleton(), {{0.2F * wave, 0.95F, 0}, {}});
    const float bend = 0.5F * arms * wave / static_cast<float>(result.rotations.size());
    for (int part = 1; part < result.rotations.size(); ++part) {
      result.rotations[part] = hs::turn_about<float>({0, 0, 1}, bend);
    }
    return result;
  }
};

void measure_parts(benchmark::State& state, int parts) {
  const Starfish starfish(parts);
  const hs::Skeleton<float> skeleton = starfish.body.skeleton();
  const std::vector<std::string_view> names(starfish.names.begin(), starfish.names.end());
  const hs::KeypointLayout layout{"starfish", names};
  const auto cameras = simulation::camera_ring(3);
  std::vector<simulation::Keypoints> frames(60, simulation::Keypoints(cameras.size()));
  std::vector<hs::Vec3<float>> tips;
  hs::Kinematics<float> kinematics;
  for (int frame = 0; frame < std::ssize(frames); ++frame) {
    const hs::PlacedPose<float> placed = kinematics.place(skeleton, starfish.pose(frame));
    tips.push_back(placed.landmark(parts - 2));
    for (int view = 0; view < std::ssize(cameras); ++view) {
      simulation::detect_person(cameras[view], placed, layout, {}, hs::Random(frame).fork(view),
                                frames[frame][view]);
    }
  }
  const auto start = [&] {
    auto tracker =
        on_heap(hs::make_tracker(starfish.body, hs::KeypointLikelihood{cameras, layout}));
    tracker->start(starfish.pose(0));
    tracker->update(0, frames[0]);
    return tracker;
  };
  double metres = 0;
  double lost = 0;
  measure_growth(state, frames, start, [&](const auto& estimate, int frame) {
    if (estimate.status == hs::Status::lost) {
      ++lost;
    } else {
      metres += static_cast<double>(norm(hs::from_eigen(estimate.joints[parts - 2]) - tips[frame]));
    }
  });
  state.counters["error_mm"] = 1000 * metres / (static_cast<double>(state.iterations()) - lost);
  state.counters["lost"] = lost;
}

}  // namespace

const bool size_group = add_group([](const Footage& /*footage*/) {
  const auto keypoints = [](const Footage& own) {
    return hs::KeypointLikelihood{own.cameras, own.layout};
  };
  const auto contour = [](const Footage& own) { return hs::ContourLikelihood{own.cameras}; };
  for (const int samples : sample_counts) {
    const hs::JointMethod<hs::dynamic> method{samples, {}};
    add_growth("keypoints/samples", samples, 40,
               human_growth({}, 30, &Footage::keypoints, keypoints, method));
    add_growth("masks/samples", samples, 15,
               human_growth({}, 16, &Footage::masks, contour, method));
  }
  for (const int parts : {10, 19, 37, 60, 100}) {
    add_growth("keypoints/parts", parts, 600,
               [parts](benchmark::State& state) { measure_parts(state, parts); });
  }
});

}  // namespace bench
