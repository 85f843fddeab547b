// OpenSim's motion file, with one person's coordinates.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "hypersample/io/detail/pose/opensim_pose.hpp"
#include "hypersample/io/detail/pose/pose_archive.hpp"
#include "hypersample/io/detail/text/fields.hpp"

namespace hypersample::io::detail {

/// Per part, whether it or one beyond it has a landmark for which `measured(k)` holds.
inline std::vector<bool> measured_parts(const Skeleton<double>& skeleton, auto measured) {
  std::vector<bool> parts(skeleton.parts.size());
  for (int k = 0; k < skeleton.landmark_count(); ++k) {
    if (!measured(k)) continue;
    const Site<double>& site = skeleton.sites[skeleton.landmarks[k].site];
    for (int part = site.part; part >= 0; part = skeleton.parts[part].parent) parts[part] = true;
  }
  return parts;
}

/// A coordinate that moves no measured landmark is NaN, or has no column if it never does. `person`
/// is in metres, and frame 0 has the number `first_number`.
inline void write_mot(OutputFile& file, PoseArchive& archive, PoseArchive::Stay stay,
                      const Skeleton<double>& person, const World& world, double fps,
                      std::int64_t first_number) {
  const auto parts_in = [&](std::size_t index) {
    return measured_parts(person, [&](int k) { return archive.measured(index, k); });
  };
  std::erase_if(stay, [&](std::size_t index) {
    return !parts_in(index)[0] || !archive.read(index, world).has_pose();
  });
  if (stay.empty())
    throw FileError(file.path(), "MOT needs joint rotations, but there are only positions");
  const std::vector<bool> ever =
      measured_parts(person, [&](int k) { return archive.ever_measured(stay, k); });

  OpenSimPose model(person);
  std::string line = "time";
  for (const auto& coordinate : model.coordinates()) {
    if (ever[coordinate.part]) line += '\t' + coordinate.name;
  }
  file.write(joined("Coordinates\nversion=1\nnRows=", stay.size(),
                    "\nnColumns=", std::ranges::count(line, '\t') + 1,
                    "\ninDegrees=yes\nendheader\n", line, '\n'));
  const Quat<double> turn = world.turn();
  Pose<double> pose;
  std::vector<Vec3<double>> landmarks;
  for (const std::size_t index : stay) {
    const PoseRecord& record = archive.read(index, world);
    pose.position = world.metres_per_unit * (turn * record.root);
    pose.rotations.clear();
    for (const Quat<double>& rotation : record.rotations) pose.rotations.push_back(rotation);
    pose.rotations[0] = turn * pose.rotations[0];
    landmarks.clear();
    for (const JointSample& joint : record.joints) {
      landmarks.push_back(world.metres_per_unit * (turn * joint.position));
    }
    model.fit(pose, landmarks);
    line.clear();
    append_fixed(line, static_cast<double>(first_number + record.frame) / fps, 8);
    const std::vector<bool> now = parts_in(index);
    for (const auto& [name, part, value] : model.coordinates()) {
      if (now[part]) append_fixed(line += '\t', value, 5);
      if (ever[part] && !now[part]) line += "\tNaN";
    }
    file.write(line += '\n');
  }
}

}  // namespace hypersample::io::detail
