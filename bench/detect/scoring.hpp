// Scores image and keypoint detectors on labelled takes, each camera alone.
#pragma once

#include <iomanip>
#include <iostream>

#include "cpu_time.hpp"
#include "hypersample/io/keypoint_source.hpp"
#include "hypersample/io/training/labelled_takes.hpp"
#include "hypersample/pipeline/detection.hpp"
#include "simulation/joint_error.hpp"

namespace bench {

/// A labelled image that owns its pixels, with the keypoints of the same view.
struct Still {
  hs::io::ColourImage pixels;
  hs::Camera<float> camera;
  std::vector<Eigen::Vector3f> joints;
  std::vector<float> keypoints;
};

/// Every view of `count` frames of each take.
inline std::vector<Still> read_stills(std::span<const hs::io::Path> takes, int count) {
  std::vector<Still> stills;
  for (const hs::io::Path& take : takes) {
    hs::io::LabelledTakes labelled({&take, 1}, {});
    const hs::io::Recording recording(hs::io::read_calibration(take / "calibration.toml"),
                                      {take / "keypoints"});
    hs::io::KeypointSource keypoints(recording, hs::halpe26);
    const auto views = static_cast<int>(recording.views().size());
    for (int k = 0; k < count * views; ++k) {
      const int frame = k / views * recording.frame_count() / count;
      const auto [image, camera, ground, joints] = labelled.read(frame * views + k % views);
      stills.push_back({{image.width, image.height, {image.data, image.row(image.height)}},
                        camera,
                        joints,
                        keypoints.read(frame)[k % views]});
    }
  }
  return stills;
}

struct Score {
  double relative = 0, absolute = 0;  ///< mm; a miss counts 300
  double flipped = 0, missed = 0, extra = 0, milliseconds = 0;

  void add(const Still& still, std::span<const hs::Detection> people, double share) {
    if (people.empty()) {
      relative += 300 * share;
      absolute += 300 * share;
      missed += share;
      return;
    }
    const hs::HumanBody body = hs::human_body();
    const auto index = [&](std::string_view name) { return body.skeleton().find_landmark(name); };
    const auto& found = people[0].joints;
    const auto miss = [&](std::string_view name) -> Eigen::Vector3f {
      return found[index(name)] - still.joints[index(name)];
    };
    for (const std::string_view name : simulation::limb_joints) {
      absolute += 1000 * share / 12 * miss(name).norm();
      relative += 1000 * share / 12 * (miss(name) - (miss("LHip") + miss("RHip")) / 2).norm();
    }
    const int left = index("LHip");
    const int right = index("RHip");
    flipped +=
        (found[left] - found[right]).dot(still.joints[left] - still.joints[right]) < 0 ? share : 0;
    extra += share * static_cast<double>(people.size() - 1);
  }
};

/// `make(still)` gives a function of a still that detects; it is called anew for each camera, and
/// is not timed. Prints a table's row.
template <class Make>
Score score(std::string_view title, std::span<const Still> stills, Make make) {
  Score sum;
  const double share = 1 / static_cast<double>(stills.size());
  std::vector<const Still*> left;
  for (const Still& still : stills) left.push_back(&still);
  while (!left.empty()) {
    const hs::Vec3<float> place = left[0]->camera.translation;
    auto detect = make(*left[0]);
    std::erase_if(left, [&](const Still* still) {
      if (norm(still->camera.translation - place) > 0) return false;
      std::vector<hs::Detection> people;
      sum.milliseconds += share * time_of([&] { people = *detect(*still); });
      sum.add(*still, people, share);
      return true;
    });
  }
  std::cout << std::fixed << std::setprecision(1) << "| " << title << " | " << sum.relative << " / "
            << sum.absolute << " | " << 100 * sum.flipped << " | " << 100 * sum.missed << " | "
            << 100 * sum.extra << " | " << sum.milliseconds << " |\n"
            << std::flush;
  return sum;
}

}  // namespace bench
