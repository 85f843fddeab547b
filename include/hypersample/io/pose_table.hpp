// Joint positions over time, as the pose formats hold them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hypersample/camera/up_axis.hpp"
#include "hypersample/io/text.hpp"
#include "hypersample/math/rotation.hpp"
#include "hypersample/pipeline/status.hpp"

namespace hypersample::io {

inline constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

/// In the calibration's frame and unit.
struct JointSample {
  Vec3<double> position{unknown, unknown, unknown};
  double sd = unknown;  ///< the root of the covariance's trace

  [[nodiscard]] bool known() const { return std::isfinite(position.x + position.y + position.z); }
};

/// One person in one frame.
struct PoseRow {
  int frame = 0;
  double time = unknown;  ///< seconds
  int person = 0;
  Status status = Status::tracked;
  std::vector<JointSample> joints;
};

/// What one frame says of one joint.
struct JointQuality {
  int views = 0;              ///< that saw it
  double residual = unknown;  ///< its distance from them, in the calibration's unit
};

/// A row with the pose and the evidence behind its joints.
struct PoseRecord : PoseRow {
  Vec3<double> root{};                     ///< in the calibration's frame and unit
  std::vector<Quat<double>> rotations{};   ///< as in `Pose`; empty if there are only positions
  std::vector<JointQuality> evidence{};    ///< per joint; empty if unknown
  std::vector<double> misfits{};           ///< per camera, as far as they are known: see `misfit`
  bool loose = false;                      ///< as in `Estimate`
  std::vector<Sym3<float>> covariances{};  ///< per joint; without them, no angle is known
  double metres_per_unit = 1;              ///< the skeleton's lengths in one of the calibration's
  bool outlined = false;                   ///< whether silhouettes placed the joints

  /// In pixels; NaN if the camera did not see the person.
  [[nodiscard]] double misfit(std::size_t camera) const {
    return camera < misfits.size() ? misfits[camera] : unknown;
  }
  [[nodiscard]] bool has_pose() const { return status != Status::lost && !rotations.empty(); }
};

struct PoseTable {
  std::vector<std::string> names;  ///< one for each of a row's joints
  std::vector<PoseRow> rows;

  /// The index of the joint called `name` in any letter case, or -1.
  [[nodiscard]] int find(std::string_view name) const {
    const auto joint = std::ranges::find_if(
        names, [name](const std::string& other) { return same_letters(name, other); });
    return joint == names.end() ? -1 : static_cast<int>(joint - names.begin());
  }
};

/// One person's frames, as TRC and C3D hold them.
struct MarkerTable : PoseTable {
  double fps = unknown;
  double metres_per_unit = 1;
};

/// The same without holding the rows.
struct MarkerStream {
  using Visit = std::function<void(std::int64_t number, std::span<const JointSample> markers)>;

  struct Extent {
    std::int64_t first = 0, last = -1, rows = 0;
  };

  std::vector<std::string> names;
  double fps = unknown;
  double metres_per_unit = 1;
  std::function<void(const Visit&)> each_row;  ///< by rising number, as often as it is called

  /// Refers to `table`. If its frames do not rise, they are numbered from 0.
  static MarkerStream of(const MarkerTable& table) {
    const bool rising = std::ranges::adjacent_find(table.rows, std::greater_equal{},
                                                   &PoseRow::frame) == table.rows.end();
    return {table.names, table.fps, table.metres_per_unit, [&table, rising](const Visit& visit) {
              for (int count = 0; const PoseRow& row : table.rows)
                visit(rising ? row.frame : count++, row.joints);
            }};
  }

  /// Of the rows for which `counts(markers)` holds.
  [[nodiscard]] Extent extent(bool (*counts)(std::span<const JointSample>)) const {
    Extent found;
    each_row([&](std::int64_t number, std::span<const JointSample> markers) {
      if (!counts(markers)) return;
      if (found.rows++ == 0) found.first = number;
      found.last = number;
    });
    return found;
  }
};

/// How a calibration's frame relates to the upright one, in metres, of the motion formats.
struct World {
  Vec3<double> up{0, 0, 1};  ///< a unit vector in the calibration's frame
  double metres_per_unit = 1;
  double floor = 0;  ///< along `up`, in the calibration's unit: the height that becomes zero

  [[nodiscard]] Quat<double> turn() const { return upright_turn(up); }
};

}  // namespace hypersample::io
