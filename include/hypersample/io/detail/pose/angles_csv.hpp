// The angles CSV: frame,time,person,status, then NAME,NAME_sd for each angle, in degrees.
#pragma once

#include <cmath>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "hypersample/io/detail/pose/pose_archive.hpp"
#include "hypersample/io/pose_csv.hpp"
#include "hypersample/pipeline/angles.hpp"

namespace hypersample::io::detail {

/// To degrees, or for a slide to the calibration's unit.
inline void to_table_units(JointAngle& angle, double metres_per_unit) {
  for (double* number : {&angle.value, &angle.deviation})
    *number /= angle.slides ? metres_per_unit : one_degree;
}

/// Visits each record with its angles, in the table's units.
inline void each_angles(
    PoseArchive& archive, const Skeleton<double>& skeleton, const World& world,
    const std::function<void(const PoseRecord&, std::span<const JointAngle>)>& visit) {
  JointAngles angles(skeleton, world.up);
  std::vector<JointAngle> row;
  std::vector<MeasuredLandmark> seen;
  std::map<int, double> headings;  // by person: they go on past half a turn, without a jump
  for (std::size_t index = 0; index < archive.size(); ++index) {
    const PoseRecord& record = archive.read(index, world);
    seen.clear();
    for (int k = 0; k < std::ssize(record.covariances) && record.has_pose(); ++k) {
      if (!archive.measured(index, k)) continue;
      seen.push_back({k, record.joints[k].position, cast<double>(record.covariances[k])});
    }
    const auto measured = angles.measure(record.rotations, seen, record.outlined);
    row.assign(measured.begin(), measured.end());
    for (JointAngle& angle : row) {
      if (angle.known() && angle.name == "Pelvis_rotation") {
        double& heading = headings[record.person];
        angle.value = heading += wrapped(angle.value - heading);
      }
      to_table_units(angle, record.metres_per_unit);
    }
    visit(record, row);
  }
}

inline void write_angles(OutputFile& file, PoseArchive& archive, const Skeleton<double>& skeleton,
                         const World& world) {
  const JointAngles named(skeleton);
  std::string line(row_titles);
  for (const JointAngle& angle : named.angles()) {
    for (const char* suffix : {"", "_sd"}) append_cell(line += ',', angle.name + suffix);
  }
  file.write(line += '\n');
  each_angles(archive, skeleton, world, [&](const PoseRecord& record, auto angles) {
    start_row(line, record);
    for (const JointAngle& angle : angles) {
      if (!angle.known()) {
        line += ",,";
        continue;
      }
      for (const double number : {angle.value, angle.deviation})
        angle.slides ? append_value(line, number, 6) : append_fixed(line += ',', number, 3);
    }
    file.write(line += '\n');
  });
}

}  // namespace hypersample::io::detail
