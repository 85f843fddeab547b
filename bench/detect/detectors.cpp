// hypersample_detect_bench MODEL FRAMES STREET TAKE...: see docs/results/detection.md.
#include <sys/resource.h>

#include "hypersample/io/detector_model.hpp"
#include "hypersample/pipeline/detector_images.hpp"
#include "hypersample/pipeline/detector_keypoints.hpp"
#include "hypersample/pipeline/detector_published.hpp"
#include "street.hpp"

namespace {

using bench::Still;
using Stills = std::span<const Still>;
using People = hs::Result<std::vector<hs::Detection>>;

template <class Detector>
auto on_images(Detector detector) {
  return [own = std::move(detector)](const Still& still) mutable {
    return own.detect(std::array{still.pixels.view()});
  };
}

template <class Cue = hs::ImageCue<>>
bench::Score score_default(std::string_view title, Stills stills, const hs::DetectorModel& model,
                           const hs::Ground& ground = {}, float focal = 1) {
  return bench::score(title, stills, [&](const Still& still) {
    hs::Camera<float> camera = still.camera;
    camera.focal = focal * camera.focal;
    return on_images(hs::Detector(Cue(std::array{camera}, model), {ground}));
  });
}

/// The prior's mean pose at the true hips, turned from the true heading by `turn()`.
template <class Turn>
void score_mean_pose(std::string_view title, Stills stills, Turn turn) {
  const hs::HumanBody body = hs::human_body();
  const hs::Skeleton<float> skeleton = body.skeleton();
  bench::score(title, stills, [&](const Still& /*first*/) {
    return [&](const Still& still) -> People {
      const auto at = [&](std::string_view name) {
        return hs::from_eigen(still.joints[skeleton.find_landmark(name)]);
      };
      const hs::Ground ground;
      const float heading =
          ground.heading_towards(cross(at("LHip") - at("RHip"), ground.up)) + turn();
      const auto pose = hs::HumanPose::typical(skeleton, {at("Hip"), ground.facing(heading)});
      hs::Kinematics<float, hs::human_size> kinematics;
      return std::vector{
          hs::summarise_poses({{pose, 1, hs::joints_of(kinematics.place(skeleton, pose)), 1}}, 0)};
    };
  });
}

/// The published search is slow, and gets only `few`.
void compare_methods(Stills stills, Stills few, const hs::DetectorModel& model) {
  const double images = score_default("Images", stills, model).milliseconds;
  score_default<hs::ImageCue<hs::LimbMixture, hs::SigmaPoints>>("... with sigma points", stills,
                                                                model);
  score_default<hs::ImageCue<hs::Gaussian<hs::HumanLimbSpace>>>("... with single Gaussians", stills,
                                                                model);
  bench::score("... with the root's position given", stills, [&](const Still& first) {
    return [own = hs::Detector(hs::ImageCue<>(std::array{first.camera}, model))](
               const Still& still) mutable {
      const hs::HumanBody body = hs::human_body();
      own.cue().known_hips = hs::from_eigen(still.joints[body.skeleton().find_landmark("Hip")]);
      return own.detect(std::array{still.pixels.view()});
    };
  });
  bench::score("Keypoints", stills, [](const Still& first) {
    return [own = hs::Detector(hs::KeypointCue(std::array{first.camera}, hs::halpe26))](
               const Still& still) mutable { return own.detect(std::span(&still.keypoints, 1)); };
  });
  score_mean_pose("Mean pose, true heading", stills, [] { return 0.0F; });
  score_mean_pose("Mean pose, random heading", stills, [random = hs::Random()]() mutable {
    return 2 * std::numbers::pi_v<float> * random.uniform<float>();
  });
  const double published = bench::score("Images, as published", few, [&](const Still& still) {
                             return on_images(hs::PublishedDetector(still.camera, model));
                           }).milliseconds;
  std::cout << "published / default, on images: " << published / images << '\n';
}

void study_sensitivity(Stills stills, const hs::DetectorModel& model) {
  for (const float level : {-0.06F, 0.06F}) {
    score_default(level < 0 ? "Floor 60 mm low" : "Floor 60 mm high", stills, model,
                  {.level = level});
  }
  score_default("Floor unknown", stills, model, {.level = std::nullopt});
  score_default("Floor tilted 3 degrees", stills, model,
                {{0, std::sin(0.0524F), std::cos(0.0524F)}});
  score_default("Focal length 5% short", stills, model, {}, 0.95F);
  score_default("Focal length 5% long", stills, model, {}, 1.05F);
}

/// The same image enlarged, up to more pixels than 4K has.
void study_size(const Still& still, const hs::DetectorModel& model) {
  for (const int times : {1, 2, 3, 6}) {
    Still large{
        {times * still.pixels.width, times * still.pixels.height, {}}, still.camera, {}, {}};
    for (int y = 0; y < large.pixels.height; ++y) {
      for (int x = 0; x < large.pixels.width; ++x)
        large.pixels.pixels.push_back(still.pixels.view()(x / times, y / times));
    }
    large.camera.width *= times;
    large.camera.height *= times;
    large.camera.focal = static_cast<float>(times) * large.camera.focal;
    large.camera.principal = static_cast<float>(times) * large.camera.principal;
    auto detect = on_images(hs::Detector(hs::ImageCue<>(std::array{large.camera}, model)));
    const double time = bench::time_of([&] { static_cast<void>(detect(large)); });
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    std::cout << large.camera.width << 'x' << large.camera.height << ": " << time
              << " ms, process peak " << usage.ru_maxrss / 1024 << " MB\n";
  }
}

}  // namespace

int main(int count, char** words) try {
  if (count < 5)
    throw std::runtime_error("usage: hypersample_detect_bench MODEL FRAMES STREET TAKE...");
  const hs::DetectorModel model = hs::io::read_detector_model(words[1]);
  const std::vector<hs::io::Path> takes(words + 4, words + count);
  study_size(bench::read_stills({takes.data(), 1}, 1)[0], model);
  const std::vector<Still> stills = bench::read_stills(takes, std::max(std::stoi(words[2]), 1));
  std::cout << "| Method | Relative / absolute, mm | Flipped % | Missed % | Extra % | CPU ms "
               "|\n|---|---|---|---|---|---|\n";
  compare_methods(stills, bench::read_stills(takes, 2), model);
  study_sensitivity(stills, model);
  bench::score_boxes(words[3], [&](const hs::Camera<float>& camera) {
    return hs::Detector(hs::ImageCue<>(std::array{camera}, model), {.least_score = 0.1F});
  });
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
