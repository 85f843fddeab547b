// The kernels that OpenCV also has, beside it on one thread and beside plain loops.
#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/objdetect.hpp>

#include "hypersample/image/detail/distance_transform.hpp"
#include "hypersample/likelihood/detail/silhouette/containment.hpp"
#include "pictures.hpp"
#include "plain_images.hpp"

namespace bench {
namespace {

cv::Mat1b to_opencv(const hs::ImageView<std::uint8_t>& view) {
  return {view.height, view.width,
          const_cast<std::uint8_t*>(view.data)};  // NOLINT(*-const-cast): only read
}

cv::Mat1b boxed(const Silhouettes& frames, int index) {
  const auto [left, top, right, bottom] = frames.boxes[index];
  return to_opencv(frames.masks[index])(cv::Rect(left, top, right - left, bottom - top));
}

/// Reads points and writes results as a caller holds them, one after another.
template <class L>
void add_camera_lanes(const std::string& size, const hs::Camera<float>& given,
                      const std::vector<cv::Point3f>& points,
                      const std::vector<cv::Point2f>& pixels) {
  using S = hs::ScalarOf<L>;
  const auto camera = given.cast<S>();
  const auto count = std::ssize(points);
  const auto gather = [](const auto* first, auto field) {
    return hs::make_lanes<L>([&](int lane) { return static_cast<S>(first[lane].*field); });
  };
  hs::benchmark_kernel(
      "camera/project/" + size + hs::lane_name<L>(), count,
      [=, out = std::vector<hs::Vec2<S>>(count)]() mutable {
        using P = cv::Point3f;
        for (int i = 0; i < count; i += hs::lane_count<L>) {
          const auto pixel = camera.project(hs::Vec3<L>{
              gather(&points[i], &P::x), gather(&points[i], &P::y), gather(&points[i], &P::z)});
          for (int lane = 0; lane < hs::lane_count<L>; ++lane) out[i + lane] = extract(pixel, lane);
        }
        return out.data();
      });
  hs::benchmark_kernel("camera/undistort/" + size + hs::lane_name<L>(), count,
                       [=, out = std::vector<hs::Vec3<S>>(count)]() mutable {
                         using P = cv::Point2f;
                         unsigned valid = 0;
                         for (int i = 0; i < count; i += hs::lane_count<L>) {
                           using hs::to_bits;
                           const auto ray = camera.ray(
                               hs::Vec2<L>{gather(&pixels[i], &P::x), gather(&pixels[i], &P::y)});
                           valid += to_bits(ray.valid);
                           for (int lane = 0; lane < hs::lane_count<L>; ++lane)
                             out[i + lane] = extract(ray.direction, lane);
                         }
                         return valid;
                       });
}

void add_camera(int count) {
  const hs::Camera<float> camera = simulation::camera_ring(1)[0];
  const cv::Matx33d intrinsics(camera.focal.x, 0, camera.principal.x, 0, camera.focal.y,
                               camera.principal.y, 0, 0, 1);
  const std::vector<double> lens(camera.lens.distortion.begin(), camera.lens.distortion.end());
  const Eigen::AngleAxisd turn(to_eigen(hs::cast<double>(camera.rotation)));
  const cv::Vec3d rotation = turn.angle() * cv::Vec3d(turn.axis().data());
  const cv::Vec3d translation(camera.translation.x, camera.translation.y, camera.translation.z);
  hs::Random random;
  std::vector<cv::Point3f> points(count);
  for (cv::Point3f& point : points) {
    const auto [x, y, z] = 0.55F * random.in_cube<float>();
    point = {x, y + 0.95F, z};
  }
  std::vector<cv::Point2f> pixels;
  cv::projectPoints(points, rotation, translation, intrinsics, lens, pixels);
  expect_same("projectPoints",
              camera.project(hs::Vec3<float>{points[0].x, points[0].y, points[0].z}).x, pixels[0].x,
              1e-4);

  const std::string size = std::to_string(count) + "_points/";
  each_lane_type([&]<class L>(L /*type*/) { add_camera_lanes<L>(size, camera, points, pixels); });
  hs::benchmark_kernel("camera/project/" + size + "opencv", count, [=, out = pixels]() mutable {
    cv::projectPoints(points, rotation, translation, intrinsics, lens, out);
    return out.data();
  });
  hs::benchmark_kernel("camera/undistort/" + size + "opencv", count, [=, out = pixels]() mutable {
    cv::undistortPoints(pixels, out, intrinsics, lens);
    return out.data();
  });
}

void add_contours(const std::string& size, const std::shared_ptr<const Silhouettes>& frames) {
  const std::string name = "image/contours/" + size;
  add_on_masks(name + "/ours", frames,
               [tracer = hs::ContourTracer()](const Silhouettes& own, int index) mutable {
                 float sum = 0;
                 own.trace(tracer, index, [&](const auto& point, const auto& normal) {
                   sum += dot(point, normal);
                 });
                 return sum;
               });
  add_on_masks(name + "/plain", frames,
               [edge = std::vector<hs::Vec2<int>>()](const Silhouettes& own, int index) mutable {
                 plain::edge_pixels(own.masks[index], own.boxes[index], edge);
                 return edge.size();
               });
  add_on_masks(name + "/opencv", frames,
               [contours = std::vector<std::vector<cv::Point>>()](const Silhouettes& own,
                                                                  int index) mutable {
                 cv::findContours(boxed(own, index), contours, cv::RETR_LIST,
                                  cv::CHAIN_APPROX_NONE);
                 return contours.size();
               });
}

/// How far the limbs' ends are outside the silhouette, as often as the mask tracker asks in a view.
void add_overshoots(const std::string& size, const std::shared_ptr<const Silhouettes>& frames) {
  using L = hs::NativeLanes<float>;
  constexpr int queries = 256;  // 16 ends, 8 hypotheses, 2 iterations
  std::vector<std::vector<hs::ContourPoint<float>>> outlines(Silhouettes::count);
  hs::ContourTracer tracer;
  for (int index = 0; index < Silhouettes::count; ++index) {
    frames->trace(tracer, index, [&](const auto& point, const auto& normal) {
      outlines[index].push_back({point, normal});
    });
  }
  const std::string name = "image/overshoots/" + size;
  add_on_masks(name + "/ours", frames, [outlines](const Silhouettes& own, int index) {
    const auto corner = hs::cast<L>(hs::Vec2<int>{own.boxes[index].left, own.boxes[index].top});
    L sum = 0;
    for (int first = 0; first < queries; first += hs::lane_count<L>) {
      const L along =
          hs::make_lanes<L>([&](int lane) { return static_cast<float>(first + lane) / 4; });
      sum += hs::SilhouetteOutline<float>{outlines[index]}(corner + hs::Vec2<L>{along, 3 * along})
                 .distance;
    }
    return hs::sum_lanes(sum);
  });
  add_on_masks(
      name + "/opencv", frames,
      [outside = cv::Mat1b(), distances = cv::Mat1f()](const Silhouettes& own, int index) mutable {
        cv::bitwise_not(boxed(own, index), outside);
        cv::distanceTransform(outside, distances, cv::DIST_L2, 3);
        float sum = 0;
        for (int query = 0; query < queries; ++query) sum += distances(3 * query / 4, query / 4);
        return sum;
      });
}

void add_distances(const ImageSize& size) {
  auto frames = std::make_shared<Silhouettes>(size);
  for (simulation::Mask& mask : frames->masks) {
    for (std::uint8_t& pixel : mask.pixels) pixel &= 1U;
  }
  const std::string name = std::string("image/signed_distances/") + size.name;
  add_on_masks(name + "/ours", frames,
               [distances = hs::SignedDistances()](const Silhouettes& own, int index) mutable {
                 distances.compute(own.masks[index]);
                 return distances.view()(0, 0);
               });
  add_on_masks(name + "/plain", frames,
               [in = std::vector<float>(), out = std::vector<float>()](const Silhouettes& own,
                                                                       int index) mutable {
                 plain::chamfer(own.masks[index], true, in);
                 plain::chamfer(own.masks[index], false, out);
                 return out[0] - in[0];
               });
  add_on_masks(name + "/opencv", frames,
               [outside = cv::Mat1b(), in = cv::Mat1f(), out = cv::Mat1f()](const Silhouettes& own,
                                                                            int index) mutable {
                 cv::compare(to_opencv(own.masks[index]), 0, outside, cv::CMP_EQ);
                 cv::distanceTransform(to_opencv(own.masks[index]), in, cv::DIST_L2, 3);
                 cv::distanceTransform(outside, out, cv::DIST_L2, 3);
                 return out(0, 0) - in(0, 0);
               });
}

/// The normalised histogram of every 8-pixel cell.
void add_hog(const std::string& name, const std::shared_ptr<const Texture>& texture, int channels) {
  const std::array all{texture->plane(0), texture->plane(1), texture->plane(2)};
  hs::benchmark_kernel(name + "/ours", 1,
                       [texture, all, channels, histograms = hs::GradientHistograms(),
                        cells = std::vector<hs::OrientationHistogram>()]() mutable {
                         histograms.compute(std::span(all).first(channels));
                         cells.clear();
                         for (int y = 0; y < texture->height; y += 8) {
                           for (int x = 0; x < texture->width; x += 8) {
                             const hs::OrientationHistogram cell =
                                 histograms.box(x, y, x + 8, y + 8);
                             cells.push_back(cell / (sum_lanes(cell) + 1));
                           }
                         }
                         return cells.data();
                       });
  hs::benchmark_kernel(
      name + "/plain", 1,
      [texture, all, channels, cells = std::vector<std::array<float, 8>>()]() mutable {
        plain::hog(std::span(all).first(channels), cells);
        return cells.data();
      });
  cv::Mat image;
  const std::array<cv::Mat, 3> planes{to_opencv(all[0]), to_opencv(all[1]), to_opencv(all[2])};
  cv::merge(planes.data(), channels, image);
  const cv::Size cell(8, 8);
  hs::benchmark_kernel(name + "/opencv", 1,
                       [image, hog = cv::HOGDescriptor(image.size(), cell, cell, cell, 8),
                        cells = std::vector<float>()]() mutable {
                         hog.compute(image, cells);
                         return cells.data();
                       });
}

}  // namespace

const bool peer_group = add_group([](const Footage& /*footage*/) {
  cv::setNumThreads(1);
  benchmark::AddCustomContext("opencv", cv::getVersionString());
  for (const int count : {32, 1024}) add_camera(count);
  for (const ImageSize& size : image_sizes) {
    const auto frames = std::make_shared<const Silhouettes>(size);
    add_contours(size.name, frames);
    add_overshoots(size.name, frames);
  }
  for (const ImageSize& size : {ImageSize{"160x160", 160, 160}, image_sizes[0]})
    add_distances(size);
  for (const ImageSize& size : colour_sizes) {
    const auto texture = std::make_shared<const Texture>(size);
    add_hog(std::string("image/hog_grey/") + size.name, texture, 1);
    add_hog(std::string("image/hog_colour/") + size.name, texture, 3);
  }
});

}  // namespace bench
