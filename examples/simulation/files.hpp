// A take on disk, in the formats that users bring. Only this part of the simulator needs io/.
#pragma once

#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "hypersample/io/calibration.hpp"
#include "hypersample/io/image.hpp"
#include "hypersample/io/pose_csv.hpp"
#include "simulation/take.hpp"

namespace simulation {

/// One camera's frame as OpenPose writes it.
inline std::string openpose_json(const std::vector<float>& detections,
                                 const hs::KeypointLayout& layout) {
  const std::size_t per_person = 3 * layout.points.size();
  std::ostringstream text;
  text << R"({"version":1.3,"people":[)";
  for (std::size_t first = 0; first < detections.size(); first += per_person) {
    text << (first > 0 ? "," : "") << R"({"person_id":[-1],"pose_keypoints_2d":[)";
    for (std::size_t i = 0; i < per_person; ++i)
      text << (i > 0 ? "," : "") << detections[first + i];
    text << "]}";
  }
  text << "]}\n";
  return text.str();
}

/// The true joints of the first `frames` frames, as a pose CSV.
inline void write_truth(const hs::io::Path& path, const Take& take, int frames) {
  std::vector<std::string_view> names;
  for (const hs::Landmark& landmark : take.body().skeleton().landmarks) {
    names.push_back(landmark.name.view());
  }
  hs::io::PoseCsvWriter writer(path, names);
  for (int frame = 0; frame < frames; ++frame) {
    hs::io::PoseRow row{.frame = frame, .time = take.time(frame), .joints = {}};
    for (const Eigen::Vector3f& joint : take.joints(frame)) {
      row.joints.push_back({.position = hs::cast<double>(hs::from_eigen(joint))});
    }
    writer.write(row);
  }
  writer.commit();
}

/// Writes calibration.toml, keypoints/, masks/, initial_pose.csv, truth.csv and take.toml.
inline void write_take(const hs::io::Path& folder, const Take& take, int frames) {
  hs::io::Calibration calibration;
  for (const hs::Camera<float>& camera : take.cameras()) {
    calibration.push_back({"cam" + std::to_string(calibration.size() + 1), camera.cast<double>()});
  }
  hs::io::write_calibration(folder / "calibration.toml", calibration);
  write_truth(folder / "truth.csv", take, frames);
  write_truth(folder / "initial_pose.csv", take, 1);

  const hs::KeypointLayout& layout = take.options().layout;
  std::ostringstream facts;
  facts << "fps = " << take.options().rate << "\nup = \"y\"\nlayout = \"" << layout.name << "\"\n";
  hs::io::write_file(folder / "take.toml", facts.str());

  for (int frame = 0; frame < frames; ++frame) {
    const Keypoints keypoints = take.keypoints(frame);
    const std::vector<Mask> masks = take.masks(frame);
    const std::string number = std::to_string(1'000'000 + frame).substr(1);
    for (std::size_t view = 0; view < calibration.size(); ++view) {
      const std::string& camera = calibration[view].name;
      hs::io::write_file(folder / "keypoints" / camera / (number + "_keypoints.json"),
                         openpose_json(keypoints[view], layout));
      hs::io::write_png(folder / "masks" / camera / (number + ".png"), masks[view]);
    }
  }
}

/// Per row of a pose CSV, the landmarks of the human preset; NaN where the row has none.
inline std::vector<Joints> read_joints(const hs::io::Path& path) {
  const hs::io::PoseTable table = hs::io::read_pose_csv(path);
  const HumanBody body = hs::human_body();
  std::vector<Joints> rows(table.rows.size());
  for (const hs::Landmark& landmark : body.skeleton().landmarks) {
    const int column = table.find(landmark.name.view());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const auto joint = column < 0 ? hs::io::JointSample{} : table.rows[row].joints[column];
      rows[row].push_back(to_eigen(hs::cast<float>(joint.position)));
    }
  }
  return rows;
}

}  // namespace simulation
