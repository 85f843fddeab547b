// Where lines of sight meet, and how well. A misfit is the distance by which they miss each other,
// as a share of the subject's spread (0.55 m on a standing adult), so it has no unit.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <span>

#include "hypersample/math/detail/cholesky3.hpp"
#include "hypersample/multiview/sighting.hpp"

namespace hypersample {

inline constexpr double clean_misfit = 0.045;  ///< a detector's noise stays below it
inline constexpr double rough_misfit = 0.065;  ///< and so does a careless calibration
inline constexpr double gross_misfit = 0.1;    ///< above it, two views show different people
inline constexpr double stray_misfit = 0.15;   ///< above it, a keypoint or a further view is wrong
inline constexpr double worst_misfit = 0.4;    ///< none counts as more

/// The squared sine of the angle, 1.8 degrees, below which two lines give no depth.
inline constexpr double least_parallax = 1e-3;

/// A sighting from a camera at `origin`, and the angle that its person spreads over.
template <class S>
struct SightLine : Sighting<S> {
  Vec3<S> origin;
  S spread = 0;
  int view = 0;
};

/// The point nearest to two or more lines. `S` may be lanes.
template <class S>
struct Meeting {
  explicit Meeting(std::span<const SightLine<S>> lines) {
    Sym3<S> normal;
    Vec3<S> pull;
    for (const SightLine<S>& line : lines) {
      normal += Sym3<S>::isotropic(1) - Sym3<S>::outer(line.direction, line.direction);
      pull += line.offset(line.origin - lines[0].origin);
    }
    covariance = Ldl3<S>(normal).inverse();
    point = lines[0].origin + covariance * pull;
    using Scalar = ScalarOf<S>;
    S squares = 0;
    S nearest = 1;
    for (const SightLine<S>& line : lines) {
      const S depth = dot(point - line.origin, line.direction);
      nearest = min(depth, nearest);
      size += depth * line.spread;
      squares += line.squared_offset(point - line.origin);
    }
    size *= 1 / static_cast<Scalar>(lines.size());
    const S deviation = sqrt(squares / static_cast<Scalar>(2 * lines.size() - 3));
    const S worst = static_cast<Scalar>(worst_misfit);
    misfit = select(nearest > S(0) && deviation < worst * size, deviation / size, worst);
  }

  Vec3<S> point;
  Sym3<S> covariance;  ///< for lines of unit variance
  S size = 0;          ///< the subject's spread, in the calibration's unit
  S misfit = 0;
};

/// Moves the furthest line to the back until the rest meet, and shrinks `lines` to those: to none
/// if no two meet, or if they give no depth. `slack` multiplies the tolerance.
template <class S>
std::optional<Meeting<S>> triangulate(std::span<SightLine<S>>& lines, S slack = 1) {
  const S limit = slack * S(stray_misfit);
  for (; lines.size() >= 2; lines = lines.first(lines.size() - 1)) {
    const Meeting<S> meeting(lines);
    const auto miss = [&](const SightLine<S>& line) {
      return line.squared_offset(meeting.point - line.origin);
    };
    SightLine<S>& furthest = *std::ranges::max_element(lines, {}, miss);
    if (meeting.misfit < limit && miss(furthest) < square(limit * meeting.size)) {
      if (trace(meeting.covariance) > S(2 / least_parallax)) break;
      return meeting;
    }
    std::swap(furthest, lines.back());
  }
  lines = lines.first(0);
  return std::nullopt;
}

template <class S>
Eigen::Vector3<S> unknown_point() {
  return Eigen::Vector3<S>::Constant(std::numeric_limits<S>::quiet_NaN());
}

}  // namespace hypersample
