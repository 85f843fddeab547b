// A scene as one HTML file that needs nothing else. See docs/report.md.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "hypersample/io/detail/report/script.hpp"
#include "hypersample/io/detail/report/script_plots.hpp"
#include "hypersample/io/detail/report/script_views.hpp"
#include "hypersample/io/output_file.hpp"
#include "hypersample/io/report_observations.hpp"
#include "hypersample/io/report_page.hpp"
#include "hypersample/io/report_scene.hpp"

namespace hypersample::io {

namespace detail {

inline std::string json_vector(const Vec3<float>& v) { return json_numbers({v.x, v.y, v.z}); }

inline std::string json_camera(const Camera<float>& camera) {
  const Mat3<float> rows = transposed(camera.rotation);
  return "{\"size\":" + json_list(std::array{camera.width, camera.height}, json_number) +
         ",\"matrix\":" +
         json_numbers({camera.focal.x, camera.focal.y, camera.principal.x, camera.principal.y,
                       camera.skew}) +
         ",\"fisheye\":" + (camera.lens.model == LensModel::fisheye ? "true" : "false") +
         ",\"distortion\":" + json_list(camera.lens.distortion, json_number) +
         ",\"axes\":" + json_list(std::array{rows.x, rows.y, rows.z}, json_vector) +
         ",\"position\":" + json_vector(camera.position()) + '}';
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

inline std::string json_person(int number, const Scene::Figures& figures, float threshold) {
  Packer poses;
  Packer others;
  for (const auto& [frame, figure] : figures) {
    if (figure.status == Status::lost) continue;
    poses.whole(frame, 4);
    poses.whole(static_cast<std::uint32_t>(figure.status), 1);
    poses.joints(figure.joints);
    for (const Eigen::Matrix3f& covariance : figure.covariances) poses.covariance(covariance);
    for (const Rival& rival : figure.rivals) {
      if (rival.weight <= threshold) continue;
      others.whole(frame, 4);
      others.rounded(255 * rival.weight, 1);
      others.joints(rival.joints);
    }
  }
  return "{\"number\":" + std::to_string(number) + ",\"poses\":" + json_bytes(poses.bytes) +
         ",\"rivals\":" + json_bytes(others.bytes) + '}';
}

}  // namespace detail

/// The caller commits `file`.
inline void write_report(OutputFile& file, const Scene& scene, const Observations& observations) {
  using namespace detail;
  require(scene.camera_names.size() == scene.cameras.size(), "each camera needs one name");
  const auto field = [&](const std::string& name, const std::string& json) {
    file.write(",\n\"" + name + "\":");
    file.write(json);
  };
  file.write(report_page);
  file.write(R"(<script id="data" type="application/json">{"title":)" + json_text(scene.title));
  field("fps", json_number(scene.fps));
  field("frames", std::to_string(std::max(scene.frame_count, 1)));
  field("unit", json_number(scene.metres_per_unit));
  field("up", json_vector(scene.ground.up));
  field("level", scene.ground.level ? json_number(*scene.ground.level) : "null");
  field("diagnosis", json_list(scene.diagnosis, json_text));
  field("landmarks", json_list(scene.landmarks, json_text));
  field("bones", json_list(scene.bones, [](const Bone& bone) {
          return json_list(std::array{bone.from, bone.to, static_cast<int>(bone.side)},
                           json_number);
        }));
  field("names", json_list(scene.camera_names, json_text));
  field("cameras", json_list(scene.cameras, json_camera));
  field("stride", std::to_string(observations.stride()));
  field("observations", json_bytes(observations.bytes()));
  const float threshold = rival_threshold(scene);
  field("people", json_list(scene.people, [&](const auto& person) {
          return json_person(person.first, person.second, threshold);
        }));
  file.write("}</script>\n<script>");
  for (const auto script : {report_script, report_script_views, report_script_plots})
    file.write(script);
  file.write("</script>\n");
}

}  // namespace hypersample::io
