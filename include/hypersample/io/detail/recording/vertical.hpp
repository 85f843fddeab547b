// Settles which way is up in a take, and tells the user.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <string>

#include "hypersample/capture/up_axis.hpp"
#include "hypersample/io/text.hpp"
#include "hypersample/math/detail/euler.hpp"

namespace hypersample::io::detail {

/// Empty if it is unclear. One that is `given` is obeyed.
inline std::optional<Floor> settled_vertical(const UpAxisFinder& finder,
                                             const std::optional<Vec3<double>>& given,
                                             const std::function<void(const std::string&)>& say) {
  const std::optional<Floor> found = finder.vertical();
  if (!found) return given ? std::optional(Floor{*given}) : std::nullopt;
  const auto degrees_from = [&](const Vec3<double>& axis) {
    return std::atan2(norm(cross(axis, found->up)), dot(axis, found->up)) / one_degree;
  };
  if (given) {
    if (const double tilt = std::round(degrees_from(*given)); tilt >= 5) {
      say(joined("the floor and the person put the vertical ", tilt,
                 " degrees from the up axis, which is kept"));
    }
    return Floor{*given};
  }
  const Axis nearest = std::ranges::min(
      world_axes, {}, [&](const Axis& axis) { return degrees_from(axis.direction); });
  const double tilt = degrees_from(nearest.direction);
  say(tilt == 0 ? joined("up axis, by the cameras and the person: ", nearest.name)
                : joined("vertical, by the floor and the person: ", std::round(10 * tilt) / 10,
                         " degrees from ", nearest.name));
  return found;
}

}  // namespace hypersample::io::detail
