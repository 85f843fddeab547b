// What every calibration format loads to.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "hypersample/camera/camera.hpp"
#include "hypersample/io/file.hpp"
#include "hypersample/io/text.hpp"
#include "hypersample/math/rotation.hpp"

namespace hypersample::io {

struct NamedCamera {
  std::string name;
  Camera<double> camera;  ///< in the file's own frame and unit
  /// False if the file gives no image size. It is then twice the principal point, until a
  /// `Recording` sees an image.
  bool sized = true;
};

using Calibration = std::vector<NamedCamera>;

namespace detail {

inline void check_camera_count(std::size_t count, const Path& file) {
  if (count == 0) throw FileError(file, "there are no cameras");
  if (count > limits::cameras) {
    throw FileError(file, joined("there are more than ", limits::cameras, " cameras"));
  }
}

/// A camera as OpenCV's arrays, with matrices row by row.
struct CameraNumbers {
  std::vector<double> size{};  ///< width and height, which are rounded, or nothing
  std::vector<double> matrix, distortions{};
  std::vector<double> rotation;  ///< a Rodrigues vector or a matrix
  std::vector<double> translation;
  bool fisheye = false;

  /// With a Rodrigues vector, and as few distortions as the lens needs.
  static CameraNumbers of(const Camera<double>& c) {
    const bool fisheye = c.lens.model == LensModel::fisheye;
    const bool tilted = c.lens.model == LensModel::tilted;
    const auto& k = c.lens.distortion;
    const int pinhole_count = tilted || k[5] != 0 || k[6] != 0 || k[7] != 0 ? 8 : 5;
    std::vector<double> terms(k.begin(), k.begin() + (fisheye ? 4 : pinhole_count));
    if (tilted) terms.insert(terms.end(), c.lens.tilt.begin(), c.lens.tilt.end());
    const auto [w, v] = from_eigen(Eigen::Quaterniond(to_eigen(c.rotation)));
    const Vec3<double> r =
        norm(v) > 0 ? std::copysign(2 * std::atan2(norm(v), std::abs(w)), w) * normalised(v) : v;
    return {{1.0 * c.width, 1.0 * c.height},
            {c.focal.x, c.skew, c.principal.x, 0, c.focal.y, c.principal.y, 0, 0, 1},
            terms,
            {r.x, r.y, r.z},
            {c.translation.x, c.translation.y, c.translation.z},
            fisheye};
  }

  /// Returns what is wrong, if anything is.
  [[nodiscard]] std::string add_to(Calibration& cameras, const std::string& name) const {
    if (std::ranges::count(cameras, name, &NamedCamera::name) > 0) {
      return "another camera is also named " + in_quotes(name);
    }
    const std::vector<double>& k = matrix;
    if (k[3] != 0 || k[6] != 0 || k[7] != 0 || k[8] != 1) {
      return "matrix is not [[fx, skew, cx], [0, fy, cy], [0, 0, 1]]";
    }
    const std::vector sides =
        size.empty() ? std::vector{std::round(2 * k[2]), std::round(2 * k[5])} : size;
    for (const double side : sides) {
      if (size.empty() && !(side >= 1 && side <= 1e6))
        return "the principal point is outside any image";
      if (std::abs(side) > 1e6) return "size is over a million pixels";
    }
    Camera<double> camera{static_cast<int>(std::lround(sides[0])),
                          static_cast<int>(std::lround(sides[1])),
                          {k[0], k[4]},
                          {k[2], k[5]},
                          k[1],
                          Lens<double>::from_coefficients(distortions, fisheye),
                          rotation_matrix(),
                          {translation[0], translation[1], translation[2]}};
    if (const Error error = camera.validate()) return std::string(error.message);
    cameras.push_back({name, camera, !size.empty()});
    return {};
  }

  [[nodiscard]] Mat3<double> rotation_matrix() const {
    const std::vector<double>& r = rotation;
    if (r.size() == 9) return {{r[0], r[3], r[6]}, {r[1], r[4], r[7]}, {r[2], r[5], r[8]}};
    const Vec3<double> turn{r[0], r[1], r[2]};
    return norm(turn) == 0 ? Mat3<double>::identity()
                           : turn_about(normalised(turn), norm(turn)).matrix();
  }
};

}  // namespace detail

}  // namespace hypersample::io
