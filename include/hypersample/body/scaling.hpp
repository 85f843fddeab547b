// A tracker's lengths suit a body of human size. Any other is brought to that size, together with
// the cameras, and the results are taken back.
#pragma once

#include <cmath>

#include "hypersample/body/detail/size.hpp"

namespace hypersample {

/// Metres: the `nominal_extent` that the trackers' deviations and gates are set for.
inline constexpr double human_extent = 1.7;

/// The longest distance between two sites of the generic shape in its typical pose.
template <class S, BodySize Size>
double nominal_extent(Body<S, Size> body) {
  body.reset_shape();
  const Skeleton<S> skeleton = body.skeleton();
  Kinematics<S, Size> kinematics;
  const auto sites = kinematics.place(skeleton, Pose<S, Size.parts>::typical(skeleton)).sites;
  double extent = 0;
  for (const Vec3<S>& a : sites) {
    for (const Vec3<S>& b : sites) extent = max(extent, norm(cast<double>(a - b)));
  }
  return extent;
}

/// The factors that take a body's and a calibration's lengths to the tracker's.
struct Scaling {
  double body = 1;
  double world = 1;  ///< for `Camera::cast`; divide the tracker's results by it
  /// Whether the two units differ by a power of ten, so that one of the calibration's is exactly
  /// `world / body` of the body's. If not, the body only lends its proportions.
  bool units_agree = true;

  template <class TheBody>
  [[nodiscard]] TheBody for_tracking(TheBody given) const {
    given.multiply_lengths(static_cast<typename TheBody::Scalar>(body));
    given.set_fitted(given.fitted() && units_agree);
    return given;
  }

  /// A tracker's body in the given body's unit if the units agree, else in the calibration's.
  template <class TheBody>
  [[nodiscard]] TheBody for_saving(TheBody tracked) const {
    const double factor = units_agree ? body : world;
    tracked.multiply_lengths(static_cast<typename TheBody::Scalar>(1 / factor));
    return tracked;
  }
};

/// `size` is how many times larger than `body` the subject measures in the calibration's unit, as
/// `subject_size` gives it. A body of about human size in metres is left as it is.
template <class TheBody>
Scaling scaling_for(const TheBody& body, double size) {
  const double extent = nominal_extent(body);
  require(extent > 0 && size > 0, "scaling_for: the body or the subject has no size");
  const double factor = abs(std::log(extent / human_extent)) < 0.2 ? 1 : human_extent / extent;
  const double unit = std::pow(10.0, -std::round(std::log10(size)));
  const double ratio = size * unit;
  const bool agree = body.fitted() ? ratio > 0.8 && ratio < 1.25 : usual_scale(ratio);
  return {factor, factor * (agree ? unit : 1 / size), agree};
}

}  // namespace hypersample
