// The kernels that OpenCV also has, beside it on one thread.
#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/objdetect.hpp>

#include "pictures.hpp"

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

/// Both sides read pixels and write results as a caller holds them, one after another.
void add_undistortion(int count) {
  const hs::Camera<float> camera = simulation::camera_ring(1)[0];
  hs::Random random;
  std::vector<cv::Point2f> pixels(count);
  for (cv::Point2f& pixel : pixels) {
    const auto [x, y] =
        camera.project(hs::Vec3<float>{0, 0.95F, 0} + 0.55F * random.in_cube<float>());
    pixel = {x, y};
  }
  const std::string name = "camera/undistort/" + std::to_string(count) + "_points";
  hs::benchmark_kernel(
      name + "/ours", count, [=, out = std::vector<hs::Vec3<float>>(count)]() mutable {
        using L = hs::NativeLanes<float>;
        unsigned valid = 0;
        for (int i = 0; i < count; i += hs::lane_count<L>) {
          using hs::to_bits;
          const auto ray = camera.ray(
              hs::Vec2<L>{hs::make_lanes<L>([&](int lane) { return pixels[i + lane].x; }),
                          hs::make_lanes<L>([&](int lane) { return pixels[i + lane].y; })});
          valid += to_bits(ray.valid);
          for (int lane = 0; lane < hs::lane_count<L>; ++lane)
            out[i + lane] = extract(ray.direction, lane);
        }
        return valid;
      });
  const cv::Matx33d intrinsics(camera.focal.x, 0, camera.principal.x, 0, camera.focal.y,
                               camera.principal.y, 0, 0, 1);
  const std::vector<double> lens(camera.lens.distortion.begin(), camera.lens.distortion.end());
  hs::benchmark_kernel(name + "/opencv", count, [=, out = pixels]() mutable {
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
  add_on_masks(name + "/opencv", frames,
               [contours = std::vector<std::vector<cv::Point>>()](const Silhouettes& own,
                                                                  int index) mutable {
                 cv::findContours(boxed(own, index), contours, cv::RETR_LIST,
                                  cv::CHAIN_APPROX_NONE);
                 return contours.size();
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
  for (const int count : {32, 1024}) add_undistortion(count);
  for (const ImageSize& size : image_sizes) {
    add_contours(size.name, std::make_shared<const Silhouettes>(size));
  }
  for (const ImageSize& size : colour_sizes) {
    const auto texture = std::make_shared<const Texture>(size);
    add_hog(std::string("image/hog_grey/") + size.name, texture, 1);
    add_hog(std::string("image/hog_colour/") + size.name, texture, 3);
  }
});

}  // namespace bench
