// A scene as one HTML file that needs nothing else. See docs/report.md.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "hypersample/io/detail/text/json_writing.hpp"
#include "hypersample/io/output_file.hpp"
#include "hypersample/io/report_observations.hpp"
#include "hypersample/io/report_page.hpp"
#include "hypersample/io/report_scene.hpp"

namespace hypersample::io {

namespace detail {

inline std::string json_camera(const Camera<float>& camera) {
  const Mat3<float> rows = transposed(camera.rotation);
  const std::array matrix{camera.focal.x, camera.focal.y, camera.principal.x, camera.principal.y,
                          camera.skew};
  return json_object({{"size", json(std::array{camera.width, camera.height})},
                      {"matrix", json(matrix)},
                      {"fisheye", json(camera.lens.model == LensModel::fisheye)},
                      {"distortion", json(camera.lens.distortion)},
                      {"tilt", json(camera.lens.model == LensModel::tilted ? camera.lens.tilt
                                                                           : Lens<float>{}.tilt)},
                      {"axes", json(std::array{rows.x, rows.y, rows.z})},
                      {"position", json(camera.position())}});
}

/// A long take keeps only the rivals that are heavier than this.
inline float rival_threshold(const Scene& scene) {
  constexpr std::size_t most = 20'000;
  std::vector<float> weights;
  for (const auto& [person, figures] : scene.people) {
    for (const auto& [frame, figure] : figures) {
      for (const Rival& rival : figure.rivals) weights.push_back(rival.weight);
    }
  }
  if (weights.size() <= most) return 0;
  std::ranges::nth_element(weights, weights.begin() + most, std::greater{});
  return weights[most];
}

inline std::string json_person(const Scene& scene, int number, float threshold) {
  constexpr float none = std::numeric_limits<float>::quiet_NaN();
  Packer poses;
  Packer others;
  for (const auto& [frame, figure] : scene.people.at(number)) {
    if (figure.status == Status::lost) continue;
    poses.whole(frame, 4);
    poses.whole(static_cast<std::uint32_t>(figure.status), 1);
    poses.joints(figure.joints);
    for (const Eigen::Matrix3f& covariance : figure.covariances) poses.covariance(covariance);
    for (std::size_t view = 0; view < scene.cameras.size(); ++view) {
      poses.misfit(view < figure.misfits.size() ? figure.misfits[view] : none);
    }
    for (std::size_t k = 0; k < scene.angle_names.size(); ++k) {
      const auto [value, deviation] =
          k < figure.angles.size() ? figure.angles[k] : Vec2<float>{none, none};
      poses.angle(value, deviation);
    }
    for (const Rival& rival : figure.rivals) {
      if (rival.weight <= threshold) continue;
      others.whole(frame, 4);
      others.rounded(255 * rival.weight, 1);
      others.joints(rival.joints);
    }
  }
  return json_object({{"number", json(number)},
                      {"poses", json_bytes(poses.bytes)},
                      {"rivals", json_bytes(others.bytes)}});
}

}  // namespace detail

/// The caller commits `file`.
inline void write_report(OutputFile& file, const Scene& scene, const Observations& observations) {
  using namespace detail;
  require(scene.camera_names.size() == scene.cameras.size(), "each camera needs one name");
  const auto bone = [](const Bone& own) {
    return json(std::array{own.from, own.to, static_cast<int>(own.side)});
  };
  const auto person = [&, threshold = rival_threshold(scene)](const auto& own) {
    return json_person(scene, own.first, threshold);
  };
  const auto is_left_out = [&](const Camera<float>& camera) {
    return json(std::ranges::count(scene.left_out, &camera - scene.cameras.data()) > 0);
  };
  file.write(report_before_data);
  file.write(json_object({{"title", json(scene.title)},
                          {"fps", json(scene.fps)},
                          {"frames", json(std::max(scene.frame_count, 1))},
                          {"unit", json(scene.metres_per_unit)},
                          {"unitName", json(scene.unit_name)},
                          {"up", json(scene.ground.up)},
                          {"level", scene.ground.level ? json(*scene.ground.level) : "null"},
                          {"diagnosis", json(scene.diagnosis)},
                          {"corrections", json(scene.corrections)},
                          {"angles", json(scene.angle_names)},
                          {"leftOut", json_list(scene.cameras, is_left_out)},
                          {"landmarks", json(scene.landmarks)},
                          {"bones", json_list(scene.bones, bone)},
                          {"names", json(scene.camera_names)},
                          {"cameras", json_list(scene.cameras, json_camera)},
                          {"stride", json(observations.stride())},
                          {"observations", json_bytes(observations.bytes())},
                          {"people", json_list(scene.people, person)}}));
  file.write(report_after_data);
}

}  // namespace hypersample::io
