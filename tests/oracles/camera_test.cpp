#include "hypersample/camera/camera.hpp"

#include <opencv2/calib3d.hpp>

#include "hypersample/math/random.hpp"
#include "hypersample/math/rotation.hpp"
#include "test.hpp"

namespace camera_test {

using Vector = hs::Vec3<double>;

/// One camera in both libraries, and points all over its image with OpenCV's pixels.
struct Scene {
  hs::Camera<double> camera;
  std::vector<cv::Point3d> points;
  std::vector<cv::Point2d> pixels;

  Scene(hs::LensModel model, const std::vector<double>& distortion) {
    const bool fisheye = model == hs::LensModel::fisheye;
    // OpenCV ignores the skew of a pinhole camera.
    const cv::Matx33d k(900, fisheye ? 3 : 0, 650, 0, 920, 350, 0, 0, 1);
    const cv::Vec3d turn(0.4, -1.9, 0.7);
    const cv::Vec3d shift(0.3, -0.2, 3);
    const Vector axis{turn[0], turn[1], turn[2]};
    camera = {1280,
              720,
              {k(0, 0), k(1, 1)},
              {k(0, 2), k(1, 2)},
              k(0, 1),
              hs::Lens<double>::from_coefficients(distortion, fisheye),
              hs::turn_about(normalised(axis), norm(axis)).matrix(),
              {shift[0], shift[1], shift[2]}};

    hs::Random random(1);
    const auto across = [&] { return (fisheye ? 4 : 1) * (2 * random.uniform<double>() - 1); };
    for (int i = 0; i < 256; ++i) {
      const Vector slope = i == 0 ? Vector{0, 0, 1} : Vector{0.9 * across(), 0.5 * across(), 1};
      const double depth = 1 + 5 * random.uniform<double>();
      const Vector p = transposed(camera.rotation) * (depth * slope) + camera.position();
      points.emplace_back(p.x, p.y, p.z);
    }
    if (fisheye) {
      cv::fisheye::projectPoints(points, pixels, turn, shift, k, distortion, k(0, 1) / k(0, 0));
    } else {
      cv::projectPoints(points, turn, shift, k, distortion, pixels);
    }
  }
};

using NativeFloats = hs::NativeLanes<float>;
using NativeDoubles = hs::NativeLanes<double>;

TEMPLATE_TEST_CASE("projections and rays agree with OpenCV", "", float, double, NativeFloats,
                   NativeDoubles) {
  using L = TestType;
  using S = hs::ScalarOf<L>;
  using hs::any;
  using enum hs::LensModel;
  const auto [model, distortion] = GENERATE(table<hs::LensModel, std::vector<double>>({
      {pinhole, {0, 0, 0, 0}},
      {pinhole, {-0.05, 0.15, -0.001, 0.002}},
      {pinhole, {-0.33, 0.046, -0.004, 0.004, 0.067}},
      {pinhole, {0.6, -0.2, 0.002, -0.001, 0.01, 0.95, -0.1, 0.02}},
      {tilted, {-0.2, 0.05, 0.002, -0.001, 0.01, 0, 0, 0, 0.02, -0.004, -0.01, 0.003}},
      {tilted,
       {0.6, -0.2, 0.002, -0.001, 0.01, 0.95, -0.1, 0.02, 0.004, 0.001, -0.003, 0.002, 0.1, -0.15}},
      {fisheye, {0, 0, 0, 0}},
      {fisheye, {-0.04, 0.01, -0.005, 0.0007}},
  }));
  CAPTURE(distortion);
  const Scene scene(model, distortion);
  const hs::Camera<S> camera = scene.camera.cast<S>();
  CHECK(camera.lens.model == model);
  constexpr bool single = std::is_same_v<S, float>;
  for (std::size_t first = 0; first < scene.points.size(); first += hs::lane_count<L>) {
    const auto gather = [first](const auto& items, auto field) {
      return hs::make_lanes<L>(
          [&](int lane) { return static_cast<S>(items[first + lane].*field); });
    };
    const hs::Vec3<L> point{gather(scene.points, &cv::Point3d::x),
                            gather(scene.points, &cv::Point3d::y),
                            gather(scene.points, &cv::Point3d::z)};
    const hs::Vec2<L> pixel{gather(scene.pixels, &cv::Point2d::x),
                            gather(scene.pixels, &cv::Point2d::y)};
    const hs::Vec2<L> miss = camera.project(point) - pixel;
    const hs::PixelRay<L> ray = camera.ray(pixel);
    const L angle = norm(ray.direction - normalised(point - hs::cast<L>(camera.position())));
    CHECK(!any(!ray.valid));
    CHECK(!any(!camera.faces(camera.to_camera(point))));
    for (int lane = 0; lane < hs::lane_count<L>; ++lane) {
      CHECK(std::sqrt(hs::get_lane(dot(miss, miss), lane)) < (single ? 2e-3 : 1e-9));  // pixels
      CHECK(hs::get_lane(angle, lane) < (single ? 1e-5 : 1e-11));
    }
  }
}

TEST_CASE("a pixel past the fold of a lens has no ray") {
  hs::Camera<double> camera;
  camera.lens.distortion[0] = -0.3;  // no point projects past a radius of 0.703
  CHECK(camera.ray(hs::Vec2<double>{0.69, 0}).valid);
  for (const double x : {0.72, 0.9, 1.5, 4.0}) CHECK(!camera.ray(hs::Vec2<double>{x, 0}).valid);
}

}  // namespace camera_test
