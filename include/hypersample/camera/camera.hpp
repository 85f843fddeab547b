// A calibrated camera.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <ranges>

#include "hypersample/camera/lens.hpp"
#include "hypersample/math/result.hpp"
#include "hypersample/math/storage.hpp"
#include "hypersample/math/vector3.hpp"

namespace hypersample {

/// The direction in the world that a pixel looks along, if the lens model has one for it.
template <class L>
struct PixelRay {
  Vec3<L> direction;
  MaskOf<L> valid{};
};

/// OpenCV's conventions: x_camera = rotation x_world + translation, the camera looks along +z, and
/// pixel (0, 0) is the centre of the top left pixel. The trackers take the world to be in metres.
template <class S>
struct Camera {
  using Scalar = S;

  int width = 0, height = 0;
  Vec2<S> focal{1, 1};  ///< pixels
  Vec2<S> principal;    ///< pixels
  S skew = 0;           ///< the intrinsic matrix's entry (0, 1)
  Lens<S> lens;
  Mat3<S> rotation = Mat3<S>::identity();
  Vec3<S> translation;

  static Camera from_matrices(int width, int height, const EigenDense auto& intrinsics,
                              const EigenRotation auto& rotation, const AnyVec3<S>& translation,
                              const Lens<S>& lens = {}) {
    const Mat3<S> k = hs::cast<S>(from_eigen(intrinsics));  // by columns
    Camera camera{width, height, {k.x.x, k.y.y}, {k.z.x, k.z.y}, k.y.x, lens, {}, translation};
    camera.rotation = rotation;
    return camera;
  }

  /// An undistorted camera at `position` that looks at `target`.
  static Camera looking_at(const AnyVec3<S>& position, const AnyVec3<S>& target,
                           const AnyVec3<S>& up, int width, int height, S focal) {
    const Vec3<S> forward = normalised(target - position);
    const Vec3<S> right = normalised(cross(forward, up));
    const Mat3<S> rotation = transposed(Mat3<S>{right, cross(forward, right), forward});
    const Vec2<S> middle{static_cast<S>(width - 1) / 2, static_cast<S>(height - 1) / 2};
    return {width, height, {focal, focal}, middle, 0, {}, rotation, -(rotation * position)};
  }

  /// The same camera on scalar `T`, with the world's lengths multiplied by `scale`.
  template <class T>
  [[nodiscard]] Camera<T> cast(S scale = 1) const {
    Lens<T> other{lens.model, {}};
    const auto convert = [](S k) { return static_cast<T>(k); };
    std::ranges::transform(lens.distortion, other.distortion.begin(), convert);
    std::ranges::transform(lens.tilt, other.tilt.begin(), convert);
    return {width,
            height,
            hs::cast<T>(focal),
            hs::cast<T>(principal),
            static_cast<T>(skew),
            other,
            hs::cast<T>(rotation),
            hs::cast<T>(scale * translation)};
  }

  [[nodiscard]] Error validate() const {
    S sum = focal.x + focal.y + principal.x + principal.y + skew + norm(translation);
    for (const S k : lens.distortion) sum += k;
    for (const S k : lens.tilt) sum += k;
    if (!std::isfinite(sum)) return {"a camera parameter is not a finite number"};
    if (!tilted_lenses && lens.model == LensModel::tilted) return {"tilted lenses are turned off"};
    if (width <= 0 || height <= 0) return {"the image size is not positive"};
    if (focal.x <= 0 || focal.y <= 0) return {"the focal length is not positive"};
    const Mat3<S> off = transposed(rotation) * rotation - Mat3<S>::identity();
    const bool proper = norm(off.x) + norm(off.y) + norm(off.z) < S(1e-2) &&
                        dot(cross(rotation.x, rotation.y), rotation.z) > 0;
    return proper ? Error{} : Error{"the camera's rotation is not a rotation matrix"};
  }

  [[nodiscard]] Vec3<S> position() const { return -(transposed(rotation) * translation); }

