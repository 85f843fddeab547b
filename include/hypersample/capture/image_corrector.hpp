// Redraws the images or masks of a camera that was moved, or that filmed mirrored.
#pragma once

#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "hypersample/capture/correction.hpp"
#include "hypersample/image/basic_image.hpp"

namespace hypersample {

/// For one camera. It keeps its buffers.
template <class Pixel>
class ImageCorrector {
 public:
  explicit ImageCorrector(CameraCorrection correction) : correction_(std::move(correction)) {}

  /// `image` is the camera's own `frame`, and becomes what the corrected camera would have seen.
  void operator()(BasicImage<Pixel>& image, int frame) {
    const CameraStretch stretch = correction_.stretch_of(frame);
    if (image.pixels.empty() || (!stretch.turn && correction_.pixels.is_identity())) return;
    if (std::exchange(first_, stretch.first) != stretch.first ||
        sources_.size() != image.pixels.size())
      find_sources(image.view(), stretch);
    filmed_.swap(image.pixels);
    image.pixels.resize(filmed_.size());
    for (std::size_t i = 0; i < sources_.size(); ++i)
      image.pixels[i] = sources_[i] < 0 ? Pixel{} : filmed_[sources_[i]];
  }

 private:
  void find_sources(const ImageView<Pixel>& image, const CameraStretch& stretch) {
    sources_.clear();
    const PixelMap filmed = correction_.pixels.inverse();
    for (int y = 0; y < image.height; ++y) {
      for (int x = 0; x < image.width; ++x) {
        std::optional pixel = cast<double>(Vec2<int>{x, y});
        if (stretch.turn) pixel = correction_.turned(*pixel, transposed(*stretch.turn));
        const Vec2<int> from = map(pixel ? filmed(*pixel) : Vec2<double>{-1, -1}, [](double place) {
          return static_cast<int>(std::floor(clamp(place, -1.0, 1e6) + 0.5));
        });
        sources_.push_back(image.contains(from.x, from.y) ? from.y * image.width + from.x : -1);
      }
    }
  }

  CameraCorrection correction_;
  int first_ = -1;  // of the stretch that `sources_` are for
  std::vector<int> sources_;
  std::vector<Pixel> filmed_;
};

}  // namespace hypersample
