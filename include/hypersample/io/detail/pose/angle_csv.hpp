// The joint-angle CSV: frame,time,person,status, then three angles in degrees for each joint.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "hypersample/io/armature.hpp"
#include "hypersample/io/detail/pose/euler.hpp"
#include "hypersample/io/pose_csv.hpp"

namespace hypersample::io {

/// A joint turns about x, then z, then y, relative to its parent: for a person, flexion, abduction
/// and twist. The root turns about y, x, then z in the upright world: heading, pitch and roll.
inline void write_angle_csv(OutputFile& file, const Armature& armature,
                            std::span<const PoseRecord> records, const World& world) {
  const auto order = [](std::size_t part) {
    return part == 0 ? detail::AxisOrder{1, 0, 2} : detail::AxisOrder{0, 2, 1};
  };
  std::string line(detail::row_titles);
  for (std::size_t part = 0; part < armature.part_count; ++part) {
    for (const int axis : order(part)) {
      detail::append_cell(line += ',', joined(armature.joints[part].name, "_r", "xyz"[axis]));
    }
  }
  file.write(line += '\n');
  const Quat<double> turn = world.turn();
  for (const PoseRecord& record : records) {
    detail::start_row(line, record);
    if (!record.has_pose()) line.append(3 * armature.part_count, ',');
    for (std::size_t part = 0; record.has_pose() && part < armature.part_count; ++part) {
      const Quat<double> rotation = (part == 0 ? turn : Quat<double>{}) * record.rotations[part];
      for (const double angle : detail::euler_angles(rotation, order(part))) {
        detail::append_fixed(line += ',', angle, 4);
      }
    }
    file.write(line += '\n');
  }
}

}  // namespace hypersample::io
