// The angles CSV: frame,time,person,status, then NAME,NAME_sd for each angle, in degrees.
#pragma once

#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "hypersample/io/detail/pose/pose_archive.hpp"
#include "hypersample/io/pose_csv.hpp"
#include "hypersample/pipeline/angles.hpp"

namespace hypersample::io::detail {

inline void write_angles(OutputFile& file, PoseArchive& archive, const Skeleton<double>& skeleton,
                         const World& world) {
  JointAngles angles(skeleton, world.up);
  std::string line(row_titles);
  for (const JointAngle& angle : angles.angles()) {
    for (const char* suffix : {"", "_sd"}) append_cell(line += ',', angle.name + suffix);
  }
  file.write(line += '\n');

  std::vector<MeasuredLandmark> seen;
  std::map<int, double> headings;  // by person: they go on past half a turn, without a jump
  for (std::size_t index = 0; index < archive.size(); ++index) {
    const PoseRecord& record = archive.read(index, world);
    seen.clear();
    for (int k = 0; k < std::ssize(record.covariances) && record.has_pose(); ++k) {
      if (!archive.measured(index, k)) continue;
      seen.push_back({k, record.joints[k].position, cast<double>(record.covariances[k])});
    }
    start_row(line, record);
    for (const JointAngle& angle : angles.measure(record.rotations, seen, record.outlined)) {
      if (!angle.known()) {
        line += ",,";
        continue;
      }
      double value = angle.value;
      if (angle.name == "Pelvis_rotation") {
        double& heading = headings[record.person];
        value = heading += wrapped(value - heading);
      }
      for (const double number : {value, angle.deviation}) {
        angle.slides ? append_value(line, number / record.metres_per_unit, 6)
                     : append_fixed(line += ',', number / one_degree, 3);
      }
    }
    file.write(line += '\n');
  }
}

}  // namespace hypersample::io::detail