  template <class L>
  [[nodiscard]] Vec3<L> to_camera(const Vec3<L>& world) const {
    return hs::cast<L>(rotation) * world + hs::cast<L>(translation);
  }

  /// The pixel of a camera-frame point. Meaningless unless `faces(point)`.
  template <class L>
  [[nodiscard]] Vec2<L> to_pixel(const Vec3<L>& point) const {
    const Vec2<L> p = lens.project(point);
    return {focal.x * p.x + skew * p.y + principal.x, focal.y * p.y + principal.y};
  }

  /// Whether a camera-frame point is on the side that the lens sees.
  template <class L>
  [[nodiscard]] MaskOf<L> faces(const Vec3<L>& point) const {
    return point.z > (lens.model != LensModel::fisheye ? L(S(1e-6)) : L(S(-0.5)) * norm(point));
  }

  template <class L>
  [[nodiscard]] Vec2<L> project(const Vec3<L>& world) const {
    return to_pixel(to_camera(world));
  }
  template <EigenVector Point = Eigen::Vector3<S>>
  [[nodiscard]] Eigen::Vector2<S> project(const Point& world) const {
    return to_eigen(project(AnyVec3<S>(world)));
  }

  template <class L>
  [[nodiscard]] PixelRay<L> ray(const Vec2<L>& pixel) const {
    const L y = (pixel.y - principal.y) * (1 / focal.y);
    const Vec2<L> image{(pixel.x - principal.x - skew * y) * (1 / focal.x), y};
    const Vec3<L> direction = lens.unproject(image);
    const Vec2<L> miss = lens.project(direction) - image;
    const MaskOf<L> valid =
        dot(miss, miss) < L(S(1e-6)) && dot(image, Vec2<L>{direction.x, direction.y}) > L(S(-1e-6));
    return {hs::cast<L>(transposed(rotation)) * direction, valid};
  }
  [[nodiscard]] PixelRay<S> ray(const EigenVector auto& pixel) const {
    return ray(hs::cast<S>(from_eigen(pixel)));
  }
};

/// An item of a range of cameras is a `Camera`, or holds one as `camera`, as a calibration's do.
template <class Item>
const auto& as_camera(const Item& item) {
  if constexpr (requires { item.camera; }) {
    return item.camera;
  } else {
    return item;
  }
}

/// The cameras of a recording: `Views` at most, or any number if that is `dynamic`.
template <class S, int Views = dynamic>
class Rig : public Storage<Camera<S>, Views> {
 public:
  Rig() = default;
  /// The cameras may be on any scalar.
  template <std::ranges::range Cameras>
  explicit Rig(const Cameras& cameras) {
    for (const auto& item : cameras) this->push_back(as_camera(item).template cast<S>());
  }

  /// Replaces the cameras with as many others, if all of those are valid.
  template <std::ranges::range Cameras>
  Error move_to(const Cameras& cameras) {
    if (std::ranges::distance(cameras) != this->size())
      return {"the number of cameras has changed"};
    for (int view = 0; const auto& item : cameras) {
      if (const Error error = as_camera(item).validate()) return {error.message, view};
      ++view;
    }
    for (int view = 0; const auto& item : cameras) {
      (*this)[view++] = as_camera(item).template cast<S>();
    }
    return {};
  }

  [[nodiscard]] Error validate() const {
    for (int view = 0; view < this->size(); ++view) {
      if (const Error error = (*this)[view].validate()) return {error.message, view};
    }
    return this->empty() ? Error{"there are no cameras"} : Error{};
  }
};

/// The scalar type of a range of cameras, and their number if it is part of the type.
template <class Cameras>
using CameraScalar = decltype(as_camera(std::declval<std::ranges::range_value_t<Cameras>>()).skew);
template <class Cameras>
inline constexpr int view_count = dynamic;
template <class Item, std::size_t Views>
inline constexpr int view_count<std::array<Item, Views>> = static_cast<int>(Views);

}  // namespace hypersample
