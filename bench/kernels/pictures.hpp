// Images for the kernels' benchmarks.
#pragma once

#include <memory>

#include "hypersample/image/detail/contour_tracer.hpp"
#include "hypersample/image/detail/gradient_histogram.hpp"
#include "kernels.hpp"

namespace bench {

/// Several frames of one camera, so that no branch predictor learns an outline by heart.
struct Silhouettes {
  static constexpr int count = 6;

  std::vector<simulation::Mask> masks;
  std::vector<hs::PixelBox> boxes;  ///< where `ContourLikelihood` would look
  float pixels_per_metre = 0;

  explicit Silhouettes(const ImageSize& size) {
    const simulation::Take take({.cameras = 1, .width = size.width, .height = size.height});
    const hs::Camera<float>& camera = take.cameras()[0];
    pixels_per_metre = camera.focal.y / norm(camera.position());
    const auto margin = static_cast<int>(0.35F * pixels_per_metre);
    for (int frame = 0; frame < 80 * count; frame += 80) {
      masks.push_back(take.masks(frame)[0]);
      hs::PixelBox& box = boxes.emplace_back(hs::PixelBox{size.width, size.height, 0, 0});
      for (const Eigen::Vector3f& joint : take.joints(frame)) {
        const auto [x, y] = hs::cast<int>(camera.project(hs::from_eigen(joint)));
        box = {std::clamp(x - margin, 0, box.left), std::clamp(y - margin, 0, box.top),
               std::clamp(x + margin, box.right, size.width),
               std::clamp(y + margin, box.bottom, size.height)};
      }
    }
  }

  /// With `ContourLikelihood`'s default settings.
  template <class Emit>
  void trace(hs::ContourTracer& tracer, int index, Emit emit) const {
    const float metre = pixels_per_metre;
    tracer(masks[index], boxes[index],
           {hs::square(0.08F * metre), hs::square(0.06F * metre), 0.015F * metre, 0.04F * metre},
           120, emit);
  }
};

/// Adds a row that calls `work(silhouettes, index)` on each frame, in frames a second.
template <class Work>
void add_on_masks(const std::string& name, const std::shared_ptr<const Silhouettes>& frames,
                  Work work) {
  hs::benchmark_kernel(name, Silhouettes::count, [frames, work]() mutable {
    double sum = 0;
    for (int index = 0; index < Silhouettes::count; ++index)
      sum += static_cast<double>(work(*frames, index));
    return sum;
  });
}

/// Waves under noise, as three planes of colour.
struct Texture {
  int width, height;
  std::array<std::vector<std::uint8_t>, 3> planes;

  explicit Texture(const ImageSize& size) : width(size.width), height(size.height) {
    hs::Random random;
    for (int i = 0; i < width * height; ++i) {
      for (int k = 0; k < 3; ++k) {
        const int wave = std::abs((i % width * (k + 1) + i / width * (3 - k)) % 400 - 200);
        planes[k].push_back(static_cast<std::uint8_t>(wave + random.below(16)));
      }
    }
  }

  [[nodiscard]] hs::ImageView<std::uint8_t> plane(int k) const {
    return {planes[k].data(), width, height};
  }
};

/// The detector halves an image over 2048 pixels a side, so colour kernels never see 4K.
inline constexpr auto colour_sizes = std::span(image_sizes).first<2>();

}  // namespace bench
